package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var registers = []reg.VecPhysical{
	reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7,
	reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15,
}

// A value is the vector that one step of a program computes.
type value int

const none value = -1

// A program is straight-line vector code over any number of values. The large
// networks need more values than there are registers, and avo does not spill.
type program struct{ steps []step }

type step struct {
	in   []value
	emit func(in []reg.VecPhysical, out reg.VecPhysical)
}

func (p *program) do(emit func(in []reg.VecPhysical, out reg.VecPhysical), in ...value) value {
	p.steps = append(p.steps, step{in, emit})
	return value(len(p.steps) - 1)
}

// op appends an instruction whose operands are the inputs and then the result.
func (p *program) op(instruction func(...Op), in ...value) value {
	return p.do(func(in []reg.VecPhysical, out reg.VecPhysical) {
		var operands []Op
		for _, r := range in {
			operands = append(operands, r)
		}
		instruction(append(operands, out)...)
	}, in...)
}

// immediate puts a constant before an instruction's other operands.
func immediate(instruction func(...Op), c uint8) func(...Op) {
	return func(operands ...Op) { instruction(append([]Op{U8(c)}, operands...)...) }
}

// four adapts the instructions that avo declares with four fixed operands.
func four(instruction func(a, b, c, d Op)) func(...Op) {
	return func(o ...Op) { instruction(o[0], o[1], o[2], o[3]) }
}

// nextUse returns the first step from `from` on that reads v.
func (p *program) nextUse(v value, from int) int {
	for i := from; i < len(p.steps); i++ {
		for _, in := range p.steps[i].in {
			if in == v {
				return i
			}
		}
	}
	return math.MaxInt
}

// emit writes the instructions. When registers run out, the value whose next
// use is furthest away (Belady's rule) moves to one of the slots at spill.
func (p *program) emit(spill Mem, slots int) {
	held, saved := vacant(len(registers)), vacant(slots)
	// furthest returns the place whose value is needed last, and when.
	furthest := func(places []value, from int) (place, when int) {
		when = -1
		for i, v := range places {
			if use := p.nextUse(v, from); use > when {
				place, when = i, use
			}
		}
		return place, when
	}
	claim := func(v value, now, from int) int {
		r, when := furthest(held, from)
		if when != math.MaxInt && slices.Index(saved, held[r]) < 0 {
			slot, busy := furthest(saved, now)
			if busy != math.MaxInt {
				panic("out of spill slots")
			}
			saved[slot] = held[r]
			VMOVDQA(registers[r], spill.Offset(slot*vectorBytes))
		}
		held[r] = v
		return r
	}
	for i, s := range p.steps {
		var in []reg.VecPhysical
		for _, v := range s.in {
			r := slices.Index(held, v)
			if r < 0 {
				r = claim(v, i, i)
				VMOVDQA(spill.Offset(slices.Index(saved, v)*vectorBytes), registers[r])
			}
			in = append(in, registers[r])
		}
		s.emit(in, registers[claim(value(i), i, i+1)])
	}
}

func vacant(n int) []value { return slices.Repeat([]value{none}, n) }
