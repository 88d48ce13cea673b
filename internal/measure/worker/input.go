package worker

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/attune/attune/internal/measure/pause"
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

// An Input is one that a worker holds. It lasts until the next Open.
type Input struct {
	Attributes
	// Spared, if set, is a configuration that is never cut off.
	Spared *problem.Configuration
	// Ran, if set, is given the results so far after each run of a race.
	Ran func([]*Result) error
	// Quickest is the least time that a good run took, with its reset and check,
	// or 0. Much slower ones are cut off.
	Quickest time.Duration

	worker  *Worker
	problem *problem.Problem
	grown   bool
}

// Open makes an input in the child. Where fitness is time, the first of the
// pilots that applies is run to size the batch, on which attributes are timed.
func (w *Worker) Open(ctx context.Context, p *problem.Problem, input problem.Input, pilots []problem.Configuration) (*Input, error) {
	if err := w.load(ctx, p, input); err != nil {
		return nil, err
	}
	in := &Input{worker: w, problem: p}
	if Timed(p.Fitness) && !p.External {
		if err := in.calibrate(ctx, pilots); err != nil {
			return nil, err
		}
	}
	var err error
	in.Attributes, err = w.describe(ctx)
	return in, err
}

func (in *Input) calibrate(ctx context.Context, pilots []problem.Configuration) error {
	keys, err := in.Resolve(ctx, pilots)
	for i := 0; err == nil && i < len(pilots) && in.Quickest == 0; i++ {
		if keys[i] != "" {
			_, err = in.attempt(ctx, Contestant{Configuration: pilots[i]}) // the race will meet any fault again
		}
	}
	return err
}

// Resolve returns a key for each configuration. It is "" if the configuration
// does not apply to the input, and equal for those that amount to the same.
func (in *Input) Resolve(ctx context.Context, configurations []problem.Configuration) ([]string, error) {
	if len(configurations) == 0 {
		return nil, nil
	}
	var req request
	for _, c := range configurations {
		req.Resolve = append(req.Resolve, c.String())
	}
	resp, err := in.worker.ask(ctx, req, in.worker.Patience)
	return resp.Resolved, err
}

// Race races the contestants, of which the likeliest winner should come first.
// Predictors and peers stay in for every round and set no bar, except that a
// dear peer runs once. Configurations that amount to the same share one result.
// The indices that rules.Kept is asked for are those of the field.
func (in *Input) Race(ctx context.Context, field []Contestant, rules race.Rules, rng *rand.Rand) ([]*Result, error) {
	results, runners, err := in.enter(ctx, field)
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
	round := race.OneByOne(func(i int) (float64, error) {
		who, r := field[runners[i]], results[runners[i]]
		s, err := in.next(ctx, who, r)
		if err != nil || s.Status != problem.OK {
			r.end(s)
			if err == nil {
				err = in.ran(results)
			}
			return math.NaN(), err
		}
		r.Fitness, r.Accuracy = append(r.Fitness, s.Fitness), append(r.Accuracy, s.Accuracy)
		// A quick but inaccurate result must not drive accurate ones out.
		inaccurate[i] = in.problem.Accuracy != nil && s.Accuracy < in.problem.Accuracy.Threshold
		if dearPeer := who.Kind == Peer && s.Seconds > 20*batchTime.Seconds(); dearPeer {
			return math.NaN(), in.ran(results)
		}
		return ScaleOf(in.problem.Fitness).Cost(s.Fitness), in.ran(results)
	})
	if !Levels(in.problem) {
		_, err = race.Run(len(runners), rules, rng, round)
		return results, err
	}
	return results, in.raceLevelled(ctx, field, results, runners, rules, rng, round)
}

func (in *Input) ran(results []*Result) error {
	if in.Ran == nil {
		return nil
	}
	return in.Ran(results)
}

// next returns a contestant's next sample. A computed fitness that came out the
// same twice is not computed again.
func (in *Input) next(ctx context.Context, who Contestant, r *Result) (sample, error) {
	if !Timed(in.problem.Fitness) && len(r.Fitness) >= 2 && r.Fitness[0] == r.Fitness[1] && r.Accuracy[0] == r.Accuracy[1] {
		return sample{Fitness: r.Fitness[0], Accuracy: r.Accuracy[0]}, nil
	}
	return in.run(ctx, who)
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
func (in *Input) enter(ctx context.Context, field []Contestant) (results []*Result, runners []int, err error) {
	var configurations []problem.Configuration
	for _, who := range field {
		if who.Kind == Configured {
			configurations = append(configurations, who.Configuration)
		}
	}
	keys, err := in.Resolve(ctx, configurations)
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

// run runs a contestant until there is a result that counts. A time across a pause
// is taken again, and a hang has to happen twice.
func (in *Input) run(ctx context.Context, who Contestant) (sample, error) {
	hung := false
	for {
		before := pause.SoFar()
		s, err := in.attempt(ctx, who)
		timed := s.Status == problem.OK && FeelsLoad(in.problem.Fitness)
		switch {
		case err != nil:
			return s, err
		case timed && pause.SoFar() != before:
		case s.Status == problem.Hung && !hung:
			hung = true
		default:
			return s, nil
		}
	}
}

// cutsOff reports whether a contestant may be cut off for being slow.
func (in *Input) cutsOff(who Contestant) bool {
	return who.Kind == Configured && in.Quickest > 0 && (in.Spared == nil || !who.Configuration.Equal(*in.Spared))
}

// attempt runs a contestant. If that was too short to time well, it grows the batch
// and runs again.
func (in *Input) attempt(ctx context.Context, who Contestant) (sample, error) {
	if err := in.worker.Runs.take(); err != nil {
		return sample{}, err
	}
	if in.problem.External {
		return in.execute(ctx, who)
	}
	timed := Timed(in.problem.Fitness)
	for {
		limit := in.worker.Patience
		if timed && in.cutsOff(who) {
			limit = cutOffFloor + cutOffFactor*in.Quickest
		}
		start := time.Now()
		s, err := in.worker.run(ctx, who, limit)
		if err != nil || s.Status != problem.OK {
			return s, err
		}
		calls := max(1, int(min(batchCalls, batchTime.Seconds()/s.Fitness)))
		if !timed || s.Fitness > warmUpBelow.Seconds() || in.grown && calls < 2*in.worker.calls {
			in.note(s, time.Since(start))
			return s, nil
		}
		if err := in.worker.grow(ctx, calls); err != nil {
			return s, err
		}
		in.grown = true
	}
}

// execute runs a configuration of an external problem.
func (in *Input) execute(ctx context.Context, who Contestant) (sample, error) {
	var limit time.Duration
	if in.cutsOff(who) {
		limit = externalFloor + externalFactor*in.Quickest
	}
	s, err := in.worker.execute(ctx, who, limit)
	if err == nil && s.Status == problem.OK && in.problem.Fitness == problem.Time {
		in.note(s, time.Duration(s.Fitness*float64(time.Second)))
	}
	return s, err
}

// note records how long a run took, if its result is good enough to set the bar.
func (in *Input) note(s sample, took time.Duration) {
	accurate := in.problem.Accuracy == nil || s.Accuracy >= in.problem.Accuracy.Threshold
	if accurate && (in.Quickest == 0 || took < in.Quickest) {
		in.Quickest = took
	}
}
