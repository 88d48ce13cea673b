package worker

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/problem"
)

const (
	// A batch grows until a run takes about this long, or has this many calls.
	batchTime  = 200 * time.Microsecond
	batchCalls = 2048
	// A call that is longer than this needs no warm-up.
	warmUpBelow = time.Millisecond

	// A run is cut off after this long, plus so many times the quickest run.
	cutOffFloor  = 500 * time.Millisecond
	cutOffFactor = 10
	// An external run can be ended without the cost of a new child, so sooner.
	externalFloor  = 100 * time.Millisecond
	externalFactor = 5
)

// A Result is all that one contestant did on one input.
type Result struct {
	Status problem.Status
	// Fitness and Accuracy hold the samples in the order of the rounds. After
	// a cut-off, Fitness holds one lower bound. Both are empty for a
	// contestant that was left out.
	Fitness, Accuracy []float64
	Message           string
}

// A Bout is an input that the child holds. It lasts until the next Open.
type Bout struct {
	Attributes
	// Spared is a configuration that is never cut off.
	Spared string
	// Ran, if set, is given the results so far after each run of a race.
	Ran     func([]*Result) error
	worker  *Worker
	problem *problem.Problem
	// quickest is the least time that a run took, with its reset and check.
	quickest time.Duration
	grown    bool
}

// Open makes an input in the child. Where fitness is time, the first of the
// pilots that applies is run to size the batch, on which attributes are timed.
func (w *Worker) Open(ctx context.Context, p *problem.Problem, in problem.Input, pilots []string) (*Bout, error) {
	if err := w.load(ctx, p, in); err != nil {
		return nil, err
	}
	b := &Bout{worker: w, problem: p}
	if Timed(p.Fitness) && !p.External && len(pilots) > 0 {
		if err := b.calibrate(ctx, pilots); err != nil {
			return nil, err
		}
	}
	var err error
	b.Attributes, err = w.describe(ctx)
	return b, err
}

func (b *Bout) calibrate(ctx context.Context, pilots []string) error {
	keys, err := b.Resolve(ctx, pilots)
	for i := 0; err == nil && i < len(pilots) && b.quickest == 0; i++ {
		if keys[i] != "" {
			_, err = b.run(ctx, Contestant{Name: pilots[i]}) // the race will meet any fault again
		}
	}
	return err
}

// Resolve returns a key for each configuration. It is "" if the configuration
// does not apply to the input, and equal for those that amount to the same.
func (b *Bout) Resolve(ctx context.Context, configurations []string) ([]string, error) {
	if len(configurations) == 0 {
		return nil, nil
	}
	return b.worker.resolve(ctx, configurations)
}

// Cost turns a fitness into a number of which less is better, and back.
func Cost(f problem.Fitness, x float64) float64 {
	if f.Goal == problem.Maximise {
		return -x
	}
	return x
}

// Race races the contestants, of which the likeliest winner should come first.
// Predictors and peers stay in for every round and set no bar, except that a
// dear peer runs once. Configurations that amount to the same share one result.
// The indices that rules.Kept is asked for are those of the field.
func (b *Bout) Race(ctx context.Context, field []Contestant, rules race.Rules, rng *rand.Rand) ([]*Result, error) {
	results, runners, err := b.enter(ctx, field)
	if err != nil {
		return nil, err
	}
	kept := map[*Result]bool{}
	for i, r := range results {
		kept[r] = kept[r] || rules.Kept != nil && rules.Kept(i)
	}
	rules.Kept = func(i int) bool { return kept[results[runners[i]]] }
	inaccurate := make([]bool, len(runners))
	rules.Pinned = func(i int) bool { return field[runners[i]].Kind != Configured || inaccurate[i] }
	_, err = race.Run(len(runners), rules, rng, func(i int) (float64, bool, error) {
		who, r := field[runners[i]], results[runners[i]]
		s, err := b.next(ctx, who, r)
		if err != nil || s.Status != problem.OK {
			r.end(s)
			if err == nil {
				err = b.ran(results)
			}
			return 0, false, err
		}
		r.Fitness, r.Accuracy = append(r.Fitness, s.Fitness), append(r.Accuracy, s.Accuracy)
		// A quick but inaccurate result must not drive accurate ones out.
		inaccurate[i] = b.problem.Accuracy != nil && s.Accuracy < b.problem.Accuracy.Threshold
		dearPeer := who.Kind == Peer && s.Seconds > 20*batchTime.Seconds()
		return Cost(b.problem.Fitness, s.Fitness), !dearPeer, b.ran(results)
	})
	return results, err
}

