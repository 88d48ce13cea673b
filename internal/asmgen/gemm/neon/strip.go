package neon

import (
	"fmt"

	"github.com/attune/attune/internal/asmgen/arm64"
	"github.com/attune/attune/internal/asmgen/gemm/spec"
)

// The registers of a strip.
const (
	aAt, aCol    = "R7", "R8" // the offset of the current k in each row of A, and its step
	bAt, bRow    = "R9", "R10"
	bPanel       = "R11" // the start of the panel
	bTile        = "R20" // the tile's place in the panel's first row
	cTile, cRow  = "R12", "R13"
	steps        = "R14"
	width        = "R15" // bytes of the strip after this panel
	inPanel      = "R19" // bytes of this panel still to do
	update       = "R21"
	flags, signs = "R22", "R23"
	address      = "R24"

	// Vector registers that are free once a tile's sums are complete.
	factor, oldC, temp, signA, signB = 24, 25, 26, 27, 28
)

var aRows = []string{"R1", "R2", "R3", "R4", "R5", "R6"}

// A tile is the code for one height and width.
type tile struct {
	precision
	rows, bytes int
}

// strip emits the micro-kernel. There are no masks, so a narrow panel is covered
// by tiles of falling width.
func (g *generator) strip(e spec.Element) {
	if e.Parts == 2 {
		g.WriteString("\n")
		for i := range spec.SignWords {
			fmt.Fprintf(g, "DATA signs%s<>+%d(SB)/4, $%#08x\n", e.Name, 4*i, e.SignWord(i))
		}
		fmt.Fprintf(g, "GLOBL signs%s<>(SB), RODATA|NOPTR, $%d\n", e.Name, 4*spec.SignWords)
	}
	g.begin("Strip"+e.Name, "s", "Strip", 1)
	for _, f := range [][2]string{
		{"A", aRows[0]}, {"ARow", address}, {"ACol", aCol}, {"B", bPanel}, {"BRow", bRow},
		{"C", cTile}, {"CRow", cRow}, {"Width", width}, {"Rows", steps}, {"Update", update},
	} {
		g.field(f[0], f[1])
	}
	g.clampedLines(aRows[:spec.Small.MaxRows(e)], address, steps)
	g.Op("MOVD Update_flags(%s), %s", update, flags)
	if e.Parts == 2 {
		g.Op("MOVD $signs%s<>(SB), %s", e.Name, signs)
	}
	for rows := spec.Small.MaxRows(e); rows >= 1; rows-- {
		lower := g.label("lower")
		g.Branch(steps, "NE", arm64.Constant(rows), lower)
		tile{precision: precision{g, e}, rows: rows}.height()
		g.Label(lower)
	}
	g.Op("UNDEF")
}

// height emits the tiles of t.rows rows.
func (t tile) height() {
	panel := t.here("panel")
	t.field("Panel", inPanel)
	t.Op("CMP %s, %s", inPanel, width)
	t.Op("CSEL LT, %s, %s, %[2]s", width, inPanel)
	t.Op("SUB %s, %s", inPanel, width)
	t.Op("MOVD %s, %s", bPanel, bTile)
	for _, t.bytes = range []int{128, 96, 64, 32, 16, 8, 4} {
		if t.bytes > spec.Small.MaxBytes(t.Element, t.rows) || t.bytes < t.Size() {
			continue
		}
		narrower := t.label("narrower")
		t.Op("// %d rows of %d bytes", t.rows, t.bytes)
		t.Branch(inPanel, "LT", arm64.Constant(t.bytes), narrower)
		t.multiply()
		t.update()
		t.Op("ADD $%d, %s", t.bytes, bTile)
		t.Op("ADD $%d, %s", t.bytes, cTile)
		t.Op("SUB $%d, %s", t.bytes, inPanel)
		t.Label(narrower)
	}
	t.field("BPanel", address)
	t.Op("ADD %s, %s", address, bPanel)
	t.Op("CBNZ %s, %s", width, panel)
	t.Op("RET")
}

// piece returns the bytes of a vector that are in use, and across how many
// vectors a row has.
func (t tile) piece() int  { return min(t.bytes, arm64.VectorBytes) }
func (t tile) across() int { return t.bytes / t.piece() }

// sum is the accumulator of vector v of row i. Part 1 is for the imaginary parts of A.
func (t tile) sum(i, part, v int) int { return (i*t.Parts+part)*t.across() + v }

