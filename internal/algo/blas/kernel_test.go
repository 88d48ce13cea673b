//go:build linux || darwin

package blas

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// fenced returns a function that gives n small whole numbers, which touch an
// unmapped page at their end or their start. Each call replaces the last.
func fenced[F Float](t *testing.T, atEnd bool, seed uint64) func(n int) []F {
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 6*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(memory); err != nil {
			t.Error(err)
		}
	})
	open := memory[page : 5*page]
	if err := unix.Mprotect(open, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	all := unsafe.Slice((*F)(unsafe.Pointer(&open[0])), len(open)/sizeOf[F]())
	r := rand.New(rand.NewPCG(seed, 0))
	return func(n int) []F {
		x := all[:n]
		if atEnd {
			x = all[len(all)-n:]
		}
		for i := range x {
			x[i] = F(r.IntN(19) - 9)
		}
		return x
	}
}

// TestKernelsMatchTheirTwins tries every width. On whole numbers the results
// are exact, and a stray access faults.
func TestKernelsMatchTheirTwins(t *testing.T) {
	if !vector {
		t.Skip("no vector kernels here")
	}
	for _, atEnd := range []bool{false, true} {
		matchTwins[float32](t, atEnd)
		matchTwins[float64](t, atEnd)
	}
}

func matchTwins[F Float](t *testing.T, atEnd bool) {
	newA, newX, newY := fenced[F](t, atEnd, 1), fenced[F](t, atEnd, 2), fenced[F](t, atEnd, 3)
	for cols := 1; cols <= tileCols[F](); cols++ {
		for _, rows := range []int{1, 3, 4, 9} {
			stride := cols + rows%3
			a, x, y := newA((rows-1)*stride+cols), NewVector(newX(2*rows-1), rows, 2-cols%2*4), newY(cols)
			same := func(kernel string, got, want []F) {
				if !slices.Equal(got, want) {
					t.Fatalf("%s, %T, %d×%d:\n got %v\nwant %v", kernel, got, rows, cols, got, want)
				}
			}

			want := slices.Clone(a)
			rankOneGo(y, want, stride, rows, x, 2)
			rankOne(y, a, stride, rows, x, 2)
			same("rankOne", a, want)

			out, want := newX(rows), make([]F, rows)
			dotsGo(want, a, stride, y)
			dots(out, a, stride, y)
			same("dots", out, want)

			for _, some := range []int{0, rows} {
				y, x.data = newY(cols), newX(2*rows-1)
				want = slices.Clone(y)
				combineGo(want, a, stride, some, x, 3, -2)
				combine(y, a, stride, some, x, 3, -2)
				same("combine", y, want)
			}
		}
	}
}
