// Command small writes the assembly of internal/algo/gemm/tiled: for AVX2 and
// AVX-512, and both real types, the kernels that compute a whole small product.
//
// C is cut into panels of columns, and a panel into tiles that fill the registers.
// Each size of tile is a function without a frame. An entry looks the first one up
// in a table and jumps to it; a tile returns to Go if it was the last, and otherwise
// jumps to the code that looks up the next. Nothing is planned ahead.
package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/attune/attune/internal/asmgen/output"
)

//go:generate go run .

// The registers that pass from an entry to the tiles. Strides are in bytes.
const (
	aTop  = "SI" // the tile's first row of A, at the current k
	aLow  = "DI" // its fourth; free between tiles
	aRow  = "R8"
	aRow3 = "R9"
	bAt   = "BX" // the current row of the panel of B
	bRow  = "R10"
	cAt   = "DX"
	cRow  = "R11"
	steps = "CX"  // bytes left in a row of A; free between tiles
	sides = "R12" // m in the high half, below a bit that says to prefetch; the bytes of a row of A in the low
	last  = "R13" // the bytes in a row of the panel; once a mask is made of that, the eleventh row of A
	left  = "R14" // columns after this panel in the high half; its rows to do in the low
	panel = "AX"  // the panel's record in the table
)

// What does not fit in registers is kept in the first words of the entry's arguments.
const (
	savedC      = "c+0(FP)" // the panel of C
	savedA      = "a+8(FP)"
	savedB      = "b+16(FP)"     // the panel of B
	savedPanels = "p+24(FP)"     // the table of panels
	savedAhead  = "ahead+32(FP)" // exists only if sides is negative
)

// A set is an instruction set and an element type.
type set struct {
	name      string
	vector    int // bytes in a register
	registers int
	size      int // bytes in an element
}

// sets is in the order of the tables.
var sets = []set{
	{"avx2Float32", 32, 16, 4},
	{"avx2Float64", 32, 16, 8},
	{"avx512Float32", 64, 32, 4},
	{"avx512Float64", 64, 32, 8},
}

// A file collects assembly.
type file struct {
	bytes.Buffer
	pending []string
}

// op adds an instruction to the current line. Lines are long because each one
// costs a program two bytes of line table.
func (f *file) op(name string, operands ...string) {
	f.pending = append(f.pending, strings.TrimSpace(name+" "+strings.Join(operands, ", ")))
}

// end ends the current line.
func (f *file) end() {
	if len(f.pending) > 0 {
		fmt.Fprintf(f, "\t%s\n", strings.Join(f.pending, "; "))
	}
	f.pending = nil
}

// line writes an instruction on a line of its own, where go vet can check it.
func (f *file) line(name string, operands ...string) {
	f.end()
	f.op(name, operands...)
	f.end()
}

func (f *file) label(name string) {
	f.end()
	fmt.Fprintf(f, "%s:\n", name)
}

func (f *file) function(name string, argumentBytes int) {
	f.end()
	fmt.Fprintf(f, "\nTEXT %s(SB), NOSPLIT|NOFRAME, $0-%d\n", name, argumentBytes)
}

func imm(n int) string { return fmt.Sprintf("$%d", n) }

func mem(base string, offset any) string { return fmt.Sprintf("%v(%s)", offset, base) }

func indexed(base, index string, scale, offset int) string {
	return fmt.Sprintf("%d(%s)(%s*%d)", offset, base, index, scale)
}

func main() {
	f := new(file)
	f.WriteString("//go:build !purego\n\n#include \"textflag.h\"\n#include \"go_asm.h\"\n")
	f.entries()
	f.next()
	f.masks()
	f.exacts()
	for _, s := range sets {
		for _, w := range s.widths() {
			f.orders(w)
			for rows := 1; rows <= w.maxRows(); rows++ {
				tile{f, w, rows}.emit()
			}
		}
	}
	f.tables()
	output.Write("gemm/tiled/tiles_amd64.s", f.Bytes())
}
