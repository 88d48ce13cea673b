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
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/shipped"
)

// Name is that under which the product is tuned.
const Name = "distmatmul"

// Problem declares the product, and chooses its plans.
var Problem = dispatch.Problem[Input, Plan]{Name: Name, Declare: declare, Shipped: &shipped.Distmatmul}

func init() { call.Offer(Name, Algorithms) }

// Algorithms holds the algorithms' names.
var Algorithms = []string{cyclic.Cannon: "cannon", cyclic.BMR: "bmr", cyclic.SUMMA: "summa"}

// A Plan is a configuration, ready to run.
type Plan struct {
	algorithm cyclic.Algorithm
	// message is the most bytes in one, and depth the most values of k in a piece.
	message, depth int
}

func declare(p *Plan) dispatch.Declaration[Input] {
	count := func(name string, of func(*Input) int) dispatch.Attribute[Input] {
		return dispatch.Attribute[Input]{Name: name, Kind: dispatch.Count, Of: func(in *Input, _ int) float64 { return float64(of(in)) }}
	}
	return dispatch.Declaration[Input]{
		Attributes: []dispatch.Attribute[Input]{
			{Name: "transport", Kind: dispatch.Enum, Values: dist.KindNames, Of: func(in *Input, _ int) float64 { return float64(in.Kind) }},
			count("ranks", (*Input).Size),
			count("processors", func(in *Input) int { return in.workers }), // of a rank
			count("m", func(in *Input) int { return in.M }),
			count("n", func(in *Input) int { return in.N }),
			count("k", func(in *Input) int { return in.K }),
			{Name: "work", Kind: dispatch.Count, Of: workOfRank},
			{Name: "type", Kind: dispatch.Enum, Values: gemm.TypeNames, Of: func(in *Input, _ int) float64 { return float64(in.Type) }},
			count("p", func(in *Input) int { return in.P }),
			count("q", func(in *Input) int { return in.Q }),
			count("block", func(in *Input) int { return min(in.Block, max(in.M, in.N, in.K, 1)) }),
		},
		Algorithms: Algorithms,
		Parameters: []dispatch.Parameter{
			dist.Message(&p.message),
			{Name: "depth", Default: 256, Least: 32, Most: 1024, Log: true, Set: dispatch.Into(&p.depth)},
		},
		Finish:   dispatch.Into(&p.algorithm),
		Fallback: []dispatch.Configuration{dispatch.Use("summa")},
	}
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

func workOfRank(in *Input, _ int) float64 {
	return math.Ceil(float64(in.M) * float64(in.N) * float64(in.K) / float64(in.Size()))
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
