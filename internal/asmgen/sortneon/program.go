package main

import (
	"github.com/attune/attune/internal/asmgen/arm64"
	"github.com/attune/attune/internal/asmgen/straight"
)

type value = straight.Value

// A program is straight-line vector code for one width.
type program struct {
	width
	straight.Program
}

// binary appends a op b.
func (p *program) binary(op arm64.Instruction, l arm64.Lanes, a, b value) value {
	return p.Step(func(out int, in []int) { p.Do(op, l, out, in[0], in[1]) }, a, b)
}

// both appends two instructions on the same operands.
func (p *program) both(first, second arm64.Instruction, l arm64.Lanes, a, b value) (value, value) {
	return p.binary(first, l, a, b), p.binary(second, l, a, b)
}

// choose appends BIT or BSL, with d as the register that it also reads.
func (p *program) choose(op arm64.Instruction, d, n, m value) value {
	return p.Overwrites(p.Step(func(out int, in []int) { p.Do(op, arm64.B16, out, in[1], in[2]) }, d, n, m))
}

func (p *program) read(base string, offset int) value {
	return p.Step(func(out int, _ []int) { p.Op("FMOVQ %d(%s), F%d", offset, base, out) })
}

func (p *program) write(v value, base string, offset int) {
	p.Step(func(_ int, in []int) { p.Op("FMOVQ F%d, %d(%s)", in[0], offset, base) }, v)
}

// emit writes the instructions, with so many vectors among the locals.
func (p *program) emit(slots int) {
	p.Emit(straight.Machine{
		Registers: 32, Slots: slots, Move: p.Move,
		Save:    func(r, slot int) { p.Op("FMOVQ F%d, %d(RSP)", r, firstLocal+slot*arm64.VectorBytes) },
		Restore: func(r, slot int) { p.Op("FMOVQ %d(RSP), F%d", firstLocal+slot*arm64.VectorBytes, r) },
	})
}
