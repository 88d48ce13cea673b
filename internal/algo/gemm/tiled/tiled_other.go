//go:build !amd64 || purego

package tiled

import "unsafe"

// Try takes no product here.
func Try(_, _, _ *Matrix, _ int) bool { return false }

// Compute takes no product here.
func Compute(_, _, _ *Matrix, _ int, _ *Ahead) bool { return false }

// Run calls p.Otherwise.
func Run(c, a, b unsafe.Pointer, p *Plan, lenC, lenA, lenB int) {
	otherwise(c, a, b, p, lenC, lenA, lenB)
}

func plan(_, _, _ *Matrix, _ int, _ *Plan) bool { return false }

// RunAll is never reached here, since no plan can be prepared.
func RunAll(_, _, _ *Matrix, _ *Plan, _ int) { panic("tiled: there are no kernels") }
