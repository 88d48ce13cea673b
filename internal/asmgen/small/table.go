package main

import (
	"fmt"
	"slices"
)

// A width says how a row of a panel lies in registers. A row is made of equal
// pieces, and the last one overlaps the one before as far as it must. Two pieces
// that are shorter than a vector share a register.
type width struct {
	set
	piece, pieces int // bytes in a piece, and their number
	masked        bool
}

// widthOf returns the width for rows of so many bytes.
func (s set) widthOf(bytes int) width {
	piece := s.vector
	for piece > bytes {
		piece /= 2
	}
	return width{s, piece, ceil(bytes, piece), false}
}

// panelOf is widthOf for tiles, where AVX-512 has one masked piece for a row that fits.
func (s set) panelOf(bytes int) width {
	w := s.widthOf(bytes)
	if s.hasMasks() && w.vectors() == 1 && bytes > 8 {
		return width{s, w.bytes(), 1, true}
	}
	return w
}

func (s set) hasMasks() bool { return s.vector == 64 }

func (w width) String() string {
	if w.masked {
		return fmt.Sprintf("%s_in%d", w.name, w.piece)
	}
	return fmt.Sprintf("%s_%dof%d", w.name, w.pieces, w.piece)
}

// vectors returns the registers that a row takes.
func (w width) vectors() int { return ceil(w.piece*w.pieces, w.vector) }

// bytes returns how much of each register it takes.
func (w width) bytes() int { return min(w.piece*w.pieces, w.vector) }

// group returns how many rows of B, up to four, fit in one register.
func (w width) group() int { return min(w.vector/w.bytes(), 4) }

// maxRows returns the height of the tallest tile.
func (w width) maxRows() int {
	switch {
	case w.vectors() > w.maxVectors(shallow):
		return flatRows
	case w.group() > 1:
		return 8
	case w.masked:
		return 16
	}
	return min(w.sums()/w.vectors(), 10) // two pointers reach ten rows of A
}

// manyRows returns the rows from which the next tile is always the tallest.
func (w width) manyRows() int { return min(3*w.maxRows(), tableRows) }

// sums returns the registers that may hold sums.
func (s set) sums() int { return s.registers * 3 / 4 }

// A form is a kind of product with its own way to cut panels.
type form int

const (
	shallow form = iota
	deep         // k is at least deepSteps, so a narrow rest is worth a panel of its own
	flat         // m is at most flatRows, so panels can be wider
	forms
)

const (
	deepSteps = 20
	flatRows  = 2
)

func (s set) maxVectors(f form) int {
	if f == flat {
		return min(s.sums()/flatRows, 8)
	}
	return min(s.sums()/4, 4)
}

// firstPanel returns the columns of the first panel of so many.
func (s set) firstPanel(f form, cols int) int {
	bytes := cols * s.size
	if rest := bytes % s.vector; f == deep && bytes > s.vector && rest <= s.vector/2 {
		bytes -= rest
	}
	return min(bytes, firstPart(ceil(bytes, s.vector), s.maxVectors(f))*s.vector) / s.size
}

// firstPart returns the first of the fewest, nearly equal parts of n that are at most most.
func firstPart(n, most int) int { return ceil(n, ceil(n, most)) }

func ceil(n, unit int) int { return (n + unit - 1) / unit }

// widths returns those of all panels.
func (s set) widths() (all []width) {
	for f := range forms {
		for cols := 1; cols <= tableCols; cols++ {
			if w := s.panelOf(s.firstPanel(f, cols) * s.size); !slices.Contains(all, w) {
				all = append(all, w)
			}
		}
	}
	return all
}

// A set's table has, for each form, a record of the next panel by the columns that
// are left. After all sets' records come, for each width, the addresses of the next
// tile by the rows that are left. Greater counts use the last entry.
const (
	tableCols = 64
	tableRows = 32

	formBytes = 8 * tableCols
	setBytes  = int(forms) * formBytes
)

// The offsets of a record's 16-bit fields.
const (
	panelTiles = 2 * iota // from the record to the addresses of its tiles
	panelCols
	panelBytes
)

