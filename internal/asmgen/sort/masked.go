package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

// maskedSizes lists the bytes that the AVX-512 networks hold.
var maskedSizes = []int{64, 128, 256, 384, 512, 768, 1024, 1280, 1536, 2048}

const (
	// Networks of up to recodedBytes have all their keys in registers at once, and
	// the registers from recodingRegister on to spare.
	recodedBytes     = 1024
	recodingRegister = 28
)

// maskedNetworks emits one AVX-512 function that sorts any number of keys that some
// network holds. The lanes beyond them get the greatest key, and are not stored.
func maskedNetworks(w width) {
	function(w.name("masked"))
	spill := alignedLocal(spillSlots * vectorBytes)
	x, size, r := Mem{Base: amd64.Integer("x")}, amd64.Integer("size"), amd64.Integer("r")
	valid := w.validLanes(size)
	greatest := constant([]uint32{1<<32 - 1, 1<<31 - 1}).Offset(8 - w.bytes)
	filled := 0 // the bytes that are known to hold keys
	for i, held := range maskedSizes {
		larger, last := fmt.Sprint("above", held), i == len(maskedSizes)-1
		if !last {
			CMPQ(size, U32(held))
			JHI(LabelRef(larger))
		}
		n := network{newProgram(min(vectorBytes, held/2)), flavour{width: w, chained: w.bytes == 8 && held >= 1024}}
		rows := held / n.size
		// masks returns the operand that limits an instruction to the keys of a row, if it needs one.
		masks := func(row int) []Op {
			if (row+1)*n.size <= filled {
				return nil
			}
			return []Op{valid(row * n.size)}
		}
		load := func(row int) value {
			return n.do(func(_ []Op, out Op) {
				mask := masks(row)
				if mask != nil {
					w.broadcast(greatest, out)
				}
				w.move(around(x.Offset(row*n.size), mask, out)...)
			})
		}
		registers := 32
		if held <= recodedBytes {
			registers = recodingRegister
			keys := make([]value, rows)
			for row := range keys {
				keys[row] = load(row)
			}
			n.recode(r, keys, masks)
			load = func(row int) value { return keys[row] }
		}
		sorted := n.transpose(n.sort(rows, load))
		if held <= recodedBytes {
			n.decode(r, sorted)
		}
		for row, keys := range sorted {
			n.do(func(in []Op, _ Op) { w.move(around(in[0], masks(row), x.Offset(row*n.size))...) }, keys)
		}
		n.emit(registers, spill, spillSlots)
		amd64.Leave()
		if !last {
			Label(larger)
		}
		filled = held
	}
}

func around(first Op, between []Op, last Op) []Op {
	return append(append([]Op{first}, between...), last)
}

// recoding returns the registers for the steps of a Recoding, and one to work in.
func (n *network) recoding() (flipNegative, flip, add, t Op) {
	return n.register(recodingRegister), n.register(recodingRegister + 1), n.register(recodingRegister + 2), n.register(recodingRegister + 3)
}

// unlessNil has body change the rows where they are, if r is not nil.
func (n *network) unlessNil(r reg.Register, label string, rows []value, body func(rows []Op)) {
	label = fmt.Sprint(label, len(rows)*n.size)
	n.do(func(in []Op, _ Op) {
		TESTQ(r, r)
		JEQ(LabelRef(label))
		body(in)
		Label(label)
	}, rows...)
}

// recode applies the Recoding at r to the lanes that hold keys.
func (n *network) recode(r reg.Register, rows []value, masks func(row int) []Op) {
	flipNegative, flip, add, t := n.recoding()
	n.unlessNil(r, "recoded", rows, func(rows []Op) {
		for i, step := range []Op{flipNegative, flip, add} {
			n.broadcast(Mem{Base: r, Disp: (i + 1) * n.bytes}, step)
		}
		for i, v := range rows {
			onKeys := around(v, masks(i), v)
			n.shiftSigned(U8(8*n.bytes-1), v, t)
			n.ternary(U8(andThenXor), flip, flipNegative, t)
			n.xor(append([]Op{t}, onKeys...)...)
			n.add(append([]Op{add}, onKeys...)...)
		}
	})
}

// decode undoes recode.
func (n *network) decode(r reg.Register, rows []value) {
	flipNegative, flip, add, t := n.recoding()
	n.unlessNil(r, "decoded", rows, func(rows []Op) {
		for _, v := range rows {
			n.sub(add, v, v)
			n.xor(flip, v, v)
			n.shiftSigned(U8(8*n.bytes-1), v, t)
			n.ternary(U8(xorOfAnd), flipNegative, t, v)
		}
	})
}
