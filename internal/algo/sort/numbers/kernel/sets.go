package kernel

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel/set"
	"github.com/attune/attune/internal/run/machine"
)

// A table holds the kernels of each set. Where it has none, plain Go runs.
type table [machine.KernelSets]*set.Set

// preferred is an index, and no pointer, so that start-up does not refer to the
// kernels: the linker drops them from a program that sorts no numbers.
var preferred = machine.Preferred(machine.KernelSet.Runs)

// A Set names the kernels that compare keys: those of partitions, networks and
// merges. The zero Set is the one that this processor prefers. Functions that take
// no Set use that, and so do all passes that only scan or convert.
type Set uint8

// SetOf returns the given set if it has kernels that run here, and else the preferred one.
func SetOf(s machine.KernelSet) Set {
	if s == preferred || sets[s] == nil || !s.Runs() {
		return 0
	}
	return Set(s)
}

// Sets returns those that run here, the preferred one first.
func Sets() []Set {
	all := []Set{0}
	for s := range machine.KernelSets {
		if SetOf(s) != 0 {
			all = append(all, SetOf(s))
		}
	}
	return all
}

// Machine returns the instructions of the set's kernels.
func (s Set) Machine() machine.KernelSet {
	switch {
	case s != 0:
		return machine.KernelSet(s)
	case Vector():
		return preferred
	}
	return machine.Plain
}

// setOf returns the vector kernels of s, or nil. It is generic for the reason that vector is.
func setOf[K Key](s Set) *set.Set {
	if s == 0 {
		s = Set(preferred)
	}
	return sets[s]
}

// kernelsOf is kernels for any set.
func kernelsOf[K Key](s Set) *set.Keys {
	var k K
	return &setOf[K](s).Keys[unsafe.Sizeof(k)/8]
}

// Vector reports whether vector kernels are in use.
func Vector() bool { return sets[preferred] != nil }

// vector is Vector for generic code. A plain function is not inlined into the
// instantiations in a caller's package.
func vector[K Key]() bool { return sets[preferred] != nil }

// kernels returns the vector kernels for a width of key. There must be some.
func kernels[K Key]() *set.Keys {
	var k K
	return &sets[preferred].Keys[unsafe.Sizeof(k)/8]
}

// Skip returns the partial sorts' kernel for numbers of 4 or 8 bytes, or nil.
func Skip(bytes uintptr, float bool) set.Skip {
	switch {
	case !Vector():
		return nil
	case float:
		return sets[preferred].Keys[bytes/8].SkipFloat
	}
	return sets[preferred].Keys[bytes/8].SkipInt
}
