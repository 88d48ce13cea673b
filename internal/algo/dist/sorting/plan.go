// Package sorting sorts numbers that are spread over ranks.
//
// Whatever the algorithm and the shares, every rank ends with an even part of the
// sorted whole. Equal keys are told apart by their place, so they never pile up.
package sorting

import (
	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/shipped"
)

// Name is that under which the sort is tuned.
const Name = "distsort"

// Problem declares the sort, and chooses its plans.
var Problem = dispatch.Problem[Input, Plan]{Name: Name, Declare: declare, Shipped: &shipped.Distsort}

func init() { call.Offer(Name, Algorithms) }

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

// A Plan is a configuration, ready to run.
type Plan struct{ algorithm, message, bits int }

// DefaultBits is the default width of radix sort's digit, beyond the bits that it
// takes to tell the ranks apart.
const DefaultBits = 8

func declare(p *Plan) dispatch.Declaration[Input] {
	return dispatch.Declaration[Input]{
		Attributes: attributes(),
		Algorithms: Algorithms,
		Parameters: []dispatch.Parameter{
			dist.Message(&p.message),
			{Name: "bits", Default: DefaultBits, Least: 3, Most: 12, Log: true, When: dispatch.For("radix"), Set: dispatch.Into(&p.bits)},
		},
		Finish:   dispatch.Into(&p.algorithm),
		Fallback: []dispatch.Configuration{dispatch.Use("sample"), dispatch.Use("radix")},
	}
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
