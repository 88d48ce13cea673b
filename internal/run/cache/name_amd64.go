//go:build !purego

package cache

import "strings"

// ProcessorName returns the name that the processor gives itself, with single
// blanks, or "" if it gives none.
func ProcessorName() string {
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
