package lookup

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

type input struct{ set, queries []int }

// mixed returns sets and queries of 1 to 4,096 numbers, half of the sets sorted.
func mixed(n int) []input {
	rng := rand.New(rand.NewPCG(1, 2))
	numbers := func() []int {
		x := make([]int, int(math.Exp2(12*rng.Float64())))
		for i := range x {
			x[i] = rng.IntN(8192)
		}
		return x
	}
	inputs := make([]input, n)
	for i := range inputs {
		inputs[i] = (input{numbers(), numbers()})
		if i%2 == 0 {
			slices.Sort(inputs[i].set)
		}
	}
	return inputs
}

func TestAllWaysCountAlike(t *testing.T) {
	for _, in := range append(mixed(50), input{}) {
		var has [8192]int
		want := 0
		for _, x := range in.set {
			has[x] = 1
		}
		for _, q := range in.queries {
			want += has[q]
		}
		for i, way := range []Way{Count, scan, search, hash} {
			if got := way(in.set, in.queries); got != want {
				t.Fatalf("way %d counts %d, want %d", i, got, want)
			}
		}
	}
}

// BenchmarkMixed reports each fixed way's time over Count's, taken in turns.
func BenchmarkMixed(b *testing.B) {
	inputs, ways := mixed(500), maps.Clone(Ways)
	ways["Count"] = Count
	took := map[string]time.Duration{}
	for b.Loop() {
		for name, way := range ways {
			start := time.Now()
			for _, in := range inputs {
				way(in.set, in.queries)
			}
			took[name] += time.Since(start)
		}
	}
	for name := range Ways {
		b.ReportMetric(float64(took[name])/float64(took["Count"]), "×"+name)
	}
}
