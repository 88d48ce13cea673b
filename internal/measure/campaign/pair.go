package campaign

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table/verdict"
	"github.com/attune/attune/problem"
)

const (
	// A process keeps its luck with the layout of its memory, so an input is compared
	// in this many, and one of them is replaced after every processLife.
	processes   = 3
	processLife = time.Second
	// With less than ampleMemory, one process at a time is all that fits.
	ampleMemory = 1 << 30
	// An input that takes longer than cheapInput to make and run stays in one process.
	cheapInput = 40 * time.Millisecond

	// Turns are repeated until the ratio's standard error is under precision, or else
	// for mostRepeats or inputTime. Where it is in doubt whether harm is done, there
	// are leastInDoubt repeats whatever they take.
	precision    = 0.01
	leastRepeats = 3
	mostRepeats  = 24
	inputTime    = 120 * time.Millisecond
	leastInDoubt = 3
	// oneRepeat is about the error of a single repeat.
	oneRepeat = 0.04
)

// An instrument compares two contestants: in turns, close in time, in several processes.
type instrument struct {
	*Campaign
	workers []*worker.Worker
	// The first worker's child is next to be replaced, at renewal.
	renewal time.Time
	turn    int
	// decides says that repeats are only worth making where they could change a verdict.
	decides bool
	// varied says that the ratios differ far more among inputs than among repeats, so
	// that another input tells more of their mean than a repeat.
	varied bool
}

// newInstrument returns one whose processes take the place of the campaign's.
func (c *Campaign) newInstrument() *instrument {
	c.Worker.Close()
	t := &instrument{Campaign: c, renewal: time.Now().Add(processLife)}
	count := processes
	if c.Worker.Memory > 0 && c.Worker.Memory < ampleMemory {
		count = 1
	}
	for range count {
		t.workers = append(t.workers, c.Worker.Sibling())
	}
	return t
}

func (t *instrument) close() {
	for _, w := range t.workers {
		w.Close()
	}
}

// A match returns the old and the new contestant for an input.
type match func(ctx context.Context, in *worker.Input) ([2]worker.Contestant, error)

func fixedMatch(old, new worker.Contestant) match {
	return func(context.Context, *worker.Input) ([2]worker.Contestant, error) {
		return [2]worker.Contestant{old, new}, nil
	}
}

// errNoPair says that an input gives no ratio, since the old contestant did not run on it.
var errNoPair = errors.New("nothing to compare with")

// compare measures one input. The watch has yet to say whether the pair counts.
func (t *instrument) compare(ctx context.Context, input problem.Input, contestants match) (verdict.Pair, error) {
	pair, start := verdict.Pair{Input: input}, time.Now()
	if start.After(t.renewal) {
		t.workers[0].Close()
		t.workers, t.renewal = append(t.workers[1:], t.workers[0]), start.Add(processLife)
	}
	first, err := t.workers[0].Make(ctx, t.Space.Problem, input)
	if err != nil {
		return pair, err
	}
	two, err := contestants(ctx, first)
	if err != nil {
		return pair, err
	}
	opened := []*worker.Input{first}
	var ratios, times []float64
	for repeat := 0; !t.enough(ratios, time.Since(start)); repeat++ {
		if repeat > 0 && repeat == len(opened) && repeat < len(t.workers) && time.Since(start) < time.Duration(repeat)*cheapInput {
			in, err := t.workers[repeat].Make(ctx, t.Space.Problem, input)
			if err != nil {
				return pair, err
			}
			opened = append(opened, in)
		}
		t.turn++
		results, err := opened[repeat%len(opened)].Turns(ctx, two, t.turn%2)
		old, learned := &results[0], &results[1]
		switch {
		case err != nil:
			return pair, err
		case len(old.Fitness) == 0:
			return pair, errNoPair
		case len(learned.Fitness) == 0:
			learned, pair.Spoilt = old, true
		}
		pair.Spoilt = pair.Spoilt || t.Space.Good(old) && t.Space.Rank(learned).Shortfall > 0
		ratios, times = append(ratios, old.Fitness[0]/learned.Fitness[0]), append(times, old.Fitness[0])
	}
	pair.Old = slices.Min(times)
	pair.New = pair.Old / race.Middle(ratios)
	if t.decides {
		err = first.Describe(ctx)
		pair.Attributes = first.Attributes
	}
	if !t.Space.Timed {
		clear(pair.Costs)
	}
	return pair, err
}

// enough reports whether further repeats would add little to the ratios so far.
func (t *instrument) enough(ratios []float64, spent time.Duration) bool {
	if len(ratios) == 0 {
		return false
	}
	aboveHarm := math.Log(race.Middle(ratios) / verdict.Harm)
	if len(ratios) < leastInDoubt && t.decides && aboveHarm < 0.02 && aboveHarm > -0.25 {
		return false
	}
	if len(ratios) >= mostRepeats || spent > inputTime {
		return true
	}
	if t.varied || t.decides && aboveHarm > oneRepeat {
		return true
	}
	if len(ratios) < leastRepeats {
		return false
	}
	mean, deviation := stat.MeanStdDev(ratios, nil)
	standardError := deviation / mean / math.Sqrt(float64(len(ratios)))
	// An input that is clearly unharmed, or clearly harmed, needs no exact figure.
	return standardError < precision || t.decides && standardError < math.Abs(aboveHarm)/4
}

// collect compares the contestants on an input, and adds the pair once it is known to count.
func (t *instrument) collect(ctx context.Context, pairs *[]verdict.Pair, input problem.Input, contestants match) error {
	pair, err := t.compare(ctx, input, contestants)
	if errors.Is(err, errNoPair) {
		return nil
	}
	if err != nil {
		return err
	}
	t.hold(func() error {
		*pairs = append(*pairs, pair)
		return nil
	})
	if _, err := t.look(ctx, false); !errors.Is(err, errDisturbed) {
		return err
	}
	return nil
}