func (b *Bout) ran(results []*Result) error {
	if b.Ran == nil {
		return nil
	}
	return b.Ran(results)
}

// next returns a contestant's next sample. A computed fitness that came out the
// same twice is not computed again.
func (b *Bout) next(ctx context.Context, who Contestant, r *Result) (sample, error) {
	if !Timed(b.problem.Fitness) && len(r.Fitness) >= 2 && r.Fitness[0] == r.Fitness[1] && r.Accuracy[0] == r.Accuracy[1] {
		return sample{Fitness: r.Fitness[0], Accuracy: r.Accuracy[0]}, nil
	}
	return b.run(ctx, who)
}

// end notes why a contestant left the race. A cut-off after a finished run is
// a disturbance, and the finished runs stand.
func (r *Result) end(s sample) {
	switch {
	case s.Status != problem.CutOff:
		*r = Result{Status: s.Status, Message: s.Message}
	case len(r.Fitness) == 0:
		*r = Result{Status: s.Status, Fitness: []float64{s.Fitness}, Accuracy: []float64{math.NaN()}}
	}
}

// enter returns a result for each contestant, and the indices of those that
// have to run.
func (b *Bout) enter(ctx context.Context, field []Contestant) (results []*Result, runners []int, err error) {
	var configurations []string
	for _, who := range field {
		if who.Kind == Configured {
			configurations = append(configurations, who.Name)
		}
	}
	keys, err := b.Resolve(ctx, configurations)
	if err != nil {
		return nil, nil, err
	}
	shared := map[string]*Result{"": {Status: problem.NotApplicable}}
	for i, who := range field {
		r := new(Result)
		if who.Kind == Configured {
			key := keys[0]
			keys = keys[1:]
			if twin, ok := shared[key]; ok {
				results = append(results, twin)
				continue
			}
			shared[key] = r
		}
		results, runners = append(results, r), append(runners, i)
	}
	return results, runners, nil
}

// run runs a contestant. If that was too short to time well, it grows the batch
// and runs again.
func (b *Bout) run(ctx context.Context, who Contestant) (sample, error) {
	if b.problem.External {
		return b.execute(ctx, who)
	}
	timed := Timed(b.problem.Fitness)
	for {
		limit := b.worker.Patience
		if who.Kind == Configured && b.quickest > 0 && timed && who.Name != b.Spared {
			limit = cutOffFloor + cutOffFactor*b.quickest
		}
		start := time.Now()
		s, err := b.worker.run(ctx, who, limit)
		if err != nil || s.Status != problem.OK {
			return s, err
		}
		calls := max(1, int(min(batchCalls, batchTime.Seconds()/s.Fitness)))
		if !timed || s.Fitness > warmUpBelow.Seconds() || b.grown && calls < 2*b.worker.calls {
			b.note(s, time.Since(start))
			return s, nil
		}
		if err := b.worker.grow(ctx, calls); err != nil {
			return s, err
		}
		b.grown = true
	}
}

// execute runs a configuration of an external problem.
func (b *Bout) execute(ctx context.Context, who Contestant) (sample, error) {
	var limit time.Duration
	if b.quickest > 0 && who.Name != b.Spared {
		limit = externalFloor + externalFactor*b.quickest
	}
	s, err := b.worker.execute(ctx, who, limit)
	if err == nil && s.Status == problem.OK && b.problem.Fitness == problem.Time {
		b.note(s, time.Duration(s.Fitness*float64(time.Second)))
	}
	return s, err
}

// note records how long a run took, if its result is good enough to set the bar.
func (b *Bout) note(s sample, took time.Duration) {
	accurate := b.problem.Accuracy == nil || s.Accuracy >= b.problem.Accuracy.Threshold
	if accurate && (b.quickest == 0 || took < b.quickest) {
		b.quickest = took
	}
}
