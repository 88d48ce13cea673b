// Package product multiplies matrices that are dealt out to ranks in blocks.
//
// Package cyclic moves the pieces, as it does for a product within one process.
// Here a piece is a plain matrix of a tuned depth, whatever the size of the blocks,
// and the tuned product of package gemm multiplies it.
package product

import (
	"math"

	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/cyclic"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/registry"
)

// Problem is the name under which the product is tuned.
const Problem = "distmatmul"

// Algorithms holds the algorithms' names.
var Algorithms = []string{cyclic.Cannon: "cannon", cyclic.BMR: "bmr", cyclic.SUMMA: "summa"}

// pieceDepth is the parameter for the most values of k in a piece.
var pieceDepth = dist.Knob{Name: "depth", Default: 256, Least: 32, Most: 1024}

// Knobs lists the parameters other than the algorithm.
var Knobs = []dist.Knob{dist.Message, pieceDepth}

// A Plan is a configuration, ready to run.
type Plan struct {
	algorithm      cyclic.Algorithm
	message, depth int
}

// The attributes, as indices into Slot.Attributes. All are free.
const (
	attrTransport = iota
	attrRanks
	attrProcessors
	attrM
	attrN
	attrK
	attrWork
	attrType
	attrP
	attrQ
	attrBlock
)

// Slot connects the dispatcher to its predictor.
var Slot = registry.Slot[Plan]{
	Problem: Problem,
	Attributes: []registry.Attribute{
		attrTransport:  {Name: "transport", Values: dist.KindNames},
		attrRanks:      {Name: "ranks"},
		attrProcessors: {Name: "processors"}, // of a rank
		attrM:          {Name: "m"},
		attrN:          {Name: "n"},
		attrK:          {Name: "k"},
		attrWork:       {Name: "work"}, // m·n·k for each rank
		attrType:       {Name: "type", Values: gemm.TypeNames},
		attrP:          {Name: "p"},
		attrQ:          {Name: "q"},
		attrBlock:      {Name: "block"},
	},
	Algorithms: Algorithms,
	Parse: func(algorithm int, s *registry.Settings) Plan {
		return Plan{cyclic.Algorithm(algorithm), dist.Message.Parse(s), pieceDepth.Parse(s)}
	},
	Fallback: []string{"algorithm=summa"},
}

// A Shape is a product as all ranks know it: C is M×N, and A is M×K.
type Shape struct {
	Layout
	Type    kernel.Type
	M, N, K int
}

// An Input is a product that all ranks have begun.
type Input struct {
	*dist.Call
	Shape
	workers int
}

// Sample does nothing: no attribute reads an element.
func (*Input) Sample() {}

// Applies reports that every plan is applicable.
func (*Input) Applies(*Plan) bool { return true }

// Attribute returns one of Slot.Attributes.
func (in *Input) Attribute(index int) float64 {
	if index == attrWork {
		return math.Ceil(float64(in.M) * float64(in.N) * float64(in.K) / float64(in.Size()))
	}
	return float64([...]int{
		attrTransport: int(in.Kind), attrRanks: in.Size(), attrProcessors: in.workers,
		attrM: in.M, attrN: in.N, attrK: in.K, attrType: int(in.Type),
		attrP: in.P, attrQ: in.Q, attrBlock: min(in.Block, max(in.M, in.N, in.K, 1)),
	}[index])
}

// Resolve returns what a plan amounts to on a product that is not empty: pieces of
// even depth that fit a rank's memory, in messages no longer than they are.
func (p Plan) Resolve(s *Shape) Plan {
	longest := s.class(0)
	rows, cols := s.owned(s.M, 0, s.P), s.owned(s.N, 0, s.Q) // rank 0 has the most
	// A pooled block is up to a quarter larger than asked for, and half of the
	// slack is for the local products.
	allowed := (s.allowance() - dist.Slack/2) / 5 * 4 >> s.Type.Shift()
	depth := min(p.depth, longest)
	for depth > 1 && s.room(s.Q, depth)*rows+s.room(s.P, depth)*cols > allowed {
		depth -= (depth + 7) / 8
	}
	p.depth = block.Even(longest, depth, 1)
	p.message = min(p.message, max(rows, cols)*p.depth<<s.Type.Shift())
	return p
}

// PieceDepth returns the most values of k in a piece.
func (p Plan) PieceDepth() int { return p.depth }

// allowance returns the bytes that any rank may borrow.
func (s *Shape) allowance() int {
	elements := float64(s.M)*float64(s.N) + (float64(s.M)+float64(s.N))*float64(s.K)
	return int(min(2*elements/float64(s.P*s.Q)*float64(s.Type.Size()), math.MaxInt/2)) + dist.Slack
}

// class returns how many values of k there are in one of the classes of package
// cyclic. The first has the most.
func (s *Shape) class(i int) int { return s.owned(s.K, i, cyclic.Steps(s.P, s.Q)) }

// pieces returns how many pieces of an operand a rank in a ring of the given size
// sends from its own memory at a time, and how many it receives: two rounds of each.
func (s *Shape) pieces(ring, depth int) (own, foreign int) {
	rounds := min(2, block.Count(s.class(0), depth))
	classes := min(cyclic.Steps(s.P, s.Q), (s.K-1)/s.Block+1)
	if ring > 1 {
		foreign = rounds * classes
	}
	return rounds * block.Count(classes, ring), foreign
}

// room returns the values of k in all those pieces.
func (s *Shape) room(ring, depth int) int {
	own, foreign := s.pieces(ring, depth)
	return (own + foreign) * depth
}
