package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/straight"
)

type value = straight.Value

// A program is straight-line vector code. The large networks need more values than
// there are registers, and avo does not spill.
type program struct {
	straight.Program
	size  int           // the bytes in a vector
	known map[Mem]value // the constants that have been loaded
}

func newProgram(size int) program { return program{size: size, known: map[Mem]value{}} }

// register returns the vector register with that number.
func (p *program) register(i int) Op {
	return reg.LookupPhysical(reg.KindVector, reg.Index(i), map[int]reg.Spec{ymmBytes: reg.S256, zmmBytes: reg.S512}[p.size])
}

func (p *program) do(emit func(in []Op, out Op), in ...value) value {
	return p.Step(func(out int, numbers []int) {
		var in []Op
		for _, i := range numbers {
			in = append(in, p.register(i))
		}
		emit(in, p.register(out))
	}, in...)
}

// op appends an instruction whose operands are the inputs and then the result.
func (p *program) op(instruction func(...Op), in ...value) value {
	return p.do(func(in []Op, out Op) { instruction(append(in, out)...) }, in...)
}

// update is op for an instruction whose last operand is the input old as well as the result.
func (p *program) update(instruction func(...Op), old value, in ...value) value {
	return p.Overwrites(p.do(func(in []Op, out Op) { instruction(append(in[1:], out)...) }, append([]value{old}, in...)...))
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

// emit writes the instructions, for the first so many registers, and so many slots at spill.
func (p *program) emit(registers int, spill Mem, slots int) {
	p.Emit(straight.Machine{
		Registers: registers, Slots: slots,
		Move:    func(to, from int) { move(p.register(from), p.register(to)) },
		Save:    func(r, slot int) { move(p.register(r), spill.Offset(slot*p.size)) },
		Restore: func(r, slot int) { move(spill.Offset(slot*p.size), p.register(r)) },
	})
}
