//go:build !purego

// Package sse2 holds the kernels of matrix multiplication for amd64 processors
// without AVX2 or FMA.
package sse2

import "github.com/attune/attune/internal/algo/gemm/kernel"

// Set holds them all. The compiler's own copies use SSE2, so packing is plain Go.
var Set = kernel.Set{
	Strips:     [4]func(*kernel.Strip){stripFloat32, stripFloat64, stripComplex64, stripComplex128},
	Dots:       [2]func(*kernel.Dots){dotsFloat32, dotsFloat64},
	CopyLines:  kernel.PlainLines,
	CutPanels:  kernel.PlainPanels,
	Transposes: [4]func(*kernel.Copy){kernel.Transpose4, kernel.Transpose8, kernel.Transpose8, kernel.Transpose16},
}

// The assembly finds fields through go_asm.h, which has only this package's types.
type (
	Strip  kernel.Strip
	Update kernel.Update
	Dots   kernel.Dots
)

func stripFloat32(s *kernel.Strip)
func stripFloat64(s *kernel.Strip)
func stripComplex64(s *kernel.Strip)
func stripComplex128(s *kernel.Strip)
func dotsFloat32(d *kernel.Dots)
func dotsFloat64(d *kernel.Dots)
