package builtin

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/run/scratch"
	example "github.com/attune/attune/internal/testing/example/training"
	"github.com/attune/attune/internal/testing/fuzzing"
	"github.com/attune/attune/problem"
)

var env = problem.Env{Processors: 4, Memory: 1 << 30, L1: 32 << 10, L2: 512 << 10, L3: 8 << 20}

// mayFallShort holds the problems that do not promise to meet their accuracy.
var mayFallShort = map[string]bool{"binpack": true, "cluster": true}

// A problem gets this test by being in Problems. Those that run in other processes
// have their own. The problem of docs/extending.md runs on its fallback.
func TestEveryWayToRunPassesTheCheck(t *testing.T) {
	for _, p := range append(Problems(), example.Problem()) {
		if p.External {
			continue
		}
		t.Run(p.Name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			checkFails := false
			for i := range 30 {
				in, column := drawInput(p, r, i%4 == 0)
				batch, err := p.Load(in, column)
				if err != nil {
					t.Fatalf("%v: %v", in, err)
				}
				batch.Reset()
				checkAttributes(t, p, in, batch)
				checkFails = checkFails || verify(p, batch) != nil
				for name, run := range waysToRun(p, batch, r, i%3 == 0) {
					batch.Reset()
					poisonScratch()
					run(false)
					if err := verify(p, batch); err != nil {
						t.Errorf("%v, %s: %v", in, name, err)
					}
				}
			}
			if !checkFails {
				t.Error("every input passes the check before it is run")
			}
		})
	}
}

// verify returns an error unless the result is right, and accurate enough.
func verify(p *problem.Problem, batch problem.Batch) error {
	_, accuracy, err := batch.Check()
	short := p.Accuracy != nil && accuracy < p.Accuracy.Threshold && !mayFallShort[p.Name]
	if err == nil && (short || math.IsNaN(accuracy)) {
		return fmt.Errorf("the accuracy is %v", accuracy)
	}
	return err
}

// drawInput draws a small input, if it can from a column with all that is awkward.
func drawInput(p *problem.Problem, r *rand.Rand, fromColumn bool) (problem.Input, *problem.Column) {
	least, greatest := p.Sizes(env)
	size := chance.LogUniform(r, max(4, float64(least)/16), 2*math.Sqrt(float64(least*greatest)))
	d := problem.Draw{Env: env, Rand: r, Size: int64(size), Role: chance.Pick(r, problem.Training, problem.Validation)}
	in := problem.Input{Recipe: p.Draw(d), Size: d.Size, Seed: r.Uint64()}
	if !fromColumn || p.FromColumn == nil {
		return in, nil
	}
	walk, words := make([]float64, 3000), make([]string, 3000)
	for i := 1; i < len(walk); i++ {
		walk[i] = walk[i-1] + 1e6*r.NormFloat64()
		words[i] = strconv.Itoa(r.IntN(1000))
	}
	rows := slices.Clone(walk)
	walk[100], walk[2000] = math.NaN(), math.Inf(1)
	columns := []*problem.Column{{Floats: walk}, {Floats: walk}, {Ints: []int64{7}}, {Ints: []int64{0, 0}}, {Strings: words}}
	if p.Rows {
		columns = []*problem.Column{{Floats: rows, Width: 3}}
	}
	for _, i := range r.Perm(len(columns)) {
		if recipe, ok := p.FromColumn(columns[i], d); ok {
			in.Recipe = recipe
			return in, columns[i]
		}
	}
	return in, nil
}

func checkAttributes(t *testing.T, p *problem.Problem, in problem.Input, batch problem.Batch) {
	t.Helper()
	for _, reading := range p.Readings() {
		a := p.Attributes[reading.Attribute]
		if x, _ := batch.Attribute(reading, 1); a.Number(a.Value(x)) != x {
			t.Errorf("%v: the %v attribute %s is %v", in, a.Kind, a.Name, x)
		}
	}
}

// waysToRun returns the predictor, the peers, some random configurations and
// perhaps the baselines, as far as they apply.
func waysToRun(p *problem.Problem, batch problem.Batch, r *rand.Rand, baselines bool) map[string]problem.Run {
	ways := map[string]problem.Run{"predicted": batch.Adaptive()}
	for _, peer := range p.Peers {
		if run := batch.Peer(peer); run != nil {
			ways[peer] = run
		}
	}
	var configurations []problem.Configuration
	if baselines {
		configurations = p.Baselines()
	}
	for range 5 {
		configurations = append(configurations, fuzzing.Configuration(p, r, chance.Pick(r, p.Parameters[0].Values...)))
	}
	for _, c := range configurations {
		if _, ok := batch.Resolve(c); ok {
			ways[c.String()] = batch.Configured(c)
		}
	}
	return ways
}

// poisonScratch leaves NaNs in the small blocks of scratch.
func poisonScratch() {
	for n := 128; n <= 1<<14; n += n / 8 {
		b := scratch.Get[float64](n)
		for i := range b.S {
			b.S[i] = math.NaN()
		}
		b.Release()
	}
}
