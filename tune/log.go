package tune

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/output/phrase"
)

// A log takes what the steps have to tell the user: progress now, and notes at the end.
type log struct {
	show func(Progress) // may be nil
	// deadline and runLimit say when measuring ends. Each is zero if there is none.
	deadline time.Time
	runLimit int
	entries  []note
	// warned holds the problems whose budget was said to be too small.
	warned []string
}

// A note is a text on some problems, or on none.
type note struct {
	problems []string
	text     string
}

func newLog(show func(Progress)) *log { return &log{show: show} }

func (l *log) progress(activity, name string, inputs int) {
	if l.show != nil {
		l.show(Progress{Activity: activity, Problem: name, Inputs: inputs, Deadline: l.deadline, RunLimit: l.runLimit})
	}
}

// search shows the progress of a search by the model, and warns once of a budget
// that is too small for it.
func (l *log) search(name string, p campaign.Progress) {
	progress := Progress{
		Activity: "searching", Problem: name, Deadline: l.deadline,
		Runs: p.Runs, RunLimit: l.runLimit, Best: p.Best.String(), Gain: p.Gain,
	}
	if p.Enough > 0 && !slices.Contains(l.warned, name) {
		l.warned = append(l.warned, name)
		progress.Warning = fmt.Sprintf("%s: the budget allows too few runs to learn much; that takes at least %s, and a later call adds to this one",
			name, phrase.Span(max(time.Second, p.Enough)))
		l.note(progress.Warning)
	}
	if l.show != nil {
		l.show(progress)
	}
}

// note adds texts, each only once.
func (l *log) note(texts ...string) {
	for _, text := range texts {
		l.entry(text)
	}
}

// noteOn adds a text on a problem. Problems with the same text share one note.
func (l *log) noteOn(name, text string) {
	if n := l.entry(text); !slices.Contains(n.problems, name) {
		n.problems = append(n.problems, name)
	}
}

func (l *log) entry(text string) *note {
	i := slices.IndexFunc(l.entries, func(n note) bool { return n.text == text })
	if i < 0 {
		i = len(l.entries)
		l.entries = append(l.entries, note{text: text})
	}
	return &l.entries[i]
}

func (l *log) notes() (texts []string) {
	for _, n := range l.entries {
		if len(n.problems) > 0 {
			n.text = strings.Join(n.problems, ", ") + ": " + n.text
		}
		texts = append(texts, n.text)
	}
	return texts
}
