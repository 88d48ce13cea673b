// Package arm64 writes assembly for NEON as text. Go's assembler lacks many vector
// instructions, so those are encoded here. Vector registers go by their numbers.
package arm64

import (
	"bytes"
	"fmt"
	"strings"
)

// VectorBytes is the size of a register.
const VectorBytes = 16

// A File collects assembly.
type File struct{ bytes.Buffer }

// Op emits a line.
func (f *File) Op(format string, args ...any) { fmt.Fprintf(f, "\t"+format+"\n", args...) }

// Label places one.
func (f *File) Label(name string) { fmt.Fprintf(f, "\n%s:\n", name) }

// Branch jumps to label if "a condition b" holds.
func (f *File) Branch(a, condition, b, label string) {
	f.Op("CMP %s, %s", b, a)
	f.Op("B%s %s", condition, label)
}

// Constant returns n as an operand.
func Constant(n int) string { return fmt.Sprint("$", n) }

// Lanes divides a vector. Its value is the logarithm of a lane's bytes.
type Lanes uint32

// The lanes.
const (
	B16 Lanes = iota
	H8
	S4
	D2
)

// String returns the name that Go's assembler knows.
func (l Lanes) String() string { return [...]string{"B16", "H8", "S4", "D2"}[l] }

func (l Lanes) arrangement() string { return [...]string{"16b", "8h", "4s", "2d"}[l] }

// An Instruction works on three whole vectors. Where Go's assembler lacks it,
// it has its bits.
type Instruction struct {
	name  string
	bits  uint32
	float bool
}

// The instructions.
var (
	ADD, SUB, ADDP, CMEQ = Instruction{name: "add"}, Instruction{name: "sub"}, Instruction{name: "addp"}, Instruction{name: "cmeq"}
	ZIP1, ZIP2, UZP1     = Instruction{name: "zip1"}, Instruction{name: "zip2"}, Instruction{name: "uzp1"}
	TRN1, TRN2           = Instruction{name: "trn1"}, Instruction{name: "trn2"}

	// These take B16 only. BIT sets d to n where m is set, and BSL sets d to n
	// where d is set and to m elsewhere.
	AND, ORR, EOR = Instruction{name: "and"}, Instruction{name: "orr"}, Instruction{name: "eor"}
	BIT, BSL      = Instruction{name: "bit"}, Instruction{name: "bsl"}

	CMGT  = Instruction{"cmgt", 0x4e203400, false}
	CMGE  = Instruction{"cmge", 0x4e203c00, false}
	SMIN  = Instruction{"smin", 0x4e206c00, false}
	SMAX  = Instruction{"smax", 0x4e206400, false}
	USHL  = Instruction{"ushl", 0x6e204400, false} // to the right, if m is negative
	FCMGE = Instruction{"fcmge", 0x6e20e400, true}
	FMIN  = Instruction{"fmin", 0x4ea0f400, true}
	FMAX  = Instruction{"fmax", 0x4e20f400, true}
	FADD  = Instruction{"fadd", 0x4e20d400, true}
	FADDP = Instruction{"faddp", 0x6e20d400, true}
	FMLA  = Instruction{"fmla", 0x4e20cc00, true}

	// These are for ByLane.
	FMLALane = Instruction{"fmla", 0x4f801000, true}
	FMULLane = Instruction{"fmul", 0x4f809000, true}
)

// Do emits d = n op m, for the vector registers of those numbers.
func (f *File) Do(op Instruction, l Lanes, d, n, m int) {
	if op.bits == 0 {
		f.Op("V%s V%d.%v, V%d.%[3]v, V%[5]d.%[3]v", strings.ToUpper(op.name), m, l, n, d)
		return
	}
	f.encode(op, l, d, n, m, 0, l.arrangement())
}

// ByLane is Do with lane 0 or 1 of m in place of all its lanes.
func (f *File) ByLane(op Instruction, l Lanes, d, n, m, lane int) {
	position := map[Lanes]int{S4: 21, D2: 11}[l]
	f.encode(op, l, d, n, m, uint32(lane)<<position, fmt.Sprintf("%s[%d]", l.arrangement()[1:], lane))
}

// encode emits an instruction with more bits set, and as a comment what ARM calls it.
func (f *File) encode(op Instruction, l Lanes, d, n, m int, more uint32, ofM string) {
	size := uint32(l)
	if op.float {
		size -= uint32(S4)
	}
	f.Op("WORD $%#08x // %s v%d.%s, v%d.%[4]s, v%[6]d.%s", op.bits|size<<22|uint32(m<<16|n<<5|d)|more, op.name, d, l.arrangement(), n, m, ofM)
}

// Move sets d to n.
func (f *File) Move(d, n int) { f.Op("VMOV V%d.B16, V%d.B16", n, d) }

// Clear sets d to zero.
func (f *File) Clear(d int) { f.Op("VMOVI $0, V%d.B16", d) }

// Splat sets each lane of d to the low bits of a general register.
func (f *File) Splat(l Lanes, d int, from string) { f.Op("VDUP %s, V%d.%v", from, d, l) }

// Follow sets d to the vector that starts so many bytes into n, and goes on in m.
func (f *File) Follow(bytes, d, n, m int) {
	f.Op("VEXT $%d, V%d.B16, V%d.B16, V%d.B16", bytes, m, n, d)
}

// SwapPairs exchanges the 32-bit lanes within each half of n.
func (f *File) SwapPairs(d, n int) { f.Op("VREV64 V%d.S4, V%d.S4", n, d) }

// Load reads an even count of vectors into the registers from first on. offset
// is a multiple of a vector.
func (f *File) Load(first, count int, base string, offset int) {
	for i := 0; i < count; i += 2 {
		f.Op("FLDPQ %d(%s), (F%d, F%d)", offset+i*VectorBytes, base, first+i, first+i+1)
	}
}

// Store undoes Load.
func (f *File) Store(first, count int, base string, offset int) {
	for i := 0; i < count; i += 2 {
		f.Op("FSTPQ (F%d, F%d), %d(%s)", first+i, first+i+1, offset+i*VectorBytes, base)
	}
}
