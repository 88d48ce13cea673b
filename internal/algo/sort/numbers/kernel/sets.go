package kernel

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel/set"
	"github.com/attune/attune/internal/run/machine"
)

// A table holds the kernels of each set. Where it has none, plain Go runs.
type table [machine.KernelSets]*set.Set

// inUse is an index, and no pointer, so that start-up does not refer to the
// kernels: the linker drops them from a program that sorts no numbers.
var inUse = machine.Preferred(func(s machine.KernelSet) bool { return s != machine.AVX512 && s.Runs() })

// Vector reports whether vector kernels are in use.
func Vector() bool { return sets[inUse] != nil }

// vector is Vector for generic code. A plain function is not inlined into the
// instantiations in a caller's package.
func vector[K Key]() bool { return sets[inUse] != nil }

// kernels returns the vector kernels for a width of key. There must be some.
func kernels[K Key]() *set.Keys {
	var k K
	return &sets[inUse].Keys[unsafe.Sizeof(k)/8]
}

// Skip returns the partial sorts' kernel for numbers of 4 or 8 bytes, or nil.
func Skip(bytes uintptr, float bool) set.Skip {
	switch {
	case !Vector():
		return nil
	case float:
		return sets[inUse].Keys[bytes/8].SkipFloat
	}
	return sets[inUse].Keys[bytes/8].SkipInt
}
