// Package pattern makes the inputs on which number sorts are trained and tested.
package pattern

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
)

// Number is any type that numbers sorts.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

// The distributions of values.
const (
	Full       = "full"       // any integer of the type; floats uniform below 2⁶³
	Uniform    = "uniform"    // from 0 to Spread·n
	Zipf       = "zipf"       // rank r of Spread·n, with a chance near 1/r
	Normal     = "normal"     // around 0, with the deviation Spread·n
	LogNormal  = "lognormal"  // around Spread·n, with a long tail
	Pareto     = "pareto"     // ranks up to Spread·n, with a chance that falls as r^-(1+Skew)
	LogUniform = "loguniform" // of any number of bits alike, up to the type's less the share Skew/2
	Repeated   = "repeated"   // Uniform, but the share Skew has one of Distinct values
	Few        = "few"        // Distinct values from the whole type
	Clusters   = "clusters"   // Distinct clumps far apart, each Spread·n wide
	Outliers   = "outliers"   // Uniform, but one in Distinct is Full
)

// The orders.
const (
	Random    = "random"
	Sorted    = "sorted"    // but for the share Disorder, swapped at random
	Reversed  = "reversed"  // likewise
	Runs      = "runs"      // Parts sorted runs
	Tail      = "tail"      // sorted, but for the last share Disorder
	Jitter    = "jitter"    // sorted, then shuffled within windows of Parts elements
	Patchwork = "patchwork" // Parts of unequal lengths: ascending, descending or, now and then, neither
	OrganPipe = "organpipe" // Parts runs that rise and fall in turn
	Head      = "head"      // sorted, but for the first share Disorder
)

// Distributions and Orders list the constants above.
var (
	Distributions = []string{Full, Uniform, Zipf, Normal, LogNormal, Pareto, LogUniform, Repeated, Few, Clusters, Outliers}
	Orders        = []string{Random, Sorted, Reversed, Runs, Tail, Jitter, Patchwork, OrganPipe, Head}
)

// A Pattern describes an input of any length n.
type Pattern struct {
	Distribution string
	Spread       float64
	Distinct     int
	Skew         float64 // from 0 to 1
	// Signed makes half of the floats of Full and Few negative.
	Signed bool
	// Whole rounds floats to whole numbers.
	Whole bool

	Order    string
	Disorder float64
	Parts    int
}

// Fill overwrites x with the pattern. Values too large for E wrap around.
func Fill[E Number](x []E, p Pattern, seed uint64) {
	r := source(seed)
	draw(x, p, &r)
	arrange(x, p, &r)
}

// source is SplitMix64, which is cheap enough to draw millions of keys a run.
type source uint64

func (s *source) Uint64() uint64 {
	*s += 0x9e3779b97f4a7c15
	return Mix(uint64(*s))
}

// Mix is a one-to-one hash.
func Mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (s *source) unit() float64 { return float64(int64(s.Uint64()>>11)) / (1 << 53) }

func (s *source) below(n int) int {
	i, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(i)
}

func draw[E Number](x []E, p Pattern, r *source) {
	float := E(1)/2 != 0
	full := func(word uint64) E {
		if float && !p.Signed {
			return E(int64(word >> 1))
		}
		if float {
			return E(int64(word))
		}
		return E(word)
	}
	scaled := func(v float64) E {
		if float && !p.Whole {
			return E(v)
		}
		return E(int64(v))
	}
	top := max(2, p.Spread*float64(len(x)))
	logTop, salt, normal := math.Log(top), r.Uint64(), rand.New(r)
	tail := max(p.Skew, 0.01)
	within := 1 - math.Pow(top, -tail) // the share of an endless tail that lies below top
	width := float64(8*unsafe.Sizeof(x[0])-1) * (1 - p.Skew/2)
	oneOfFew := func() E { return full(Mix(salt + uint64(r.below(max(p.Distinct, 1))))) }
	next := map[string]func() E{
		Full:       func() E { return full(r.Uint64()) },
		Uniform:    func() E { return scaled(r.unit() * top) },
		Zipf:       func() E { return E(int64(math.Exp(r.unit() * logTop))) },
		Normal:     func() E { return scaled(normal.NormFloat64() * top) },
		LogNormal:  func() E { return scaled(math.Exp(normal.NormFloat64()) * top) },
		Pareto:     func() E { return E(int64(math.Exp(-math.Log(1-r.unit()*within) / tail))) },
		LogUniform: func() E { return scaled(math.Exp2(r.unit() * width)) },
		Repeated: func() E {
			if r.unit() < p.Skew {
				return scaled(float64(Mix(salt+uint64(r.below(max(p.Distinct, 1))))>>11) / (1 << 53) * top)
			}
			return scaled(r.unit() * top)
		},
		Few:      oneOfFew,
		Clusters: func() E { return oneOfFew()/64 + scaled(r.unit()*top) },
		Outliers: func() E {
			if r.below(max(p.Distinct, 4)) == 0 {
				return full(r.Uint64())
			}
			return scaled(r.unit() * top)
		},
	}[p.Distribution]
	for i := range x {
		x[i] = next()
	}
}

func arrange[E Number](x []E, p Pattern, r *source) {
	n := len(x)
	if n < 2 {
		return
	}
	sort := func(x []E, descending bool) {
		numbers.Sort(x, &call.Options{Descending: descending, Algorithm: "quick", MaxScratch: call.Unlimited})
	}
	swap := func(i, j int) { x[i], x[j] = x[j], x[i] }
	disordered := int(math.Ceil(p.Disorder * float64(n)))
	switch p.Order {
	case Sorted, Reversed:
		sort(x, p.Order == Reversed)
		for range (disordered + 1) / 2 {
			swap(r.below(n), r.below(n))
		}
	case Runs, OrganPipe:
		for i := range p.Parts {
			lo, hi := parallel.Span(n, p.Parts, i)
			sort(x[lo:hi], p.Order == OrganPipe && i%2 == 1)
		}
	case Patchwork:
		for lo := 0; lo < n; {
			hi := min(n, lo+1+r.below(2*n/p.Parts+1))
			if way := r.below(8); way > 0 {
				sort(x[lo:hi], way%2 == 0)
			}
			lo = hi
		}
	case Tail:
		sort(x[:n-disordered], false)
	case Head:
		sort(x[disordered:], false)
	case Jitter:
		sort(x, false)
		for i := range x {
			swap(i, i-r.below(i%p.Parts+1))
		}
	}
}
