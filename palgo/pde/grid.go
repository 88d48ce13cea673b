package pde

import (
	"fmt"
	"math"
)

// A Grid2D holds a value at each of NX×NY evenly spaced points, the boundary
// included. Point (i, j) lies at (i·DX, j·DY), and its value is Data[j*NX+i].
//
// A spacing of 0 stands for the one that spreads the points over [0, 1].
type Grid2D struct {
	NX, NY int
	DX, DY float64
	Data   []float64
}

// NewGrid2D returns a grid of zeros on the unit square. It panics if a size is
// negative.
func NewGrid2D(nx, ny int) Grid2D {
	return Grid2D{NX: nx, NY: ny, Data: make([]float64, points(nx, ny, 1))}
}

// At returns the value at point (i, j). It panics if there is no such point.
func (g Grid2D) At(i, j int) float64 { return g.Data[within(j, g.NY)*g.NX+within(i, g.NX)] }

// Set sets the value at point (i, j). It panics if there is no such point.
func (g Grid2D) Set(i, j int, v float64) { g.Data[within(j, g.NY)*g.NX+within(i, g.NX)] = v }

// Fill sets every value, the boundary's too, to a function of its position.
func (g Grid2D) Fill(f func(x, y float64) float64) {
	dx, dy := spacing(g.DX, g.NX), spacing(g.DY, g.NY)
	for j := range g.NY {
		for i := range g.NX {
			g.Data[j*g.NX+i] = f(float64(i)*dx, float64(j)*dy)
		}
	}
}

// A Grid3D holds a value at each of NX×NY×NZ evenly spaced points, the boundary
// included. Point (i, j, k) lies at (i·DX, j·DY, k·DZ), and its value is
// Data[(k*NY+j)*NX+i].
//
// A spacing of 0 stands for the one that spreads the points over [0, 1].
type Grid3D struct {
	NX, NY, NZ int
	DX, DY, DZ float64
	Data       []float64
}

// NewGrid3D returns a grid of zeros on the unit cube. It panics if a size is
// negative.
func NewGrid3D(nx, ny, nz int) Grid3D {
	return Grid3D{NX: nx, NY: ny, NZ: nz, Data: make([]float64, points(nx, ny, nz))}
}

// At returns the value at point (i, j, k). It panics if there is no such point.
func (g Grid3D) At(i, j, k int) float64 { return g.Data[g.index(i, j, k)] }

// Set sets the value at point (i, j, k). It panics if there is no such point.
func (g Grid3D) Set(i, j, k int, v float64) { g.Data[g.index(i, j, k)] = v }

func (g Grid3D) index(i, j, k int) int {
	return (within(k, g.NZ)*g.NY+within(j, g.NY))*g.NX + within(i, g.NX)
}

// Fill sets every value, the boundary's too, to a function of its position.
func (g Grid3D) Fill(f func(x, y, z float64) float64) {
	dx, dy, dz := spacing(g.DX, g.NX), spacing(g.DY, g.NY), spacing(g.DZ, g.NZ)
	for k := range g.NZ {
		for j := range g.NY {
			for i := range g.NX {
				g.Data[(k*g.NY+j)*g.NX+i] = f(float64(i)*dx, float64(j)*dy, float64(k)*dz)
			}
		}
	}
}

func within(i, n int) int {
	if uint(i) >= uint(n) {
		panic("palgo: pde: a point is outside the grid")
	}
	return i
}

func points(nx, ny, nz int) int {
	if min(nx, ny, nz) < 0 || float64(nx)*float64(ny)*float64(nz) > math.MaxInt/8 {
		panic("palgo: pde: the size of a grid is negative or too large")
	}
	return nx * ny * nz
}

func spacing(h float64, n int) float64 {
	if h == 0 {
		return 1 / float64(max(1, n-1))
	}
	return h
}

// A shape is what is checked of a grid of either kind.
type shape struct {
	name   string
	n      []int
	h      []float64
	values int
}

func (g Grid2D) shape(name string) shape {
	return shape{name, []int{g.NX, g.NY}, []float64{g.DX, g.DY}, len(g.Data)}
}

func (g Grid3D) shape(name string) shape {
	return shape{name, []int{g.NX, g.NY, g.NZ}, []float64{g.DX, g.DY, g.DZ}, len(g.Data)}
}

// check returns an error unless the grids are valid and match the first.
func check(grids ...shape) error {
	u := grids[0]
	for _, g := range grids {
		want := 1.0
		for d, n := range g.n {
			axis, h, uh := "XYZ"[d], g.h[d], spacing(u.h[d], u.n[d])
			switch {
			case n != u.n[d]:
				return fmt.Errorf("%w: %s.N%c is %d, but u.N%[3]c is %[5]d", ErrGrid, g.name, axis, n, u.n[d])
			case n < 3:
				return fmt.Errorf("%w: %s.N%c is %d, and must be at least 3", ErrGrid, g.name, axis, n)
			case !(h >= 0 && h <= math.MaxFloat64):
				return fmt.Errorf("%w: %s.D%c is %v, and must be finite and not negative", ErrGrid, g.name, axis, h)
			case h != 0 && math.Abs(h-uh) > 1e-12*uh:
				return fmt.Errorf("%w: %s.D%c is %v, but u's spacing is %v", ErrGrid, g.name, axis, h, uh)
			}
			want *= float64(n)
		}
		if float64(g.values) != want {
			return fmt.Errorf("%w: %s has %.0f points, but its Data holds %d values", ErrGrid, g.name, want, g.values)
		}
	}
	return nil
}
