package main

import "fmt"

// exactSide is the side up to which each shape has a kernel of its own, for
// matrices without gaps. There the loops and strides of a tile would take longer
// than its arithmetic. These kernels use only AVX2, and sum in a tile's order.
const exactSide = 4

func (s set) exactName(m, n, k int) string {
	return fmt.Sprintf("exact%d_%dx%dx%d<>", 8*s.size, m, n, k)
}

// exacts emits the kernels for a type, and their table, in which k varies fastest.
func (f *file) exacts(s set) {
	const count = exactSide * exactSide * exactSide
	sides := func(i int) (m, n, k int) {
		return i/exactSide/exactSide + 1, i/exactSide%exactSide + 1, i%exactSide + 1
	}
	for i := range count {
		m, n, k := sides(i)
		f.function(s.exactName(m, n, k), 0)
		tile{f, s.widthOf(n * s.size), m}.exact(n, k)
	}
	f.WriteString("\n")
	for i := range count {
		fmt.Fprintf(f, "DATA %s<>+%d(SB)/8, $%s(SB)\n", s.local("exacts"), 8*i, s.exactName(sides(i)))
	}
	fmt.Fprintf(f, "GLOBL %s<>(SB), RODATA|NOPTR, $%d\n", s.local("exacts"), 8*count)
}

// exact keeps all of B in registers, and passes over the rows of A.
func (t tile) exact(n, k int) {
	const sum, a, zero, firstB = 0, 1, 2, 3
	bytes := t.bytes()
	row := func(base string, i int) func(int) string {
		return func(piece int) string { return mem(base, i*n*t.size+piece*(n*t.size-t.piece)) }
	}
	t.op("VXORPS", register(zero, 16), register(zero, 16), register(zero, 16))
	for p := range k {
		t.load(row(bAt, p), 0, firstB+p)
	}
	for i := range t.rows {
		first := t.broadcast(mem(aTop, i*k*t.size), t.size, sum, bytes)
		t.op(t.packed("VFMADD213"), register(zero, bytes), register(firstB, bytes), first)
		for p := 1; p < k; p++ {
			t.op(t.packed("VFMADD231"), register(firstB+p, bytes), t.broadcast(mem(aTop, (i*k+p)*t.size), t.size, a, bytes), first)
		}
		t.save(row(cAt, i), 0, sum)
	}
	if bytes > 16 {
		t.op("VZEROUPPER")
	}
	t.op("RET")
}
