package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/attune/attune/internal/output/summary"
	"github.com/attune/attune/tune"
)

const (
	// redraw is slow, because drawing takes a core from what is being timed.
	redraw = 500 * time.Millisecond
	// Plain lines come at these intervals: with a new best configuration, and without.
	newsEvery, lineEvery = time.Second, 10 * time.Second
	barSteps             = 1000
)

// A meter shows progress: a bar on a terminal, and else plain lines.
type meter struct {
	w        io.Writer
	terminal bool
	start    time.Time

	latest atomic.Pointer[tune.Progress]
	// printed is what the last plain line said, at the time printedAt.
	printed   tune.Progress
	printedAt time.Time
	// bests holds for each problem the latest progress that named a best configuration.
	bests map[string]tune.Progress
	bars  *mpb.Progress
	bar   *mpb.Bar
}

func newMeter(w io.Writer) *meter {
	f, isFile := w.(*os.File)
	terminal := isFile && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
	return &meter{w: w, start: time.Now(), terminal: terminal, bests: map[string]tune.Progress{}}
}

func (m *meter) show(p tune.Progress) {
	m.latest.Store(&p)
	if p.Best != "" {
		m.bests[p.Problem] = p
	}
	if p.Warning != "" {
		summary.Notes(m.w, []string{p.Warning})
	}
	quiet := time.Since(m.printedAt)
	switch {
	case m.terminal && (!p.Deadline.IsZero() || p.RunLimit > 0):
		if m.bar == nil {
			m.open()
		}
		m.bar.SetCurrent(min(int64(m.done(p)*barSteps), barSteps-1))
	case p.Activity != m.printed.Activity, quiet >= lineEvery, quiet >= newsEvery && p.Best != m.printed.Best:
		m.printed, m.printedAt = p, time.Now()
		fmt.Fprintln(m.w, summary.Progress(p))
	}
}

// done returns the share of the time or of the runs that is spent, whichever is greater.
func (m *meter) done(p tune.Progress) (share float64) {
	if !p.Deadline.IsZero() {
		share = time.Since(m.start).Seconds() / p.Deadline.Sub(m.start).Seconds()
	}
	if p.RunLimit > 0 {
		share = max(share, float64(max(p.Runs, m.bests[p.Problem].Runs))/float64(p.RunLimit))
	}
	return share
}

// open starts the bar. What is written from then on appears above it.
func (m *meter) open() {
	m.bars = mpb.New(mpb.WithOutput(m.w), mpb.WithRefreshRate(redraw))
	line := decor.Any(func(decor.Statistics) string { return summary.Progress(*m.latest.Load()) })
	m.bar = m.bars.AddBar(barSteps, mpb.BarWidth(16), mpb.AppendDecorators(line))
	m.w = m.bars
}

func (m *meter) close() {
	if m.bar != nil {
		m.bar.Abort(true)
		m.bars.Wait()
	}
}

// metered does work under a meter. If that is interrupted, it prints the best
// configurations so far: as a result, unless results are JSON.
func (a *app) metered(ctx context.Context, work func()) {
	m := newMeter(a.stderr)
	a.options.Progress = m.show
	work()
	m.close()
	if ctx.Err() == nil {
		return
	}
	w := a.stdout
	if a.json {
		w = a.stderr
	}
	for _, name := range slices.Sorted(maps.Keys(m.bests)) {
		summary.BestSoFar(w, m.bests[name])
	}
}
