package main

import (
	"math"
	"slices"
)

// A value is the vector that one step of a program computes.
type value int

const none value = -1

// A program is straight-line vector code over any number of values. The large
// networks need more values than there are registers.
type program struct {
	width
	steps []step
}

type step struct {
	in      []value
	inPlace bool // the instruction overwrites its first input
	emit    func(out int, in []int)
}

func (p *program) append(emit func(out int, in []int), in ...value) value {
	p.steps = append(p.steps, step{in: in, emit: emit})
	return value(len(p.steps) - 1)
}

// binary appends a op b.
func (p *program) binary(op instruction, l lanes, a, b value) value {
	return p.append(func(out int, in []int) { p.do(op, l, out, in[0], in[1]) }, a, b)
}

// both appends two instructions on the same operands.
func (p *program) both(first, second instruction, l lanes, a, b value) (value, value) {
	return p.binary(first, l, a, b), p.binary(second, l, a, b)
}

// choose appends bit or bsl, with d as the register that it also reads.
func (p *program) choose(op instruction, d, n, m value) value {
	v := p.append(func(out int, in []int) { p.do(op, b16, out, in[1], in[2]) }, d, n, m)
	p.steps[v].inPlace = true
	return v
}

func (p *program) read(base string, offset int) value {
	return p.append(func(out int, _ []int) { p.op("FMOVQ %d(%s), F%d", offset, base, out) })
}

func (p *program) write(v value, base string, offset int) {
	p.append(func(_ int, in []int) { p.op("FMOVQ F%d, %d(%s)", in[0], offset, base) }, v)
}

// An allocation says where a program's values are.
type allocation struct {
	*program
	uses        map[value][]int // the steps that read each value, in order
	held, saved []value         // in registers, and among the locals
}

// emit writes the instructions. When registers run out, the value whose next use
// is furthest away (Belady's rule) moves to one of so many vectors among the locals.
func (p *program) emit(slots int) {
	const registers = 32
	a := allocation{p, map[value][]int{}, slices.Repeat([]value{none}, registers), slices.Repeat([]value{none}, slots)}
	for i, s := range p.steps {
		for _, v := range s.in {
			a.uses[v] = append(a.uses[v], i)
		}
	}
	for i, s := range p.steps {
		var in []int
		for _, v := range s.in {
			in = append(in, a.fetch(v, i))
		}
		var out int
		switch {
		case !s.inPlace:
			out = a.free(i, i+1)
		case a.nextUse(s.in[0], i+1) == math.MaxInt:
			out = in[0]
		default:
			out = a.free(i, i)
			p.move(out, in[0])
		}
		a.held[out] = value(i)
		s.emit(out, in)
	}
}

// nextUse returns the first step from `from` on that reads v.
func (a allocation) nextUse(v value, from int) int {
	i, _ := slices.BinarySearch(a.uses[v], from)
	if i == len(a.uses[v]) {
		return math.MaxInt
	}
	return a.uses[v][i]
}

// fetch returns the register of a value that step now reads.
func (a allocation) fetch(v value, now int) int {
	r := slices.Index(a.held, v)
	if r < 0 {
		r = a.free(now, now)
		a.op("FMOVQ %d(RSP), F%d", firstLocal+slices.Index(a.saved, v)*vectorBytes, r)
		a.held[r] = v
	}
	return r
}

// free returns the register whose value is needed last, from step `from` on. It
// saves that value if it is needed at all.
func (a allocation) free(now, from int) int {
	v := slices.MaxFunc(a.held, func(v, w value) int { return a.nextUse(v, from) - a.nextUse(w, from) })
	r := slices.Index(a.held, v)
	if a.nextUse(v, from) < math.MaxInt && !slices.Contains(a.saved, v) {
		slot := slices.IndexFunc(a.saved, func(old value) bool { return a.nextUse(old, now) == math.MaxInt })
		if slot < 0 {
			panic("too few locals for the values that leave the registers")
		}
		a.saved[slot] = v
		a.op("FMOVQ F%d, %d(RSP)", r, firstLocal+slot*vectorBytes)
	}
	return r
}
