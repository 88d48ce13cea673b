package main

import "fmt"

// While an entry reads its matrices, these registers hold the sides.
const m, n, k = left, steps, sides

func field(matrix, name string) string { return mem(matrix, "Matrix_"+name) }

// An entry is the body, for one real type, of a function that Go calls with three
// matrices and a type. Their contracts are in package tiled.
type entry struct {
	*file
	set
	// checks says that the matrices may be anything.
	checks bool
	// prefetches says that the fifth argument is an Ahead, or nil.
	prefetches bool
	// exact ends the body, given where the address of an exact kernel is.
	exact func(e entry, kernel string)
	// general ends it with the sides and strides in their registers.
	general func(entry)
}

func (f *file) entries() {
	jump := func(e entry, kernel string) { e.line("JMP", kernel) }
	f.entry("Try", 33, entry{checks: true, exact: jump, general: entry.start})
	f.entry("Compute", 41, entry{prefetches: true, exact: jump, general: entry.start})
	f.entry("plan", 41, entry{exact: entry.planExact, general: entry.plan})
	f.run()
	f.runAll()
}

func (f *file) entry(name string, argumentBytes int, e entry) {
	ok := fmt.Sprintf("ok+%d(FP)", argumentBytes-1)
	f.function("·"+name, argumentBytes)
	f.line("MOVQ", "t+24(FP)", panel)
	f.unless(panel, "·types(SB)", "JHS", "no")
	f.line("MOVB", imm(1), ok)
	if e.prefetches {
		f.unless(savedAhead, imm(0), "JEQ", "fetched2")
		f.prefetch(savedAhead)
	}
	f.line("MOVQ", "c+0(FP)", cAt)
	f.line("MOVQ", "a+8(FP)", aTop)
	f.line("MOVQ", "b+16(FP)", bAt)
	f.line("MOVQ", field(cAt, "Rows"), m)
	f.line("MOVQ", field(cAt, "Cols"), n)
	f.line("MOVQ", field(aTop, "Cols"), k)
	f.line("TESTL", panel, panel)
	f.line("JNE", "real8")
	for _, s := range sets[:2] {
		e.file, e.set = f, s
		f.label(s.local("real"))
		e.body()
	}
	f.label("no")
	f.line("MOVB", imm(0), ok)
	f.line("RET")
}

// unless compares, and jumps to the label on the condition.
func (f *file) unless(x, y, jump, label string) {
	f.line("CMPQ", x, y)
	f.line(jump, label)
}

// local returns a name that is the set's type's own.
func (s set) local(name string) string { return fmt.Sprint(name, s.size) }

func (e entry) body() {
	const endA, endB, endC = aLow, last, aRow3
	if e.checks {
		e.unless(m, field(aTop, "Rows"), "JNE", "no")
		e.unless(k, field(bAt, "Rows"), "JNE", "no")
		e.unless(n, field(bAt, "Cols"), "JNE", "no")
	}
	// Sides are from 1 to a power of two if, less one, they have no higher bit.
	const spread = panel
	e.line("LEAQ", mem(m, -1), endA)
	e.line("LEAQ", mem(k, -1), endB)
	e.line("LEAQ", mem(n, -1), spread)
	e.line("ORQ", endB, spread)

	general := e.local("general")
	e.unless(spread, imm(exactSide), "JHS", general)
	e.unless(endA, fmt.Sprintf("$(const_elements/%d)", exactSide), "JHS", general)
	e.unless(k, field(aTop, "Stride"), "JNE", general)
	e.unless(n, field(bAt, "Stride"), "JNE", general)
	e.unless(n, field(cAt, "Stride"), "JNE", general)
	const index = aRow
	e.line("LEAL", indexed(k, n, exactSide, (e.size/4-1)*exactCount-1-exactSide), index)
	if e.checks {
		e.line("MOVL", k, endA)
		e.line("IMULL", m, endA)
		e.line("IMULL", n, k)
		e.line("IMULL", m, n)
	}
	e.findData(aTop, endA)
	e.findData(bAt, k)
	e.findData(cAt, n)
	e.checkApart("exact", endA, k, n)
	e.line("ADDQ", "·inUse(SB)", index)
	e.line("LEAQ", "exacts<>(SB)", panel)
	e.exact(e, indexed(panel, index, 8, 0))

	e.label(general)
	e.line("ORQ", endA, spread)
	e.unless(spread, "$const_side", "JHS", e.local("long"))
	e.label(e.local("small"))
	e.line("MOVQ", field(aTop, "Stride"), aRow)
	e.line("MOVQ", field(bAt, "Stride"), bRow)
	e.line("MOVQ", field(cAt, "Stride"), cRow)
	if e.checks {
		e.line("MOVQ", aRow, panel)
		e.line("ORQ", bRow, panel)
		e.line("ORQ", cRow, panel)
		e.unless(panel, imm(1<<31-1), "JHI", "no") // so that no extent overflows
		e.line("MOVQ", endA, endC)
	}
	for _, x := range [][4]string{{aTop, endA, aRow, k}, {bAt, endB, bRow, n}, {cAt, endC, cRow, n}} {
		if e.checks {
			e.unless(x[2], x[3], "JLT", "no")
			e.line("IMULQ", x[2], x[1])
			e.line("ADDQ", x[3], x[1])
		}
		e.findData(x[0], x[1])
	}
	e.checkApart("tiles", endA, endB, endC)
	e.general(e)

	e.label(e.local("long"))
	e.unless(spread, "$const_elements", "JHS", "no")
	for _, pair := range [][2]string{{m, k}, {k, n}, {m, n}} {
		e.line("MOVQ", pair[0], panel)
		e.line("IMULQ", pair[1], panel)
		e.unless(panel, "$const_elements", "JHI", "no")
	}
	e.line("IMULQ", k, panel)
	e.unless(panel, "$(const_side*const_side*const_side)", "JHI", "no")
	e.line("JMP", e.local("small"))
}

