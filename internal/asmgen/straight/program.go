// Package straight makes straight-line code: sorting networks over any kind of value,
// and vector programs that have more values than there are registers.
package straight

import (
	"math"
	"slices"
)

// A Value is the vector that one step of a program computes.
type Value int

// None is no value.
const None Value = -1

// A Program is a list of steps. The zero Program has none.
type Program struct {
	steps []step
	uses  [][]int // for each value, the steps that read it
}

type step struct {
	in   []Value
	emit func(out int, in []int)
	// overwrites says that out must hold the first input beforehand.
	overwrites bool
}

// Step appends a step. emit gets the registers of its result and of its inputs.
func (p *Program) Step(emit func(out int, in []int), in ...Value) Value {
	for _, v := range in {
		p.uses[v] = append(p.uses[v], len(p.steps))
	}
	p.steps, p.uses = append(p.steps, step{in: in, emit: emit}), append(p.uses, nil)
	return Value(len(p.steps) - 1)
}

// Overwrites says that the step of v finds its first input in the register of its
// result. It returns v.
func (p *Program) Overwrites(v Value) Value {
	p.steps[v].overwrites = true
	return v
}

// nextUse returns the first step from `from` on that reads v, or never.
func (p *Program) nextUse(v Value, from int) int {
	if v != None {
		if i, _ := slices.BinarySearch(p.uses[v], from); i < len(p.uses[v]) {
			return p.uses[v][i]
		}
	}
	return never
}

const never = math.MaxInt

// A Machine has registers, slots on the stack, and the instructions that copy among them.
type Machine struct {
	Registers, Slots int
	Move             func(to, from int)
	Save, Restore    func(register, slot int)
}

// Emit writes the instructions. When the registers run out, the value whose next use
// is furthest away (Belady's rule) moves to a slot.
func (p *Program) Emit(m Machine) {
	held, saved := slices.Repeat([]Value{None}, m.Registers), slices.Repeat([]Value{None}, m.Slots)
	// free returns, at step now, the register whose value is needed last from step `from` on.
	free := func(now, from int) int {
		v := slices.MaxFunc(held, func(v, w Value) int { return p.nextUse(v, from) - p.nextUse(w, from) })
		r := slices.Index(held, v)
		if p.nextUse(v, from) < never && !slices.Contains(saved, v) {
			slot := slices.IndexFunc(saved, func(old Value) bool { return p.nextUse(old, now) == never })
			if slot < 0 {
				panic("too few slots for the values that leave the registers")
			}
			saved[slot] = v
			m.Save(r, slot)
		}
		return r
	}
	for i, s := range p.steps {
		var in []int
		for _, v := range s.in {
			if !slices.Contains(held, v) {
				r := free(i, i)
				m.Restore(r, slices.Index(saved, v))
				held[r] = v
			}
			in = append(in, slices.Index(held, v))
		}
		var out int
		switch {
		case !s.overwrites:
			out = free(i, i+1)
		case p.nextUse(s.in[0], i+1) == never:
			out = in[0]
		default:
			out = free(i, i)
			m.Move(out, in[0])
		}
		held[out] = Value(i)
		s.emit(out, in)
	}
}
