package kernel

import (
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/noescape"
)

// A Set holds the kernels of one instruction set, but for its [Strips]. None keeps its argument.
// Call them through the methods, which let that stay on the stack.
type Set struct {
	Name machine.KernelSet
	// Tall and Wide keep the multipliers busy. Flat suits products that have too
	// few rows for them.
	Tall, Wide, Flat Shape
	// Vector is the bytes by which tiles grow in width: a power of two, up to 64.
	Vector int
	// Slack is how many bytes a packing kernel may write beyond a row of its
	// destination. It writes rows in rising order, so only the last needs room.
	Slack int

	// Dots computes dot products, for Float32 and Float64.
	Dots [2]func(*Dots)
	// CopyLines is [Set.Lines].
	CopyLines func(*Copy)
	// CutPanels is [Set.Panels] for lines that hold a whole number of panels.
	CutPanels func(c *Copy, width int)
	// Transposes is [Set.Transpose], for each Type.
	Transposes [4]func(*Copy)
}

// Strips holds every set's kernel that updates a strip of one element type. These
// are the large ones, so a program links only those of the types that it multiplies.
type Strips [machine.KernelSets]func(*Strip)

// Plain is the set in plain Go, which every other must agree with.
var Plain = Set{
	Name:       machine.Plain,
	Tall:       Shape{6, 64},
	Wide:       Shape{4, 96},
	Flat:       Shape{2, 128},
	Vector:     32,
	Dots:       [2]func(*Dots){dotsFloat32, dotsFloat64},
	CopyLines:  PlainLines,
	CutPanels:  PlainPanels,
	Transposes: [4]func(*Copy){Transpose4, Transpose8, Transpose8, Transpose16},
}

// The compiler makes a static table only of functions that are not generic.

func dotsFloat32(d *Dots) { dotsOf[float32](d) }
func dotsFloat64(d *Dots) { dotsOf[float64](d) }

// StripFloat32 is [Set.Update] in plain Go, for float32.
func StripFloat32(s *Strip) { stripReal[float32](s) }

// StripFloat64 is the same for float64.
func StripFloat64(s *Strip) { stripReal[float64](s) }

// StripComplex64 is the same for complex64.
func StripComplex64(s *Strip) { stripComplex[float32](s) }

// StripComplex128 is the same for complex128.
func StripComplex128(s *Strip) { stripComplex[float64](s) }

// Transpose4 is [Set.Transpose] in plain Go, for elements of 4 bytes.
func Transpose4(c *Copy) { transposeAs[float32](c) }

// Transpose8 is the same for 8 bytes.
func Transpose8(c *Copy) { transposeAs[[2]float32](c) }

// Transpose16 is the same for 16 bytes.
func Transpose16(c *Copy) { transposeAs[complex128](c) }

// Update updates a strip.
func (k *Set) Update(s *Strip) { s.strips[k.Name](noescape.Pointer(s)) }

// Dot computes dot products. The type must be real.
func (k *Set) Dot(t Type, d *Dots) { k.Dots[t](noescape.Pointer(d)) }

// Lines copies each line to a row. Rows lie DstStride apart.
func (k *Set) Lines(c *Copy) { k.CopyLines(noescape.Pointer(c)) }

// Transpose makes columns of up to k.Lanes(t) lines, in rows that lie DstStride
// apart. If the set has Slack, it may fill that many columns from fewer lines.
func (k *Set) Transpose(t Type, c *Copy) { k.Transposes[t](noescape.Pointer(c)) }
