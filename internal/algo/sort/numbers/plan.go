package numbers

import (
	"math/bits"
	"slices"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/shipped"
	"github.com/attune/attune/internal/shipped/avx512"
)

// Name is that under which the sort of numbers is tuned.
const Name = "sort"

// Algorithms holds the algorithms' names.
var Algorithms = algo.Names

// Problem declares the sort, and chooses its plans.
var Problem = dispatch.Problem[Call, algo.Plan]{
	Name: Name, Declare: declare, Shipped: &shipped.Sort,
	ShippedFor: dispatch.BySet{machine.AVX512: &avx512.Sort},
}

func init() { call.Offer(Name, Algorithms) }

// The default and the least value of the parameter "grain": the fewest keys that
// are worth a worker.
const (
	DefaultGrain = 4 << 10
	leastGrain   = 1 << 10
)

// The values of the parameters "workers", "kernels" and "passes".
const (
	kernelsParameter = "kernels"

	many, one     = 0, 1
	plain, vector = 0, 1
	lsd, msd      = 0, 1
)

// quickNetworks says that the preferred kernels compare keys in less time than a pass
// of radix sort takes, or a few insertions.
var quickNetworks = machine.Preferred(machine.KernelSet.Runs) == machine.AVX512

func declare(p *algo.Plan) dispatch.Declaration[Call] {
	kernels, passes, compared, crowding, parts, mended := plain, lsd, 0, 128, 128, probe.LeastSampled
	if kernel.Vector() {
		kernels, parts = vector, 10<<10
	}
	if kernel.Vector() && !machine.NEON.Runs() { // by estimate, NEON's networks do not pay in radix sort
		passes, compared, crowding, parts = msd, 32, 14, 3<<10
	}
	if quickNetworks {
		compared, mended, parts = 64, tinyKeys, 10<<10
	}
	// These can end in radix sort, and the others use its defaults.
	distributing := dispatch.For("quick", "radix", "inplace")
	sample := dispatch.For("sample")
	// These hand on to each other.
	ordered := dispatch.For("extract", "runs", "local", "insertion")
	parameters := []dispatch.Parameter{
		{Name: "workers", Values: []string{many: "many", one: "one"}, Primary: true},
		{Name: "grain", Default: DefaultGrain, Least: leastGrain, Most: 1 << 20, Log: true, When: dispatch.When("workers", "many"), Set: dispatch.Into(&p.Grain)},
		// The kernels with which a configuration was found to be fast. One for vector
		// kernels does not apply without any, where others win, unless its algorithm is
		// a special one. Only the name of a set that runs here keeps the preferred one from running.
		{
			Name: kernelsParameter, Default: kernels, Primary: true,
			Values: []string{plain: "plain", vector: "vector", machine.AVX2.String(), machine.AVX512.String()},
			Set: func(i int) {
				p.Vector, p.Kernels = i != plain, [...]kernel.Set{0, 0, kernel.SetOf(machine.AVX2), kernel.SetOf(machine.AVX512)}[i]
			},
		},
		// The digit at which radix sort's in-cache passes begin. Beginning at the
		// most significant leaves the rest to the sorting networks.
		{Name: "passes", Values: []string{lsd: "lsd", msd: "msd"}, Default: passes, When: distributing, Shared: true, Set: dispatch.Is(lsd, &p.LeastFirst)},
		{Name: "bits", Default: 10, Least: 4, Most: algo.MaxBits, Log: true, When: distributing, Shared: true, Set: dispatch.Into(&p.Bits)},
		{Name: "compared", Default: compared, Least: 0, Most: 64, When: distributing, Shared: true, Set: dispatch.Into(&p.Compared)},
		{Name: "crowding", Default: crowding, Least: 6, Most: 1024, Log: true, When: distributing, Shared: true, Set: dispatch.Into(&p.Crowding)},
		{Name: "mended", Default: mended, Least: tinyKeys, Most: probe.LeastSampled, Log: true, When: dispatch.For("quick"), Shared: true, Set: dispatch.Into(&p.Mended)},
		{Name: "oversampling", Default: 32, Least: 2, Most: 256, Log: true, When: sample, Shared: true, Set: dispatch.Into(&p.Oversampling)},
		{Name: "buckets", Default: 32, Least: 1, Most: 256, Log: true, When: sample, Shared: true, Set: dispatch.Into(&p.Buckets)},
		{Name: "columns", Default: 2, Least: 1, Most: 64, Log: true, When: dispatch.For("column"), Shared: true, Set: dispatch.Into(&p.Columns)},
		{Name: "ways", Default: 4, Least: 2, Most: algo.MaxWays, Log: true, When: dispatch.For("merge"), Shared: true, Set: dispatch.Into(&p.Ways)},
		{Name: "block", Default: 1024, Least: 256, Most: 4096, Log: true, When: dispatch.For("inplace"), Shared: true, Set: dispatch.Into(&p.Block)},
		{Name: "counters", Default: 150, Least: 12, Most: 200, Log: true, When: dispatch.For("counting"), Shared: true, Set: dispatch.Into(&p.Counters)},
		{Name: "most_strays", Default: 40, Least: 20, Most: 100, Log: true, When: ordered, Set: dispatch.Into(&p.MostStrays)},
		{Name: "least_run", Default: 192, Least: 32, Most: 2048, Log: true, When: ordered, Set: dispatch.Into(&p.LeastRun)},
		{Name: "local_block", Default: 256, Least: 32, Most: 1024, Log: true, When: dispatch.For("local", "insertion"), Shared: true, Set: dispatch.Into(&p.LocalBlock)},
		{Name: "moves", Default: 1, Least: 1, Most: 16, Log: true, When: dispatch.For("insertion"), Shared: true, Set: dispatch.Into(&p.Moves)},
	}
	// One selector is for the parts of the sorts that compare, and for what any other
	// hands on. One for the buckets of those that go by top bits takes its place there.
	parameters = append(parameters, selector("part", &p.Selector, parts, true, "quick", "sample", "column", "merge")...)
	parameters = append(parameters, selector("bucket", &p.Selector, 8*kernel.NetworkSize[int64](), false, "radix", "inplace")...)
	return dispatch.Declaration[Call]{
		Attributes: attributes(),
		Algorithms: Algorithms,
		Parameters: parameters,
		Finish: func(algorithm int) {
			p.Algorithm, p.Block = algo.ID(algorithm), 1<<(bits.Len(uint(p.Block))-1)
		},
		Fallback: []dispatch.Configuration{
			dispatch.Use("quick").With(kernelsParameter, vector),
			dispatch.Use("radix").With(kernelsParameter, plain),
			dispatch.Use("inplace").With(kernelsParameter, plain),
			dispatch.Use("quick").With(kernelsParameter, plain),
			dispatch.Use("quick").With(kernelsParameter, plain).With("workers", one),
		},
	}
}

// selector returns the parameters that choose the algorithm of recursive calls up
// to a size, by default quicksort, and above it, by default radix sort.
func selector(name string, s *algo.Selector, upTo int, shared bool, of ...string) []dispatch.Parameter {
	var names []string
	for _, id := range algo.Recursive {
		names = append(names, Algorithms[id])
	}
	when := dispatch.For(of...)
	return []dispatch.Parameter{
		{Name: name + "1", Values: names, Default: slices.Index(algo.Recursive, algo.Quick), When: when, Shared: shared, Set: func(i int) { s.Small = algo.Recursive[i] }},
		{Name: name + "1_upto", Default: upTo, Least: 8, Most: 1 << 16, Log: true, When: when, Shared: shared, Set: dispatch.Into(&s.UpTo)},
		{Name: name + "2", Values: names, Default: slices.Index(algo.Recursive, algo.Radix), When: when, Shared: shared, Set: func(i int) { s.Large = algo.Recursive[i] }},
	}
}
