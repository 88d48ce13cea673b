package registry

import (
	"slices"

	"github.com/attune/attune/internal/run/call"
)

// A watcher is told of a problem's predictors.
type watcher struct {
	problem string
	use     func(candidates []*Entry)
	told    []*Entry
}

// Watch calls use with a problem's predictors, now and as part of every change to
// them, so that no call has to look for one. use must not change the registry.
func Watch(problem string, use func(candidates []*Entry)) {
	writing.Lock()
	defer writing.Unlock()
	w := &watcher{problem, use, entriesOf(problem)}
	use(w.told)
	watchers = append(watchers, w)
}

func (w *watcher) refresh() {
	if candidates := entriesOf(w.problem); !slices.Equal(candidates, w.told) {
		w.told = candidates
		w.use(candidates)
	}
}

func entriesOf(problem string) (of []*Entry) {
	for _, e := range entries {
		if e.Problem == problem {
			of = append(of, e)
		}
	}
	return of
}

// First returns the first of the predictors, in the order in which they suit this
// machine, that is usable, or nil.
func First(candidates []*Entry, usable func(*Predictor) bool) *Entry {
	for candidates = slices.Clone(candidates); len(candidates) > 0; {
		i := pick(candidates)
		if usable(&candidates[i].Predictor) {
			return candidates[i]
		}
		candidates = slices.Delete(candidates, i, i+1)
	}
	return nil
}

// Describe returns what Explain says of e, which is nil where no predictor is usable.
func (e *Entry) Describe(outdated bool) call.Model {
	if e == nil {
		return call.Model{Source: "built-in"}
	}
	return call.Model{
		Source: homeNames[e.home], File: e.file, Learner: e.Learner,
		Host: e.Host, CPU: e.CPU, SameHost: e.distance() == 0, Outdated: outdated,
	}
}
