//go:build !purego

package tiled

import (
	"unsafe"

	"github.com/attune/attune/internal/run/machine"
)

// inUse is where the kernel set starts in the assembly's table of exact kernels, and
// types is how many of the kernel.Types it has.
var inUse, types = place(machine.Preferred(machine.KernelSet.RunsWithFMA))

func place(s machine.KernelSet) (inUse, types int) {
	switch s {
	case machine.AVX2:
		return 0, 2
	case machine.AVX512:
		return 128, 2
	}
	return 0, 0
}

// Try computes a small product of the kernel.Type t, if the matrices are plainly
// sound and C is apart from the others. It reports whether it did.
//
//go:noescape
func Try(c, a, b *Matrix, t int) (ok bool)

// Compute is Try for matrices that are known to make a product, and to share no element.
// On the way it prefetches ahead, unless that is nil.
//
//go:noescape
func Compute(c, a, b *Matrix, t int, ahead *Ahead) (ok bool)

// Run computes the planned product if the data are long enough and C is apart from
// the others, and else calls p.Otherwise. It makes that call itself so that its
// caller is short enough to be inlined.
func Run(c, a, b unsafe.Pointer, p *Plan, lenC, lenA, lenB int)

// RunAll computes so many products of the planned shape, whose matrices follow c, a
// and b in arrays. It checks nothing.
//
//go:noescape
func RunAll(c, a, b *Matrix, p *Plan, count int)

var _ = otherwise // Run jumps to it

//go:noescape
func plan(c, a, b *Matrix, t int, p *Plan) (ok bool)
