//go:build !purego

// Package neon holds the NEON kernels of matrix multiplication.
package neon

import "github.com/attune/attune/internal/algo/gemm/kernel"

// Set holds them all.
var Set = kernel.Set{
	Strips:     [4]func(*kernel.Strip){stripFloat32, stripFloat64, stripComplex64, stripComplex128},
	Dots:       [2]func(*kernel.Dots){dotsFloat32, dotsFloat64},
	CopyLines:  kernel.PlainLines, // the runtime's copy uses NEON
	CutPanels:  panelsVector,
	Transposes: [4]func(*kernel.Copy){transpose4, transpose8, transpose8, transpose16},
}

// The assembly finds fields through go_asm.h, which has only this package's types.
type (
	Strip  kernel.Strip
	Update kernel.Update
	Dots   kernel.Dots
	Copy   kernel.Copy
)

func stripFloat32(s *kernel.Strip)
func stripFloat64(s *kernel.Strip)
func stripComplex64(s *kernel.Strip)
func stripComplex128(s *kernel.Strip)
func dotsFloat32(d *kernel.Dots)
func dotsFloat64(d *kernel.Dots)
func panelsVector(c *kernel.Copy, width int)
func transpose4(c *kernel.Copy)
func transpose8(c *kernel.Copy)
func transpose16(c *kernel.Copy)