func (t tile) multiply() {
	b := t.sum(t.rows, 0, 0)
	t.clear(b)
	t.field("K", steps)
	t.Op("MOVD ZR, %s", aAt)
	t.Op("MOVD %s, %s", bTile, bAt)
	loop := t.here("step")
	if t.across() == 1 {
		t.load(t.piece(), bAt, 0, b)
	} else {
		t.Load(b, t.across(), bAt, 0)
	}
	for i := range t.rows {
		a := 30 + i%2
		if t.Size() < arm64.VectorBytes {
			t.Op("%s (%s)(%s), F%d", moves[t.Size()], aRows[i], aAt, a)
		} else {
			t.Op("ADD %s, %s, %s", aRows[i], aAt, address)
			t.load(arm64.VectorBytes, address, 0, a)
		}
		for part := range t.Parts {
			for v := range t.across() {
				t.ByLane(arm64.FMLALane, t.lanes(), t.sum(i, part, v), b+v, a, part)
			}
		}
	}
	t.Op("ADD %s, %s", aCol, aAt)
	t.Op("ADD %s, %s", bRow, bAt)
	t.Op("SUBS $1, %s", steps)
	t.Op("BNE %s", loop)
}

// each visits the vectors of the tile, with address at their row of C if asked.
func (t tile) each(inC bool, visit func(sum, offset int)) {
	for i := range t.rows {
		if inC && i == 0 {
			t.Op("MOVD %s, %s", cTile, address)
		} else if inC {
			t.Op("ADD %s, %s", cRow, address)
		}
		for v := range t.across() {
			visit(t.sum(i, 0, v), v*arm64.VectorBytes)
		}
	}
}

func (t tile) ifFlag(flag int, condition, label string) {
	t.Op("TST $%d, %s", flag, flags)
	t.Op("B%s %s", condition, label)
}

// update emits C = alpha·sums + beta·C.
func (t tile) update() {
	if t.Parts == 2 {
		t.joinParts()
	}
	scaled, general, store := t.label("scaled"), t.label("general"), t.label("store")
	t.ifFlag(spec.AlphaOne, "NE", scaled)
	t.Op("FMOVQ Update_alpha(%s), F%d", update, factor)
	t.each(false, func(sum, _ int) { t.scale(sum) })
	t.Label(scaled)
	addC := func(scale bool) {
		t.each(true, func(sum, offset int) {
			t.load(t.piece(), address, offset, oldC)
			if scale {
				t.scale(oldC)
			}
			t.vectors(arm64.FADD, sum, sum, oldC)
		})
	}
	t.ifFlag(spec.BetaZero, "NE", store)
	t.ifFlag(spec.BetaOne, "EQ", general)
	addC(false)
	t.Op("B %s", store)
	t.Label(general)
	t.Op("FMOVQ Update_beta(%s), F%d", update, factor)
	addC(true)
	t.Label(store)
	t.each(true, func(sum, offset int) { t.store(t.piece(), sum, address, offset) })
}

// joinParts makes complex sums of those for the real and imaginary parts of A.
// It leaves in signA what negates real parts.
func (t tile) joinParts() {
	t.Op("AND $%d, %s, %s", spec.ConjA|spec.ConjB, flags, address)
	t.Op("ADD %s<<6, %s, %[1]s", address, signs)
	t.load(arm64.VectorBytes, address, 0, signA)
	t.load(arm64.VectorBytes, address, 32, signB)
	t.each(false, func(re, _ int) {
		im := re + t.across()
		t.swapParts(im, im)
		t.Do(arm64.EOR, arm64.B16, re, signA, re)
		t.Do(arm64.EOR, arm64.B16, im, signB, im)
		t.vectors(arm64.FADD, re, re, im)
	})
	t.load(arm64.VectorBytes, signs, 32, signA)
}

func (t tile) swapParts(dst, src int) {
	if t.Real == 4 {
		t.SwapPairs(dst, src)
	} else {
		t.Follow(8, dst, src, src)
	}
}

// scale multiplies x by the factor last loaded.
func (t tile) scale(x int) {
	if t.Parts == 2 {
		t.swapParts(temp, x)
		t.Do(arm64.EOR, arm64.B16, temp, signA, temp)
	}
	t.ByLane(arm64.FMULLane, t.lanes(), x, x, factor, 0)
	if t.Parts == 2 {
		t.ByLane(arm64.FMLALane, t.lanes(), x, temp, factor, 1)
	}
}
