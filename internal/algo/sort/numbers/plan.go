package numbers

import (
	"math/bits"
	"slices"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/shipped"
)

// Name is that under which the sort of numbers is tuned.
const Name = "sort"

// Algorithms holds the algorithms' names.
var Algorithms = algo.Names

// Problem declares the sort, and chooses its plans.
var Problem = dispatch.Problem[Call, algo.Plan]{Name: Name, Declare: declare, Shipped: &shipped.Sort}

func init() { call.Offer(Name, Algorithms) }

// The default and the least value of the parameter "grain": the fewest keys that
// are worth a worker.
const (
	DefaultGrain = 4 << 10
	leastGrain   = 1 << 10
)

// The values of the parameters "workers", "kernels" and "passes".
const (
	many, one     = 0, 1
	plain, vector = 0, 1
	lsd, msd      = 0, 1
)

func declare(p *algo.Plan) dispatch.Declaration[Call] {
	kernels, passes := plain, lsd
	if kernel.Vector() {
		kernels, passes = vector, msd
	}
	radix, sample := dispatch.For("radix"), dispatch.For("sample")
	parameters := []dispatch.Parameter{
		{Name: "workers", Values: []string{many: "many", one: "one"}, Primary: true},
		{Name: "grain", Default: DefaultGrain, Least: leastGrain, Most: 1 << 20, Log: true, When: dispatch.When("workers", "many"), Set: dispatch.Into(&p.Grain)},
		// The kernels with which a configuration was found to be fast. One for the
		// vector kernels does not apply without them, where others win.
		{Name: "kernels", Values: []string{plain: "plain", vector: "vector"}, Default: kernels, Set: dispatch.Is(vector, &p.Vector)},
		// The digit at which radix sort's in-cache passes begin. Beginning at the
		// most significant leaves the rest to the sorting networks.
		{Name: "passes", Values: []string{lsd: "lsd", msd: "msd"}, Default: passes, When: radix, Shared: true, Set: dispatch.Is(lsd, &p.LeastFirst)},
		{Name: "bits", Default: 10, Least: 4, Most: algo.MaxBits, Log: true, When: radix, Shared: true, Set: dispatch.Into(&p.Bits)},
		{Name: "oversampling", Default: 32, Least: 2, Most: 256, Log: true, When: sample, Shared: true, Set: dispatch.Into(&p.Oversampling)},
		{Name: "buckets", Default: 32, Least: 1, Most: 256, Log: true, When: sample, Shared: true, Set: dispatch.Into(&p.Buckets)},
		{Name: "columns", Default: 2, Least: 1, Most: 64, Log: true, When: dispatch.For("column"), Shared: true, Set: dispatch.Into(&p.Columns)},
		{Name: "ways", Default: 4, Least: 2, Most: algo.MaxWays, Log: true, When: dispatch.For("merge"), Shared: true, Set: dispatch.Into(&p.Ways)},
		{Name: "block", Default: 1024, Least: 256, Most: 4096, Log: true, When: dispatch.For("inplace"), Shared: true, Set: dispatch.Into(&p.Block)},
		{Name: "trust", Default: 100, Least: 50, Most: 200, Log: true, When: dispatch.For("hybrid"), Shared: true, Set: dispatch.Into(&p.Trust)},
	}
	// One selector is for the buckets of the sorts that go by top bits, and one for
	// the parts of those that compare.
	parameters = append(parameters, selector("bucket", &p.Selector, 8*kernel.NetworkSize[int64](), algo.Radix, "radix", "inplace")...)
	parameters = append(parameters, selector("part", &p.Selector, 1024, algo.Quick, "quick", "sample", "column", "merge")...)
	return dispatch.Declaration[Call]{
		Attributes: attributes(),
		Algorithms: Algorithms,
		Parameters: parameters,
		Finish: func(algorithm int) {
			p.Algorithm, p.Block = algo.ID(algorithm), 1<<(bits.Len(uint(p.Block))-1)
			if p.Algorithm == algo.Insertion {
				p.Grain = 0
			}
		},
		Fallback: []dispatch.Configuration{
			dispatch.Use("hybrid").With("kernels", vector),
			dispatch.Use("quick").With("kernels", vector),
			dispatch.Use("radix").With("kernels", plain),
			dispatch.Use("inplace").With("kernels", plain),
			dispatch.Use("quick").With("kernels", plain),
			dispatch.Use("quick").With("kernels", plain).With("workers", one),
		},
	}
}

// selector returns the parameters that choose the algorithm of recursive calls up
// to a size, by default quicksort, and above it.
func selector(name string, s *algo.Selector, upTo int, large algo.ID, of ...string) []dispatch.Parameter {
	var names []string
	for _, id := range algo.Recursive {
		names = append(names, Algorithms[id])
	}
	when := dispatch.For(of...)
	return []dispatch.Parameter{
		{Name: name + "1", Values: names, Default: slices.Index(algo.Recursive, algo.Quick), When: when, Set: func(i int) { s.Small = algo.Recursive[i] }},
		{Name: name + "1_upto", Default: upTo, Least: 8, Most: 1 << 16, Log: true, When: when, Set: dispatch.Into(&s.UpTo)},
		{Name: name + "2", Values: names, Default: slices.Index(algo.Recursive, large), When: when, Set: func(i int) { s.Large = algo.Recursive[i] }},
	}
}
