package training

import (
	"context"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/mpi"
	"github.com/attune/attune/problem"
)

func TestMain(m *testing.M) {
	serve()
	os.Exit(m.Run())
}

var env = problem.Env{Processors: 2, Memory: 1 << 30, Ranks: []int{1, 3, 4}}

func started(t *testing.T) (*pool, []*problem.Problem) {
	t.Helper()
	jobs := new(pool)
	stop, err := jobs.start(t.Context(), env)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return jobs, []*problem.Problem{sortProblem(jobs), productProblem(jobs)}
}

func drawn(p *problem.Problem, rng *rand.Rand) problem.Input {
	least, _ := p.Sizes(env)
	d := problem.Draw{Env: env, Rand: rng, Size: least + rng.Int64N(4*least), Role: problem.Validation}
	return problem.Input{Recipe: p.Draw(d), Size: d.Size, Seed: rng.Uint64()}
}

func load(t *testing.T, p *problem.Problem, in problem.Input) problem.Batch {
	t.Helper()
	b, err := p.Load(in, nil)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestEveryBaselineRunsOnDrawnInputs(t *testing.T) {
	jobs, problems := started(t)
	for _, p := range problems {
		rng := rand.New(rand.NewPCG(1, 2))
		for range 12 {
			in := drawn(p, rng)
			b := load(t, p, in)
			if ranks, _ := b.Attribute(problem.Reading{Attribute: 1}, 1); int(ranks) != in.Recipe.Int("ranks") {
				t.Errorf("%v ran on %v ranks", in.Recipe, ranks)
			}
			for _, c := range p.Baselines() {
				if _, ok := b.Resolve(c); !ok {
					t.Errorf("%v does not apply to %v", c, in.Recipe)
				} else if o := b.Execute(t.Context(), c, 0); o.Status != problem.OK || o.Fitness <= 0 {
					t.Errorf("%v on %v: %+v", c, in.Recipe, o)
				}
			}
		}
	}
	if len(jobs.running) != len(env.Ranks) {
		t.Errorf("there are %d jobs", len(jobs.running))
	}
}

func TestALostJobIsLaunchedAgainAndACrashIsReported(t *testing.T) {
	jobs, problems := started(t)
	p := problems[0]
	in := drawn(p, rand.New(rand.NewPCG(3, 4)))
	b := load(t, p, in)
	kill(jobs.running[in.Recipe.Int("ranks")].process)
	if o := b.Execute(t.Context(), p.Baselines()[0], 0); o.Status != problem.OK {
		t.Errorf("after the job was killed: %+v", o)
	}
	bogus := problem.Values{}.WithEnum("algorithm", "bogus")
	if o := b.Execute(t.Context(), bogus, 0); o.Status != problem.Crashed || !strings.Contains(o.Message, `no such configuration of "bogus"`) {
		t.Errorf("a rank that panics gave %+v", o)
	}
}

func TestInputsOfAnotherTransportAreNotMeasured(t *testing.T) {
	_, problems := started(t)
	for _, p := range problems {
		in := drawn(p, rand.New(rand.NewPCG(5, 6)))
		in.Recipe = in.Recipe.WithEnum("transport", "mpi")
		if _, ok := load(t, p, in).Resolve(p.Baselines()[0]); ok {
			t.Errorf("%s would time goroutines for an input of MPI", p.Name)
		}
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	bad := map[string]problem.Env{
		"at least one rank": {Ranks: []int{2, 0}},
		"at most 1024":      {Ranks: []int{1 << 20}},
	}
	if mpi.Built {
		bad["must hold {ranks}"] = problem.Env{Launcher: []string{"mpirun"}, Ranks: []int{2, 4}}
		bad["executable file not found"] = problem.Env{Launcher: []string{"no-such-launcher"}}
	} else {
		bad["-tags mpi"] = problem.Env{Launcher: []string{"mpirun", "-np", "{ranks}"}}
	}
	for want, env := range bad {
		if _, err := new(pool).start(context.Background(), env); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestChecksNoticeWrongResults(t *testing.T) {
	sorted := problem.Input{Size: 100, Recipe: problem.Values{}.WithEnum("type", "int64").WithEnum("distribution", "full").WithEnum("order", "random")}
	multiplied := problem.Input{Size: 1000, Recipe: problem.Values{}.WithInt("ranks", 2).WithInt("p", 2).WithInt("type", int(kernel.Float64)).
		WithFloat("tall", 1).WithFloat("deep", 1).WithFloat("blocks", 2)}
	err := dist.Run(2, func(w *dist.World) error {
		k, x := newSortTrial(w, sorted).(*keys[int64, uint64]), newProductTrial(w, multiplied).(*operands[float64])
		for i, c := range []struct {
			trial
			algorithm string
			spoil     func()
		}{
			{k, "radix", func() { k.result[5], k.result[6] = k.result[6], k.result[5] }},
			{k, "column", func() { k.result[5] = k.result[6] }},
			{x, "bmr", func() { x.c.Local.Data[3]++ }},
		} {
			c.reset()
			c.prepare(problem.Values{}.WithEnum("algorithm", c.algorithm))()
			before := c.check()
			if w.Rank() == 1 {
				c.spoil()
			}
			if after := c.check(); before != "" || after == "" {
				t.Errorf("case %d: the check said %q, and of a spoilt result %q", i, before, after)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
