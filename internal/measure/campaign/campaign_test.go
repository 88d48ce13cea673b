package campaign

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/problem"
)

func TestMain(m *testing.M) {
	worker.Serve(synthetic.All())
	os.Exit(m.Run())
}

// A memory is a Recorder that keeps what it is given.
type memory struct{ observed []*table.Observation }

func (*memory) Racing(func() *table.Observation) error { return nil }
func (*memory) Landmarked([]table.Landmark) error      { return nil }

func (m *memory) Observed(o *table.Observation) error {
	m.observed = append(m.observed, o)
	return nil
}

func campaignOf(t *testing.T, p *problem.Problem) *Campaign {
	space, err := table.NewSpace(p, nil, problem.Values{})
	if err != nil {
		t.Fatal(err)
	}
	w := &worker.Worker{Processors: 1, Patience: time.Minute}
	t.Cleanup(w.Close)
	return &Campaign{History: &table.History{Space: space}, Worker: w, Runs: new(worker.Counter), Recorder: new(memory), Env: problem.Env{Processors: 1}}
}

func (c *Campaign) parse(t *testing.T, text string) *table.Configuration {
	values, err := problem.ParseValues(text)
	if err != nil {
		t.Fatal(err)
	}
	return c.Space.Configuration(values)
}

func observed(seed int, size int64, fitness map[*table.Configuration]float64) *table.Observation {
	o := &table.Observation{Input: problem.Input{Size: size, Seed: uint64(seed)}, Results: map[*table.Configuration]*worker.Result{}}
	for c, x := range fitness {
		o.Results[c] = &worker.Result{Fitness: []float64{x}}
	}
	return o
}

func TestLandmarksThatNeverWinAreDroppedButStayInTheOracle(t *testing.T) {
	c := campaignOf(t, synthetic.Crossover())
	useful, idle, young := c.parse(t, "algorithm=blocked block=512"), c.parse(t, "algorithm=blocked block=2"), c.parse(t, "algorithm=blocked block=3")
	for _, k := range []*table.Configuration{useful, idle, young} {
		c.Landmarks = append(c.Landmarks, table.Landmark{Configuration: k, Kept: true})
	}
	for i := range probation {
		size, fitness := int64(100*(i+1)), map[*table.Configuration]float64{}
		for _, k := range []*table.Configuration{c.parse(t, "algorithm=plain"), useful, idle} {
			fitness[k] = synthetic.Cost(float64(size), 0, k.Values)
		}
		c.Add(observed(i, size, fitness))
	}
	if err := c.Prune(); err != nil || !c.Landmarks[0].Kept || c.Landmarks[1].Kept || !c.Landmarks[2].Kept {
		t.Errorf("landmarks = %v, %v", c.Landmarks, err)
	}
	if slices.Contains(c.Candidates(), idle) || !slices.Contains(c.Contenders(), idle) {
		t.Error("a dropped landmark must leave training and stay in validation")
	}
}

func TestScheduleClimbsAndKeepsItsTime(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for budget, wantTop := range map[time.Duration]bool{2 * time.Second: false, time.Minute: true} {
		s, left, highest := newSchedule(13, 1e7-1, 1000, 0.7), budget, table.ClassOf(13)
		for class, ok := s.next(left); ok; class, ok = s.next(left) {
			size := s.size(class, rng)
			if table.ClassOf(size) != class || size < 13 || class > highest+1 {
				t.Fatalf("size %d for class %d, after class %d", size, class, highest)
			}
			cost := 10*time.Millisecond + time.Duration(size)*300
			s.note(size, cost, cost/30)
			left, highest = left-cost, max(highest, class)
		}
		if left.Abs() > budget/20 || (highest == table.ClassOf(1e7-1)) != wantTop || s.count[table.ClassOf(1e3)] <= s.count[highest] {
			t.Errorf("budget %v: %v left, counts %v", budget, left, s.count)
		}
	}
}

func TestALongScheduleGoesOnToTheDearClasses(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	s := newSchedule(1000, 1e7-1, 1000, 0.7)
	for s.count[table.ClassOf(1e7-1)] < fullClass/4 {
		class, _ := s.next(time.Hour)
		size := s.size(class, rng)
		s.note(size, 10*time.Millisecond+time.Duration(size)*300, time.Millisecond)
	}
	if cheap := s.count[table.ClassOf(1000)]; cheap < fullClass || cheap > 2*fullClass {
		t.Errorf("the cheapest class has %d inputs: %v", cheap, s.count)
	}
}

// One run in ten is disturbed, and takes up to six times as long.
func TestLevelledRacesSeldomKeepBadLuck(t *testing.T) {
	const races, equals = 400, 6
	rng := rand.New(rand.NewPCG(1, 1))
	rules, wronged := levelledRules, 0
	rules.Drifts = true
	for range races {
		samples, err := race.Run(equals, rules, rng, race.OneByOne(func(int) (float64, error) {
			if rng.IntN(10) == 0 {
				return 1 + 5*rng.Float64(), nil
			}
			return 1 + 0.05*rng.Float64(), nil
		}))
		if err != nil {
			t.Fatal(err)
		}
		for _, times := range race.Levelled(samples) {
			if race.BetterHalf(times) > 1.3 {
				wronged++
			}
		}
	}
	if wronged > races*equals/50 {
		t.Errorf("%d of %d equal contestants seem a third slower", wronged, races*equals)
	}
}

func TestShortlistTakesTheCloseAndTheUsualWinners(t *testing.T) {
	c := campaignOf(t, synthetic.Faulty("p", "far", "close", "usual"))
	c.begin()
	far, near, usual := c.parse(t, "algorithm=far"), c.parse(t, "algorithm=close"), c.parse(t, "algorithm=usual")
	for i := range 5 {
		c.wins.add(c.Space, observed(i, 1e6, map[*table.Configuration]float64{far: 2, near: 2, usual: 1}))
	}
	got := c.shortlist(c.Candidates(), table.Slowdowns{far: 9, near: 1, usual: 2.5}, table.ClassOf(1e6), 5)
	if !slices.Equal(got, []*table.Configuration{near, usual}) {
		t.Errorf("shortlist = %v", got)
	}
}
