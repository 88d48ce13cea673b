package main

import "strings"

// lanes divides a vector. Its value is the logarithm of a lane's bytes.
type lanes uint32

const (
	b16 lanes = iota
	h8
	s4
	d2
)

// String returns the name that Go's assembler knows.
func (l lanes) String() string { return [...]string{"B16", "H8", "S4", "D2"}[l] }

// An instruction works on three whole vectors. Where Go's assembler lacks it,
// it has its bits.
type instruction struct {
	name  string
	bits  uint32
	float bool
}

var (
	add, sub, addp, cmeq = instruction{name: "add"}, instruction{name: "sub"}, instruction{name: "addp"}, instruction{name: "cmeq"}
	zip1, zip2, uzp1     = instruction{name: "zip1"}, instruction{name: "zip2"}, instruction{name: "uzp1"}
	trn1, trn2           = instruction{name: "trn1"}, instruction{name: "trn2"}

	// These take b16 only. bit sets d to n where m is set, and bsl sets d to n
	// where d is set and to m elsewhere.
	and, orr, eor = instruction{name: "and"}, instruction{name: "orr"}, instruction{name: "eor"}
	bit, bsl      = instruction{name: "bit"}, instruction{name: "bsl"}

	cmgt  = instruction{"cmgt", 0x4e203400, false}
	cmge  = instruction{"cmge", 0x4e203c00, false}
	smin  = instruction{"smin", 0x4e206c00, false}
	smax  = instruction{"smax", 0x4e206400, false}
	ushl  = instruction{"ushl", 0x6e204400, false} // to the right, if m is negative
	fcmge = instruction{"fcmge", 0x6e20e400, true}
	fmin  = instruction{"fmin", 0x4ea0f400, true}
	fmax  = instruction{"fmax", 0x4e20f400, true}
)

// do emits d = n op m, for the vector registers of those numbers.
func (f *file) do(op instruction, l lanes, d, n, m int) {
	if op.bits == 0 {
		f.op("V%s V%d.%v, V%d.%[3]v, V%[5]d.%[3]v", strings.ToUpper(op.name), m, l, n, d)
		return
	}
	size := uint32(l)
	if op.float {
		size -= uint32(s4)
	}
	f.op("WORD $%#08x // %s v%d.%s, v%d.%[4]s, v%[6]d.%[4]s",
		op.bits|size<<22|uint32(m<<16|n<<5|d), op.name, d, [...]string{"16b", "8h", "4s", "2d"}[l], n, m)
}

// fold combines count vectors from first on, a power of two, into the first.
func (f *file) fold(op instruction, l lanes, first, count int) {
	for gap := 1; gap < count; gap *= 2 {
		for v := first; v < first+count; v += 2 * gap {
			f.do(op, l, v, v, v+gap)
		}
	}
}

func (f *file) move(d, n int) { f.op("VMOV V%d.B16, V%d.B16", n, d) }
func (f *file) clear(d int)   { f.op("VMOVI $0, V%d.B16", d) }

// splat sets each lane of d to the low bits of a general register.
func (f *file) splat(l lanes, d int, from string) { f.op("VDUP %s, V%d.%v", from, d, l) }

// follow sets d to the vector that starts so many bytes into n, and goes on in m.
func (f *file) follow(bytes, d, n, m int) {
	f.op("VEXT $%d, V%d.B16, V%d.B16, V%d.B16", bytes, m, n, d)
}

// swapPairs exchanges the 32-bit lanes within each half of n.
func (f *file) swapPairs(d, n int) { f.op("VREV64 V%d.S4, V%d.S4", n, d) }

// reverse sets d to the keys of n in the opposite order.
func (w width) reverse(d, n int) {
	w.follow(8, d, n, n)
	if w.lanes == s4 {
		w.swapPairs(d, d)
	}
}

// sumWords sets a general register to the sum of v's signed 32-bit lanes, and overwrites v.
func (f *file) sumWords(to string, v int) {
	f.op("VADDV V%d.S4, V%[1]d", v)
	f.op("FMOVS F%d, %s", v, to)
	f.op("SXTW %s, %[1]s", to)
}

// halves moves the halves of v to R20 and R21.
func (f *file) halves(v int) {
	f.op("FMOVD F%d, R20", v)
	f.op("VMOV V%d.D[1], R21", v)
}

// load reads an even count of vectors into the registers from first on. offset
// is a multiple of a vector.
func (f *file) load(first, count int, base string, offset int) {
	for i := 0; i < count; i += 2 {
		f.op("FLDPQ %d(%s), (F%d, F%d)", offset+i*vectorBytes, base, first+i, first+i+1)
	}
}

// store undoes load.
func (f *file) store(first, count int, base string, offset int) {
	for i := 0; i < count; i += 2 {
		f.op("FSTPQ (F%d, F%d), %d(%s)", first+i, first+i+1, offset+i*vectorBytes, base)
	}
}

// loadKey reads one key into a general register, extending its sign.
func (w width) loadKey(to, base string, offset int) {
	w.op("%s %d(%s), %s", w.scalarMove(), offset, base, to)
}

func (w width) scalarMove() string {
	if w.lanes == s4 {
		return "MOVW"
	}
	return "MOVD"
}