// findData replaces the address of a matrix by that of its data. For the checks, it
// replaces the matrix's extent by the address of its end.
func (e entry) findData(matrix, extent string) {
	if e.checks {
		e.unless(extent, field(matrix, "Data+8"), "JGT", "no")
	}
	e.line("MOVQ", field(matrix, "Data"), matrix)
	if e.checks {
		e.line("LEAQ", indexed(matrix, extent, e.size, 0), extent)
	}
}

// checkApart refuses a C that starts before an input ends, and ends after it starts.
func (e entry) checkApart(name, endA, endB, endC string) {
	if !e.checks {
		return
	}
	for i, input := range [][2]string{{aTop, endA}, {bAt, endB}} {
		apart := e.local(fmt.Sprintf("%sApart%d_", name, i))
		e.unless(input[0], endC, "JHS", apart)
		e.unless(cAt, input[1], "JLO", "no")
		e.label(apart)
	}
}

// lookUp sets all the tiles' registers but the three addresses, and puts the first
// tile in steps. It keeps the table of panels at the given place.
func (e entry) lookUp(panels string) {
	e.line("IMUL3Q", imm(setBytes/exactCount), "·inUse(SB)", aLow)
	e.line("LEAQ", fmt.Sprintf("tables<>+%d(SB)", (e.size/4-1)*setBytes), panel)
	e.line("ADDQ", aLow, panel)
	e.line("LEAQ", mem(panel, int(deep)*formBytes), aLow)
	e.line("LEAQ", mem(panel, int(flat)*formBytes), last)
	e.line("CMPL", k, imm(deepSteps))
	e.line("CMOVQGE", aLow, panel)
	e.line("CMPL", m, imm(flatRows))
	e.line("CMOVQLE", last, panel)
	e.line("MOVQ", panel, panels)
	for _, stride := range []string{aRow, bRow, cRow} {
		e.line("SHLQ", imm(e.shift()), stride)
	}
	e.line("LEAQ", indexed(aRow, aRow, 2, 0), aRow3)
	e.line("MOVQ", m, aLow)
	e.line("SHLQ", imm(32), aLow)
	e.line("LEAQ", indexed(aLow, k, e.size, 0), sides)
	e.findPanel()
	e.findTile()
}

// start computes the product.
func (e entry) start() {
	e.line("MOVQ", cAt, savedC)
	e.line("MOVQ", aTop, savedA)
	e.line("MOVQ", bAt, savedB)
	e.lookUp("t+24(FP)")
	if e.prefetches {
		e.unless(savedAhead, imm(0), "JEQ", e.local("start"))
		e.line("BTSQ", imm(63), sides)
		e.label(e.local("start"))
	}
	e.line("JMP", steps)
}

// A Plan's start holds the address at which Run goes on, the register left, the
// table of panels, and these registers.
var planned = []string{aRow, aRow3, bRow, cRow, sides, last, panel, steps}

func slot(plan string, i int) string { return mem(plan, fmt.Sprintf("(Plan_start+%d)", 8*i)) }

func (e entry) planExact(kernel string) {
	e.line("MOVQ", kernel, steps)
	e.line("MOVQ", "p+32(FP)", cAt)
	e.line("MOVQ", steps, slot(cAt, 0))
	e.line("MOVQ", left, slot(cAt, 1))
	e.line("RET")
}

