package machine

import (
	"math"
	"slices"
	"strings"
)

// measures names a host's numbers, each with the distance that doubling it adds.
var measures = [...]struct {
	name   string
	weight float64
}{
	{"physical_cores", 0.5}, {"logical_cores", 0.5}, {"efficiency_cores", 0.25},
	{"l1", 0.5}, {"l2", 0.5}, {"l3", 0.25}, {"cache_line", 0.5}, {"numa_nodes", 0.5},
}

// What other differences add to a distance. The first two outweigh any numbers,
// which puts every compatible host before the others.
const (
	otherArch      = 10000
	lackingKernels = 1000 // the other host ran vector kernels that this one cannot
	unusedKernels  = 100  // the reverse
	otherWidth     = 1    // one of the two has AVX-512, which either's predictor can do without
	otherCPU       = 1
	otherVector    = 0.25 // an instruction set that no kernel uses
)

// Distance tells how unlike h another host is, given by its processor's name and
// its [Hardware.String]. It is 0 if they agree in all that h knows of itself,
// as hosts with the same fingerprint do.
func (h *Hardware) Distance(cpu, hardware string) (d float64) {
	if pair(hardware, "arch") != h.Arch {
		d += otherArch
	}
	if h.CPU != "" && h.CPU != cpu {
		d += otherCPU
	}
	for i, ours := range h.numbers() {
		if theirs := ParseSize(pair(hardware, measures[i].name)); ours > 0 && theirs > 0 {
			d += measures[i].weight * math.Abs(math.Log2(float64(ours)/float64(theirs)))
		} else if ours > 0 {
			d += measures[i].weight
		}
	}
	theirs := strings.Split(pair(hardware, "vector"), ",")
	return d + missing(theirs, h.Vector, lackingKernels) + missing(h.Vector, theirs, unusedKernels)
}

// missing returns the distance that the sets add which are not among others.
func missing(sets, others []string, forKernels float64) (d float64) {
	for _, set := range sets {
		switch {
		case set == "" || slices.Contains(others, set):
		case set == "avx2" || set == "fma" || set == "neon":
			d += forKernels
		case set == "avx512":
			d += otherWidth
		default:
			d += otherVector
		}
	}
	return d
}

// pair returns the value of a name among name=value pairs, or "".
func pair(pairs, name string) string {
	_, rest, _ := strings.Cut(" "+pairs, " "+name+"=")
	value, _, _ := strings.Cut(rest, " ")
	return value
}
