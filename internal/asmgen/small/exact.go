package main

import "fmt"

// exactSide is the side up to which each shape of B has a kernel of its own, for
// matrices without gaps. There the strides and loops of a tile would take longer
// than its arithmetic. An exact kernel keeps B in registers, and passes over as many
// rows of A as the register left says.
const (
	exactSide  = 8
	exactCount = exactSide * exactSide
)

// exacts emits the kernels, and their table: by set, n and k. AVX-512 shares those
// of AVX2 where its own would be no shorter.
func (f *file) exacts() {
	var names []string
	for _, s := range sets {
		for i := range exactCount {
			n, k := i/exactSide+1, i%exactSide+1
			if s.hasMasks() && (n == 1 || k <= 2 && n*s.size <= 16 && s.rowsAtOnce(n, k) == 1) {
				names = append(names, names[len(names)-2*exactCount])
				continue
			}
			names = append(names, fmt.Sprintf("%s_%dx%d<>", s.name, k, n))
			f.function(names[len(names)-1], 0)
			w := s.widthOf(n * s.size)
			if s.hasMasks() && n*s.size == s.vector-s.size {
				// A mask saves stores, but what follows C waits for those that reach over it.
				w = s.panelOf(n * s.size)
			}
			exact{tile{f, w, 1}, n, k}.emit()
		}
	}
	f.WriteString("\n")
	for i, name := range names {
		fmt.Fprintf(f, "DATA exacts<>+%d(SB)/8, $%s(SB)\n", 8*i, name)
	}
	fmt.Fprintf(f, "GLOBL exacts<>(SB), RODATA|NOPTR, $%d\n", 8*len(names))
}

// An exact is the kernel for a B of k rows and n columns.
type exact struct {
	tile
	n, k int
}

// The registers of an exact kernel, counted from its base. Those of B follow them.
const (
	exactSums = 0 // and the next
	exactA    = 2
	exactZero = 3
	exactB    = 4
)

// emit writes the loop over rows. Three square matrices get straight code instead.
func (e exact) emit() {
	zero := register(e.base()+exactZero, 16)
	e.op("VXORPS", zero, zero, zero)
	if e.masked {
		e.op("MOVL", imm(1<<(e.n*e.size/4)-1), steps)
		e.op("KMOVW", steps, "K1")
	}
	if e.n == e.k && e.n > 1 {
		e.op("CMPL", left, imm(e.n))
		e.op("JNE", "rows")
		e.square()
		e.label("rows")
	}
	e.loadB()
	e.label("row")
	e.oneRow(0)
	e.op("ADDQ", imm(e.k*e.size), aTop)
	e.op("ADDQ", imm(e.n*e.size), cAt)
	e.op("DECL", left)
	e.op("JNE", "row")
	e.leave()
}

func (e exact) leave() {
	if e.bytes() > 16 && e.base() == 0 {
		e.op("VZEROUPPER")
	}
	e.line("RET")
}

// rowOf returns what addresses the pieces of row i of B or C.
func (e exact) rowOf(base string, i int) func(piece int) string {
	return func(piece int) string { return mem(base, i*e.n*e.size+piece*(e.n*e.size-e.piece)) }
}

// held returns the register for vector v of row p of B, and whether there is one.
func (e exact) held(p, v int) (int, bool) {
	n := exactB + p*e.vectors() + v
	return e.base() + n, n < 16
}

func (e exact) loadB() {
	for p := range e.k {
		for v := range e.vectors() {
			if n, ok := e.held(p, v); ok {
				e.load(e.rowOf(bAt, p), v, n)
			}
		}
	}
}

// oneRow computes and stores row i of C.
func (e exact) oneRow(i int) {
	bytes := e.bytes()
	for p := range e.k {
		a := mem(aTop, (i*e.k+p)*e.size)
		for v := range e.vectors() {
			sum, b := e.base()+exactSums+v, e.rowOf(bAt, p)(v)
			if n, ok := e.held(p, v); ok {
				b = register(n, bytes)
			}
			switch {
			case p == 0: // adds to zero, or a product of -0 would keep its sign
				e.op(e.packed("VFMADD213"), register(e.base()+exactZero, bytes), b, e.broadcast(a, e.size, sum, bytes))
			case e.hasMasks():
				e.op(e.packed("VFMADD231")+".BCST", a, b, register(sum, bytes))
			default:
				if v == 0 {
					a = e.broadcast(a, e.size, exactA, bytes)
				}
				e.op(e.packed("VFMADD231"), b, a, register(sum, bytes))
			}
		}
	}
	for v := range e.vectors() {
		e.save(e.rowOf(cAt, i), v, e.base()+exactSums+v)
	}
}

// rowsAtOnce returns how many rows of a square share a register. For several, a row
// must be a whole that a shuffle works within, and AVX2 must save more than its VZEROUPPER.
func (s set) rowsAtOnce(n, k int) int {
	if n == k && (n == 4 || n == 2 && s.size == 8 && s.hasMasks()) {
		return min(n, s.vector/(n*s.size))
	}
	return 1
}

// square emits the straight code.
func (e exact) square() {
	rows, rowBytes := e.rowsAtOnce(e.n, e.k), e.n*e.size
	if rows == 1 {
		e.loadB()
		for i := range e.n {
			e.oneRow(i)
		}
		e.leave()
		return
	}
	e.piece = rows * rowBytes
	at := func(n int) string { return register(e.base()+n, e.piece) }
	spread, second := "VPERMILPS", 0x55 // the selector that repeats the second element of each row
	switch {
	case rowBytes == 32:
		spread = "VPERMPD"
	case e.size == 8:
		spread, second = "VPERMILPD", 0xff
	}
	for p := range e.k {
		e.broadcast(mem(bAt, p*rowBytes), rowBytes, e.base()+exactB+p, e.piece)
	}
	for i := 0; i < e.n; i += rows {
		e.op(spread, imm(0), mem(aTop, i*rowBytes), at(exactSums))
		e.op(e.packed("VFMADD213"), at(exactZero), at(exactB), at(exactSums))
		for p := 1; p < e.k; p++ {
			e.op(spread, imm(p*second), mem(aTop, i*rowBytes), at(exactA))
			e.op(e.packed("VFMADD231"), at(exactB+p), at(exactA), at(exactSums))
		}
		e.op("VMOVUPS", at(exactSums), mem(cAt, i*rowBytes))
	}
	e.leave()
}
