package main

import (
	"fmt"
	"math/bits"
)

// A tile is the code for so many rows of a panel.
type tile struct {
	*file
	width
	rows int
}

// emit writes the tile. Its plain loop takes one step of k at a time. Where that
// would leave the multipliers idle, a long k first passes through a loop that
// keeps several sums for each element.
func (t tile) emit() {
	t.function(t.tileName(t.rows), 0)
	if t.masked {
		t.op("LEAQ", "masks<>(SB)", steps)
		t.op("KMOVW", indexed(steps, last, 1, 0), "K1")
	}
	if t.repeats() {
		t.label("start")
	}
	t.clear(0)
	if t.rows > 5 {
		t.op("LEAQ", indexed(aTop, aRow3, 1, 0), aLow)
	}
	if t.rows > 10 {
		t.op("LEAQ", indexed(aLow, aRow3, 2, 0), last)
		t.op("ADDQ", aRow, last)
	}
	t.op("MOVL", sides, steps)
	long := t.longSteps()
	if long > 0 {
		t.op("CMPL", steps, imm(long*t.size))
		t.op("JHS", "long")
	}

	t.label("plain")
	t.step(0, 0)
	t.repeat(1, "JNE", "plain")
	t.label("store")
	t.store()
	t.op("SUBQ", imm(t.rows), left)
	t.op("JNE", "more")
	if t.base() == 0 {
		t.op("VZEROUPPER")
	}
	t.op("RET")
	t.label("more")
	t.op("IMUL3Q", imm(t.rows), aRow, steps)
	if t.repeats() {
		t.op("CMPL", left, imm(t.manyRows()))
		t.op("JLT", "other")
		t.op("TESTQ", sides, sides)
		t.op("JMI", "other")
		t.op("MOVQ", savedB, bAt)
		t.below()
		t.line("JMP", "start")
		t.label("other")
	}
	if t.base() == 0 && t.hasMasks() {
		t.op("VZEROUPPER") // the last tile may have none
	}
	t.line("JMP", "next<>(SB)")
	if long == 0 {
		return
	}

	t.label("long")
	if t.group() > 1 {
		t.grouped()
	} else {
		t.inTurns()
	}
	t.op("JNE", "plain")
	t.line("JMP", "store")
}

// repeats reports whether the tile is the one that fills a tall panel.
func (t tile) repeats() bool { return t.rows == t.maxRows() && t.rows > flatRows }

// longSteps returns the k from which the longer loop repays what it adds, or 0 if
// the tile has none.
func (t tile) longSteps() int {
	switch {
	case t.group() > 1:
		return 4 + 16/t.group()
	case t.turns() > 1:
		return 12
	case t.unrolled():
		return 8
	}
	return 0
}

// unrolled reports whether the tile is a common one, with so few instructions in a
// step that those of the loop count.
func (t tile) unrolled() bool {
	return !t.hasMasks() && t.rows*t.vectors() == t.sums() && t.rows > flatRows
}

// turns returns how many copies of the sums it takes to hide the latency of a
// multiply-add: four cycles, in which a core does eight of them and eight loads.
func (t tile) turns() int {
	switch busy := max(t.rows*t.vectors(), t.rows+t.vectors()); {
	case busy >= 7 || t.vectors() > 4 || t.group() > 1:
		return 1
	case busy >= 4:
		return 2
	}
	return 4
}

// register names the narrowest form of a vector register that holds so many bytes.
func register(n, bytes int) string {
	return fmt.Sprintf("%c%d", "XYZ"[bytes/32], n)
}

// base returns the tile's first register. One that needs only the upper sixteen of
// AVX-512 spares the VZEROUPPER, which takes as long as six other instructions.
func (t tile) base() int {
	if t.hasMasks() && t.sumsInUse() <= 12 {
		return 16
	}
	return 0
}

func (t tile) sumsInUse() int { return t.turns() * t.rows * t.vectors() }

// sum returns the number of the register for vector v of row i.
func (t tile) sum(turn, i, v int) int { return t.base() + (turn*t.rows+i)*t.vectors() + v }

// spare returns the number of one of the four registers that never hold sums.
func (t tile) spare(i int) int { return t.registers - 4 + i }

// lanes completes the name of an instruction on 16-byte lanes.
func (t tile) lanes(name string) string {
	if t.hasMasks() {
		return name + "F32X4"
	}
	return name + "F128"
}

// packed completes the name of an instruction on all lanes.
func (t tile) packed(name string) string { return name + map[int]string{4: "PS", 8: "PD"}[t.size] }

func (t tile) clear(turn int) {
	for n := t.sum(turn, 0, 0); n < t.sum(turn+1, 0, 0); n++ {
		x := register(n, 16)
		t.op("VXORPS", x, x, x)
	}
}

