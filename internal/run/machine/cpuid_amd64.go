//go:build !purego

package machine

import "strings"

// cpuid executes the instruction of that name. A hypervisor traps each one,
// which is why this package runs a handful on demand instead of importing a
// library that runs dozens at start-up.
func cpuid(leaf, sub uint32) (a, b, c, d uint32)

// processorCaches returns the caches of the core that runs the call, and whether
// the processor has cores of another kind too.
func processorCaches() (s cacheSizes, hybrid bool) {
	const intelLeaf, features, amdLeaf, extended = 4, 7, 0x8000001d, 0x80000000
	if top, _, _, _ := cpuid(extended, 0); top >= amdLeaf {
		return describeCaches(amdLeaf), false
	}
	top, _, _, _ := cpuid(0, 0)
	if top >= features {
		_, _, _, flags := cpuid(features, 0)
		hybrid = flags>>15&1 == 1
	}
	if top >= intelLeaf {
		s = describeCaches(intelLeaf)
	}
	return s, hybrid
}

// describeCaches walks a leaf that lists one cache per subleaf.
func describeCaches(leaf uint32) (s cacheSizes) {
	const none, instructions = 0, 2
	for sub := uint32(0); sub < 8 && s[2] == 0; sub++ {
		a, b, c, _ := cpuid(leaf, sub)
		kind, level := a&31, int(a>>5&7)
		if kind == none {
			break
		}
		if kind != instructions && level >= 1 && level <= len(s) {
			ways, partitions, line, sets := int(b>>22)+1, int(b>>12&1023)+1, int(b&4095)+1, int(c)+1
			s[level-1] = ways * partitions * line * sets
		}
	}
	return s
}

// processorName returns the name that the processor gives itself, with single
// blanks, or "" if it gives none.
func processorName() string {
	const extended, first, last = 0x80000000, 0x80000002, 0x80000004
	if top, _, _, _ := cpuid(extended, 0); top < last {
		return ""
	}
	var name []byte
	for leaf := uint32(first); leaf <= last; leaf++ {
		a, b, c, d := cpuid(leaf, 0)
		for _, word := range [...]uint32{a, b, c, d} {
			name = append(name, byte(word), byte(word>>8), byte(word>>16), byte(word>>24))
		}
	}
	return strings.Join(strings.Fields(strings.Trim(string(name), "\x00")), " ")
}
