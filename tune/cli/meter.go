package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/tune"
)

const (
	// redraw is slow, because drawing takes a core from what is being timed.
	redraw    = 500 * time.Millisecond
	lineEvery = 10 * time.Second
)

// A meter shows progress: a bar on a terminal, and else plain lines.
type meter struct {
	w        io.Writer
	terminal bool
	start    time.Time

	latest  atomic.Pointer[tune.Progress]
	printed time.Time
	bars    *mpb.Progress
	bar     *mpb.Bar
}

func newMeter(w io.Writer) *meter {
	f, isFile := w.(*os.File)
	return &meter{w: w, start: time.Now(), terminal: isFile && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"}
}

func (m *meter) show(p tune.Progress) {
	before := m.latest.Swap(&p)
	switch {
	case m.terminal && !p.Deadline.IsZero():
		if m.bar == nil {
			m.open(p.Deadline)
		}
		m.bar.SetCurrent(min(time.Since(m.start), p.Deadline.Sub(m.start)-time.Millisecond).Milliseconds())
	case before == nil || before.Activity != p.Activity || time.Since(m.printed) >= lineEvery:
		m.printed = time.Now()
		fmt.Fprintln(m.w, strings.TrimSuffix(doing(p)+"; "+timeLeft(p), "; "))
	}
}

func (m *meter) open(deadline time.Time) {
	m.bars = mpb.New(mpb.WithOutput(m.w), mpb.WithRefreshRate(redraw), mpb.WithWidth(30))
	m.bar = m.bars.AddBar(deadline.Sub(m.start).Milliseconds(),
		mpb.PrependDecorators(decor.Any(func(decor.Statistics) string { return fmt.Sprintf("%-36s", doing(*m.latest.Load())) })),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return timeLeft(*m.latest.Load()) })))
}

func (m *meter) close() {
	if m.bar != nil {
		m.bar.Abort(true)
		m.bars.Wait()
	}
}

func doing(p tune.Progress) string {
	text := strings.TrimSpace(p.Activity + " " + p.Problem)
	if p.Inputs > 0 {
		text += ", " + phrase.Count(p.Inputs, "input")
	}
	return text
}

func timeLeft(p tune.Progress) string {
	if p.Deadline.IsZero() {
		return ""
	}
	return span(max(0, time.Until(p.Deadline))) + " left"
}

// span writes a duration to the second, without zero parts at the end.
func span(d time.Duration) string {
	text := d.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	return text
}