// a addresses row i of A, so many steps ahead.
func (t tile) a(i, ahead int) string {
	at := ahead * t.size
	place := [...]struct {
		base, index string
		scale       int
	}{
		{aTop, "", 0}, {aTop, aRow, 1}, {aTop, aRow, 2}, {aTop, aRow3, 1}, {aTop, aRow, 4}, {aLow, aRow, 2}, {aTop, aRow3, 2}, {aLow, aRow, 4},
		{aTop, aRow, 8}, {aLow, aRow3, 2}, {last, "", 0}, {last, aRow, 1}, {last, aRow, 2}, {last, aRow3, 1}, {last, aRow, 4}, {aLow, aRow3, 4},
	}[i]
	if place.scale == 0 {
		return mem(place.base, at)
	}
	return indexed(place.base, place.index, place.scale, at)
}

// row returns what addresses the pieces of the panel's row at base.
func (t tile) row(base string) func(piece int) string {
	return func(piece int) string {
		if piece > 0 && piece == t.pieces-1 {
			return indexed(base, last, 1, -t.piece)
		}
		return mem(base, piece*t.piece)
	}
}

// move returns the instruction that loads or stores one piece.
func (t tile) move() string {
	switch t.piece {
	case 4:
		return "VMOVSS"
	case 8:
		return "VMOVSD"
	}
	return "VMOVUPS"
}

// halved reports whether a register holds two pieces.
func (t tile) halved() bool { return t.pieces > t.vectors() }

// load loads vector v of a row into register n.
func (t tile) load(row func(int) string, v, n int) {
	to := register(n, t.piece)
	if t.masked {
		t.op("VMOVUPS.Z", row(v), "K1", to)
		return
	}
	t.op(t.move(), row(v), to)
	switch {
	case !t.halved():
	case t.piece == 8:
		t.op("VMOVHPS", row(1), to, to)
	default:
		t.insert(row(1), n, t.piece)
	}
}

// save is the reverse of load.
func (t tile) save(row func(int) string, v, n int) {
	from := register(n, t.piece)
	if t.masked {
		t.op("VMOVUPS", from, "K1", row(v))
		return
	}
	t.op(t.move(), from, row(v))
	switch {
	case !t.halved():
	case t.piece == 8:
		t.op("VMOVHPS", from, row(1))
	default:
		t.extract(n, t.piece, row(1))
	}
}

// insert puts so many bytes above as many in register n.
func (t tile) insert(source string, n, bytes int) {
	to := register(n, 2*bytes)
	switch bytes {
	case 4:
		t.op("VUNPCKLPS", source, to, to)
	case 8:
		t.op("VUNPCKLPD", source, to, to)
	case 16:
		t.op(t.lanes("VINSERT"), imm(1), source, to, to)
	case 32:
		t.op("VINSERTF64X4", imm(1), source, to, to)
	}
}

// extract copies the bytes that lie above as many in register n.
func (t tile) extract(n, bytes int, to string) {
	from := register(n, 2*bytes)
	switch bytes {
	case 4:
		t.op("VMOVSHDUP", from, to)
	case 8:
		t.op("VUNPCKHPD", from, from, to)
	case 16:
		t.op(t.lanes("VEXTRACT"), imm(1), from, to)
	case 32:
		t.op("VEXTRACTF64X4", imm(1), from, to)
	}
}

// broadcast fills so many bytes of register n with copies of a unit from memory.
func (t tile) broadcast(source string, unit, n, bytes int) string {
	to := register(n, bytes)
	switch {
	case unit == 4:
		t.op("VBROADCASTSS", source, to)
	case unit == 8 && bytes <= 16:
		t.op("VMOVDDUP", source, to)
	case unit == 8:
		t.op("VBROADCASTSD", source, to)
	case unit == bytes:
		t.op("VMOVUPS", source, to)
	case unit == 16:
		t.op(t.lanes("VBROADCAST"), source, to)
	default:
		t.op("VBROADCASTF64X4", source, to)
	}
	return to
}

// step adds the product of a column of A, so many ahead, and the current row of B to
// one turn's sums. It keeps the shorter of the two in registers.
func (t tile) step(turn, ahead int) {
	bytes, fma := t.bytes(), t.packed("VFMADD231")
	sum := func(i, v int) string { return register(t.sum(turn, i, v), bytes) }
	passing := t.spare(0)
	held := func(i int) int { return t.spare(3) - i }
	if min(t.rows, t.vectors()) > 3 {
		passing = held(4)
	}
	if t.rows < t.vectors() {
		for i := range t.rows {
			t.broadcast(t.a(i, ahead), t.size, held(i), bytes)
		}
		for v := range t.vectors() {
			b := t.row(bAt)(v)
			if t.rows > 1 {
				t.load(t.row(bAt), v, passing)
				b = register(passing, bytes)
			}
			for i := range t.rows {
				t.op(fma, b, register(held(i), bytes), sum(i, v))
			}
		}
	} else {
		for v := range t.vectors() {
			t.load(t.row(bAt), v, held(v))
		}
		for i := range t.rows {
			if t.vectors() == 1 && t.hasMasks() {
				t.op(fma+".BCST", t.a(i, ahead), register(held(0), bytes), sum(i, 0))
				continue
			}
			a := t.broadcast(t.a(i, ahead), t.size, passing, bytes)
			for v := range t.vectors() {
				t.op(fma, register(held(v), bytes), a, sum(i, v))
			}
		}
	}
	t.op("ADDQ", bRow, bAt)
	t.end()
}

