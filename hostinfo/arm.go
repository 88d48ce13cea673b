package hostinfo

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// undefinedCore is gopsutil's name for each of Arm's cores that it does not know.
const undefinedCore = "Undefined"

// newerCores names those cores, by their part numbers in /proc/cpuinfo.
var newerCores = map[string]string{
	"0xd4f": "Neoverse-V2",
	"0xd80": "Cortex-A520",
	"0xd81": "Cortex-A720",
	"0xd82": "Cortex-X4",
	"0xd83": "Neoverse-V3AE",
	"0xd84": "Neoverse-V3",
	"0xd85": "Cortex-X925",
	"0xd87": "Cortex-A725",
	"0xd8e": "Neoverse-N3",
}

// unnamedCore comes before the part number of a core that has no name here either.
const unnamedCore = "Arm part "

func newerCoreName(part string) string { return cmp.Or(newerCores[part], unnamedCore+part) }

// digestName returns the name under which a processor enters the fingerprint.
// Measurements of the newer cores are filed under gopsutil's name for them.
func digestName(cpu string) string {
	if strings.HasPrefix(cpu, unnamedCore) || slices.Contains(slices.Collect(maps.Values(newerCores)), cpu) {
		return undefinedCore
	}
	return cpu
}