func (f *file) tables() {
	f.WriteString("\n")
	var widths []width
	for _, s := range sets {
		widths = append(widths, s.widths()...)
	}
	at := 0
	word := func(value string) {
		fmt.Fprintf(f, "DATA tables<>+%d(SB)/8, $%s\n", at, value)
		at += 8
	}
	for _, s := range sets {
		for form := range forms {
			for n := 1; n <= tableCols; n++ {
				cols := s.firstPanel(form, n)
				w := s.panelOf(cols * s.size)
				tiles := len(sets)*setBytes + slices.Index(widths, w)*8*tableRows - at
				word(fmt.Sprintf("0x%04x%04x%04x", cols*s.size, cols, tiles))
			}
		}
	}
	for _, w := range widths {
		for m := 1; m <= tableRows; m++ {
			rows := w.maxRows()
			if m < w.manyRows() {
				rows = firstPart(m, rows)
			}
			word(w.tileName(rows) + "(SB)")
		}
	}
	fmt.Fprintf(f, "GLOBL tables<>(SB), RODATA|NOPTR, $%d\n", at)
}

// masks emits, at each offset, the mask of 32-bit words for so many bytes.
func (f *file) masks() {
	f.WriteString("\n")
	for words := range 17 {
		fmt.Fprintf(f, "DATA masks<>+%d(SB)/4, $%#x\n", 4*words, 1<<words-1)
	}
	f.WriteString("GLOBL masks<>(SB), RODATA|NOPTR, $68\n")
}

func (w width) tileName(rows int) string { return fmt.Sprintf("%v_%drows<>", w, rows) }

// findPanel turns panel from a table of panels into the record for the columns in
// steps. It takes m in left, and adds the columns after the panel.
func (f *file) findPanel() {
	f.line("MOVL", imm(tableCols), aLow)
	f.line("CMPL", steps, aLow)
	f.line("CMOVLLT", steps, aLow)
	f.line("LEAQ", indexed(panel, aLow, 8, -8), panel)
	f.line("SUBW", mem(panel, panelCols), steps)
	f.line("SHLQ", imm(32), steps)
	f.line("ORQ", steps, left)
}

// findTile puts the address of the next tile in steps, and sets last.
func (f *file) findTile() {
	f.line("MOVWLZX", mem(panel, panelBytes), last)
	f.line("MOVL", imm(tableRows), aLow)
	f.line("CMPL", left, aLow)
	f.line("CMOVLLT", left, aLow)
	f.line("MOVWLZX", mem(panel, panelTiles), steps)
	f.line("ADDQ", panel, steps)
	f.line("MOVQ", indexed(steps, aLow, 8, -8), steps)
}

// below moves aTop from the end of a tile's first row to the start of the next tile,
// which steps says how far down it is.
func (f *file) below() {
	f.op("MOVL", sides, aLow)
	f.op("SUBQ", aLow, steps)
	f.op("ADDQ", steps, aTop)
}

// next emits the way from one tile to the next. steps holds the bytes of A's rows
// that the tile has done.
func (f *file) next() {
	f.function("next<>", 40)
	f.line("TESTQ", sides, sides)
	f.line("JMI", "prefetch")
	f.label("fetched")
	f.line("MOVQ", savedB, bAt)
	f.line("TESTL", left, left)
	f.line("JEQ", "right")
	f.below()
	f.findTile()
	f.line("JMP", steps)

	f.label("right")
	f.line("MOVWLZX", mem(panel, panelBytes), cAt)
	f.line("ADDQ", cAt, bAt)
	f.line("ADDQ", savedC, cAt)
	f.line("MOVQ", bAt, savedB)
	f.line("MOVQ", cAt, savedC)
	f.line("MOVQ", savedA, aTop)
	f.line("MOVQ", savedPanels, panel)
	f.line("MOVQ", left, steps)
	f.line("SHRQ", imm(32), steps)
	f.line("MOVQ", sides, left)
	f.line("SHRQ", imm(32), left)
	f.line("MOVWLZX", left, left)
	f.findPanel()
	f.findTile()
	f.line("JMP", steps)

	f.label("prefetch")
	f.prefetch(savedAhead)
	f.line("JMP", "fetched")
}