// repeat ends a loop that has taken so many steps.
func (t tile) repeat(n int, jump, label string) {
	t.op("ADDQ", imm(n*t.size), aTop)
	if t.rows > 5 {
		t.op("ADDQ", imm(n*t.size), aLow)
	}
	if t.rows > 10 {
		t.op("ADDQ", imm(n*t.size), last)
	}
	t.op("SUBL", imm(n*t.size), steps)
	t.line(jump, label)
}

// several emits a loop whose body takes n steps, and then what follows it. It
// leaves the flags saying whether steps are left.
func (t tile) several(n int, body, after func()) {
	t.op("SUBL", imm(n*t.size), steps)
	t.label("several")
	body()
	t.repeat(n, "JGE", "several")
	after()
	t.op("ADDL", imm(n*t.size), steps)
}

// inTurns emits the unrolled loop, in which any copies of the sums take turns.
func (t tile) inTurns() {
	for turn := 1; turn < t.turns(); turn++ {
		t.clear(turn)
	}
	n := t.turns()
	if t.unrolled() {
		n = 4
	}
	t.several(n, func() {
		for ahead := range n {
			t.step(ahead%t.turns(), ahead)
		}
	}, func() {
		for half := t.turns() / 2; half > 0; half /= 2 {
			apart := t.sum(half, 0, 0) - t.base()
			for n := t.base(); n < t.base()+apart; n++ {
				to := register(n, t.bytes())
				t.op(t.packed("VADD"), register(n+apart, t.bytes()), to, to)
			}
		}
	})
}

// grouped emits the loop for a narrow panel. A register holds a group of rows of B
// with their elements interleaved, and is multiplied by as many elements of A.
func (t tile) grouped() {
	g, bytes := t.group(), t.group()*t.bytes()
	order, b := register(t.spare(3), bytes), register(t.spare(0), bytes)
	loadOrder := func(which int) {
		if t.interleaves() {
			t.op("VMOVUPS", fmt.Sprintf("%v_orders<>+%d(SB)", t.width, which*bytes), order)
		}
	}
	reorder := func(x string) {
		if t.interleaves() {
			t.op("VPERMPS", x, order, x)
		}
	}
	loadOrder(0)
	t.several(g, func() {
		t.gather(g, 0)
		reorder(b)
		for i := range t.rows {
			a := t.broadcast(t.a(i, 0), g*t.size, t.spare(1), bytes)
			t.op(t.packed("VFMADD231"), b, a, register(t.sum(0, i, 0), bytes))
		}
	}, func() {
		loadOrder(1)
		for i := range t.rows {
			sum := t.sum(0, i, 0)
			reorder(register(sum, bytes))
			for half := bytes / 2; half >= t.bytes(); half /= 2 {
				upper := register(t.spare(0), half)
				t.extract(sum, half, upper)
				t.op(t.packed("VADD"), upper, register(sum, half), register(sum, half))
			}
		}
	})
}

// gather loads the next rows of B end to end into a spare register.
func (t tile) gather(rows, spare int) {
	if rows == 1 {
		t.load(t.row(bAt), 0, t.spare(spare))
		t.op("ADDQ", bRow, bAt)
		return
	}
	half := rows / 2 * t.bytes()
	t.gather(rows/2, spare)
	t.gather(rows/2, spare+1)
	t.insert(register(t.spare(spare+1), half), t.spare(spare), half)
}

// interleaves reports whether a group of rows has more than one column.
func (w width) interleaves() bool { return w.group() > 1 && w.bytes() > w.size }

// orders emits the permutation of 32-bit words that interleaves a group, and its inverse.
func (f *file) orders(w width) {
	if !w.interleaves() {
		return
	}
	cols, parts := w.bytes()/w.size, w.size/4
	words := w.group() * cols * parts
	order := make([]uint64, 2*words)
	for from := range words {
		element := from / parts
		to := (element%cols*w.group()+element/cols)*parts + from%parts
		order[to], order[words+from] = uint64(from), uint64(to)
	}
	f.WriteString("\n")
	for i := range words {
		fmt.Fprintf(f, "DATA %v_orders<>+%d(SB)/8, $0x%016x\n", w, 8*i, order[2*i+1]<<32|order[2*i])
	}
	fmt.Fprintf(f, "GLOBL %v_orders<>(SB), RODATA|NOPTR, $%d\n", w, 8*words)
}

// store writes the sums, and leaves cAt below them.
func (t tile) store() {
	for i := range t.rows {
		for v := range t.vectors() {
			t.save(t.row(cAt), v, t.sum(0, i, v))
		}
		t.op("ADDQ", cRow, cAt)
	}
	t.end()
}

// shift returns the binary logarithm of an element's size.
func (s set) shift() int { return bits.TrailingZeros(uint(s.size)) }
