package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A value is the vector that one step of a program computes.
type value int

const none value = -1

// A program is straight-line vector code over any number of values. The large
// networks need more values than there are registers, and avo does not spill.
type program struct {
	size  int // the bytes in a vector
	steps []step
	uses  map[value][]int // the steps that read each value
	known map[Mem]value   // the constants that have been loaded
}

type step struct {
	in   []value
	emit func(in []Op, out Op)
	// overwrites says that out must hold the first input beforehand.
	overwrites bool
}

func newProgram(size int) program {
	return program{size: size, uses: map[value][]int{}, known: map[Mem]value{}}
}

// register returns the vector register with that number.
func (p *program) register(i int) Op {
	return reg.LookupPhysical(reg.KindVector, reg.Index(i), map[int]reg.Spec{ymmBytes: reg.S256, zmmBytes: reg.S512}[p.size])
}

func (p *program) do(emit func(in []Op, out Op), in ...value) value {
	for _, v := range in {
		p.uses[v] = append(p.uses[v], len(p.steps))
	}
	p.steps = append(p.steps, step{in: in, emit: emit})
	return value(len(p.steps) - 1)
}

// op appends an instruction whose operands are the inputs and then the result.
func (p *program) op(instruction func(...Op), in ...value) value {
	return p.do(func(in []Op, out Op) { instruction(append(in, out)...) }, in...)
}

// update is op for an instruction whose last operand is the input old as well as the result.
func (p *program) update(instruction func(...Op), old value, in ...value) value {
	v := p.do(func(in []Op, out Op) { instruction(append(in[1:], out)...) }, append([]value{old}, in...)...)
	p.steps[v].overwrites = true
	return v
}

func (p *program) load(from Mem) value { return p.do(func(_ []Op, out Op) { move(from, out) }) }

func (p *program) store(v value, to Mem) { p.do(func(in []Op, _ Op) { move(in[0], to) }, v) }

// constant is load, but only once.
func (p *program) constant(from Mem) value {
	if _, known := p.known[from]; !known {
		p.known[from] = p.load(from)
	}
	return p.known[from]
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
	i, _ := slices.BinarySearch(p.uses[v], from)
	if i == len(p.uses[v]) {
		return math.MaxInt
	}
	return p.uses[v][i]
}

// emit writes the instructions, for the first so many registers. When those run
// out, the value whose next use is furthest away (Belady's rule) moves to one of the
// slots at spill.
func (p *program) emit(registers int, spill Mem, slots int) {
	held, saved := vacant(registers), vacant(slots)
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
			move(p.register(r), spill.Offset(slot*p.size))
		}
		held[r] = v
		return r
	}
	for i, s := range p.steps {
		var in []Op
		for _, v := range s.in {
			r := slices.Index(held, v)
			if r < 0 {
				r = claim(v, i, i)
				move(spill.Offset(slices.Index(saved, v)*p.size), p.register(r))
			}
			in = append(in, p.register(r))
		}
		var out int
		switch {
		case !s.overwrites:
			out = claim(value(i), i, i+1)
		case p.nextUse(s.in[0], i+1) == math.MaxInt:
			out = slices.Index(held, s.in[0])
			held[out] = value(i)
		default:
			out = claim(value(i), i, i)
			move(in[0], p.register(out))
		}
		s.emit(in, p.register(out))
	}
}

func vacant(n int) []value { return slices.Repeat([]value{none}, n) }
