//go:build !purego

package cache

// cpuid executes the instruction of that name. A hypervisor traps each one,
// which is why this package runs a handful on demand instead of importing a
// library that runs dozens at start-up.
func cpuid(leaf, sub uint32) (a, b, c, d uint32)

func detect() sizes {
	const intelLeaf, amdLeaf, extended = 4, 0x8000001d, 0x80000000
	if top, _, _, _ := cpuid(extended, 0); top >= amdLeaf {
		return describe(amdLeaf)
	}
	if top, _, _, _ := cpuid(0, 0); top >= intelLeaf {
		return describe(intelLeaf)
	}
	return sizes{}
}

// describe walks a leaf that lists one cache per subleaf.
func describe(leaf uint32) (s sizes) {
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