// plan keeps what lookUp finds.
func (e entry) plan() {
	e.line("MOVQ", "p+32(FP)", cAt)
	e.lookUp(slot(cAt, 2))
	for i, r := range planned {
		e.line("MOVQ", r, slot(cAt, 3+i))
	}
	e.planExact("$resume<>(SB)")
}

// run emits the entry for a Plan, and the code that restores what plan kept.
func (f *file) run() {
	const plan, x = steps, aLow
	f.function("·Run", 56)
	f.line("MOVQ", "p+24(FP)", plan)
	f.line("TESTQ", plan, plan)
	f.line("JEQ", "no")
	for _, matrix := range [][2]string{{"C", "lenC+32(FP)"}, {"A", "lenA+40(FP)"}, {"B", "lenB+48(FP)"}} {
		f.line("MOVQ", matrix[1], x)
		f.unless(x, mem(plan, "Plan_len"+matrix[0]), "JLT", "no")
	}
	f.line("MOVQ", savedC, cAt)
	f.line("MOVQ", savedA, aTop)
	f.line("MOVQ", savedB, bAt)
	f.line("MOVQ", mem(plan, "Plan_lessC"), last)
	f.line("SUBQ", cAt, last)
	for _, input := range [][2]string{{"A", aTop}, {"B", bAt}} {
		f.line("LEAQ", indexed(input[1], last, 1, 0), x)
		f.unless(x, mem(plan, "Plan_room"+input[0]), "JHS", "no")
	}
	f.line("MOVQ", mem(plan, "Plan_Unless"), x)
	f.unless(mem(x, 0), imm(0), "JNE", "no")
	f.line("MOVQ", slot(plan, 1), left)
	f.line("JMP", slot(plan, 0))
	f.label("no")
	f.line("JMP", "·otherwise(SB)")

	f.function("resume<>", 32)
	f.line("MOVQ", slot(plan, 2), x)
	f.line("MOVQ", x, savedPanels)
	for i, r := range planned[:len(planned)-1] {
		f.line("MOVQ", slot(plan, 3+i), r)
	}
	f.line("JMP", slot(plan, 2+len(planned)))
}

// runAll emits the loop over products of one Plan. Its frame has the words that the
// tiles take for their entry's arguments, and the offset of the current matrices.
func (f *file) runAll() {
	const plan, offset, savedOffset = steps, panel, "32(SP)"
	f.WriteString("\nTEXT ·RunAll(SB), NOSPLIT, $40-40\n")
	f.line("XORL", offset, offset)
	f.label("product")
	f.line("MOVQ", offset, savedOffset)
	for i, matrix := range [][2]string{{savedC, cAt}, {savedA, aTop}, {savedB, bAt}} {
		f.line("MOVQ", matrix[0], matrix[1])
		f.line("MOVQ", fmt.Sprintf("Matrix_Data(%s)(%s*1)", matrix[1], offset), matrix[1])
		f.line("MOVQ", matrix[1], mem("SP", 8*i))
	}
	f.line("MOVQ", "p+24(FP)", plan)
	f.line("MOVQ", slot(plan, 1), left)
	f.line("MOVQ", slot(plan, 0), aLow)
	f.line("CALL", aLow)
	f.line("MOVQ", savedOffset, offset)
	f.line("ADDQ", "$Matrix__size", offset)
	f.line("DECQ", "count+32(FP)")
	f.line("JGT", "product")
	f.line("RET")
}

// prefetch emits the code that prefetches the next portion of an Ahead. It uses
// only registers that are free between tiles.
func (f *file) prefetch(argument string) {
	const ahead, at, stop = bAt, aLow, last
	f.line("MOVQ", argument, ahead)
	for i := range 3 {
		field := func(name string) string { return mem(ahead, fmt.Sprintf("(%d*stream__size+stream_%s)", i, name)) }
		loop, done := fmt.Sprint("line", i), fmt.Sprint("fetched", i)
		f.line("MOVQ", field("at"), at)
		f.line("MOVQ", field("portion"), stop)
		f.line("ADDQ", at, stop)
		f.line("CMPQ", stop, field("end"))
		f.line("CMOVQHI", field("end"), stop)
		f.unless(at, stop, "JHS", done)
		f.label(loop)
		f.line("PREFETCHT0", mem(at, 0))
		f.line("ADDQ", imm(64), at)
		f.unless(at, stop, "JLO", loop)
		f.line("MOVQ", at, field("at"))
		f.label(done)
	}
}
