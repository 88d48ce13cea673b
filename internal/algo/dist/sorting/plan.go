// Package sorting sorts numbers that are spread over ranks.
//
// Whatever the algorithm and the shares, every rank ends with an even part of the
// sorted whole. Equal keys are told apart by their place, so they never pile up.
package sorting

import (
	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/registry"
)

// Problem is the name under which the sort is tuned.
const Problem = "distsort"

// The algorithms, as indices into [Algorithms].
const (
	bySample = iota
	byRadix
	byColumn
)

// Algorithms holds the algorithms' names.
var Algorithms = []string{bySample: "sample", byRadix: "radix", byColumn: "column"}

func (j *job[K]) run() {
	[...]func(*job[K]){bySample: sampleSort[K], byRadix: radixSort[K], byColumn: columnSort[K]}[j.algorithm](j)
}

// digitBits is the parameter for the width of radix sort's digit, beyond the bits
// that it takes to tell the ranks apart.
var digitBits = dist.Knob{Name: "bits", Default: 8, Least: 3, Most: 12, Of: "radix"}

// Knobs lists the parameters other than the algorithm.
var Knobs = []dist.Knob{dist.Message, digitBits}

// A Plan is a configuration, ready to run.
type Plan struct{ algorithm, message, bits int }

// Slot connects the dispatcher to its predictor.
var Slot = registry.Slot[Plan]{
	Problem:    Problem,
	Attributes: attributes,
	Algorithms: Algorithms,
	Parse: func(algorithm int, s *registry.Settings) Plan {
		p := Plan{algorithm: algorithm, message: dist.Message.Parse(s)}
		if algorithm == byRadix {
			p.bits = digitBits.Parse(s)
		}
		return p
	},
	Fallback: []string{"algorithm=sample", "algorithm=radix"},
}

// Resolve reports whether the plan applies to so many elements of a size in bytes
// on so many ranks, and returns a plan that is the same for all that would do the
// same there.
func (p Plan) Resolve(total, size, ranks int) (Plan, bool) {
	p.message = min(p.message, (total/ranks+1)*size)
	if size < kernel.Size[int32]() {
		return Plan{algorithm: byRadix}, p.algorithm == byRadix
	}
	return p, p.algorithm != byColumn || total/ranks >= 2*columnOverlap(ranks)
}
