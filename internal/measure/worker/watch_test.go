package worker

import (
	"cmp"
	"errors"
	"runtime"
	"testing"
	"time"
)

// scripted returns a watch of a machine on which each window takes no time at all.
// Load says how many cores work for others and for us, while we run or are idle.
func scripted(cores, processors int, load func(since time.Duration, idle bool) (others, ours float64)) *Watch {
	start := time.Unix(1, 0)
	now := account{at: start, cores: cores}
	return &Watch{processors: processors, patience: 10 * time.Second, read: func(wait time.Duration) account {
		took := cmp.Or(wait, window)
		others, ours := load(now.at.Sub(start), wait > 0)
		now.at = now.at.Add(took)
		now.host += time.Duration((others + ours) * float64(took))
		now.ours += time.Duration(ours * float64(took))
		return now
	}}
}

func TestWatchTellsLoadFromBackground(t *testing.T) {
	for name, c := range map[string]struct {
		cores, processors int
		parallel          bool
		others, ours      float64
		want              Verdict
	}{
		"idle":                               {2, 2, true, 0, 2, Quiet},
		"a shared machine's background":      {2, 2, true, 0.4, 1.5, Quiet},
		"one busy program on two cores":      {2, 2, true, 0.67, 1.33, Disturbed},
		"the same beside a sequential one":   {2, 2, false, 1, 1, Disturbed},
		"one busy program on our only core":  {1, 1, false, 0.5, 0.5, Disturbed},
		"a browser beside a sequential run":  {8, 8, false, 2, 1, Quiet},
		"the same beside parallel runs":      {8, 8, true, 2, 1, Disturbed},
		"a quota of two on a half-busy host": {64, 2, true, 32, 2, Quiet},
		"a quota of two on a saturated one":  {64, 2, true, 63, 1, Disturbed},
		"so much load that we hardly run":    {2, 2, false, 1.95, 0.05, Disturbed},
	} {
		w := scripted(c.cores, c.processors, func(since time.Duration, idle bool) (float64, float64) {
			if since > 2*time.Second {
				return 0, 0
			}
			return c.others, c.ours
		})
		w.Begin(c.parallel)
		if got, err := w.Look(t.Context(), true); got != c.want || err != nil {
			t.Errorf("%s: verdict %v, %v; want %v", name, got, err, c.want)
		}
		if took, _ := w.Disturbed(); (took > time.Second) != (c.want == Disturbed) {
			t.Errorf("%s: waited %v for the load to end", name, took)
		}
	}
}

func TestWatchGivesUpOnAMachineThatStaysBusy(t *testing.T) {
	w := scripted(2, 2, func(time.Duration, bool) (float64, float64) { return 2, 0 })
	w.Begin(true)
	if verdict, err := w.Look(t.Context(), true); verdict != Disturbed || !errors.Is(err, ErrBusy) {
		t.Errorf("verdict %v, %v", verdict, err)
	}
}

// A program may have its work done by a server, as "docker run" does.
func TestLoadThatEndsWheneverWeStopIsOurOwn(t *testing.T) {
	w := scripted(2, 2, func(_ time.Duration, idle bool) (float64, float64) {
		if idle {
			return 0, 0
		}
		return 2, 0
	})
	w.Begin(false)
	for i, want := range []Verdict{Disturbed, Quiet, Quiet} {
		if got, err := w.Look(t.Context(), true); got != want || err != nil {
			t.Errorf("window %d: verdict %v, %v", i, got, err)
		}
	}
}

func TestAccountHoldsOurOwnWork(t *testing.T) {
	before := readAccount(0)
	for start := processTime(); processTime()-start < 100*time.Millisecond; {
	}
	after := readAccount(0)
	if after.ours-before.ours < 100*time.Millisecond || after.host-before.host < 50*time.Millisecond || after.cores != runtime.NumCPU() {
		t.Errorf("100 ms of work led from %+v to %+v", before, after)
	}
}
