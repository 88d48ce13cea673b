package campaign

import (
	"fmt"
	"time"

	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/table"
)

// next returns the run to make, or nil if none is worth making now.
func (s *dearSearch) next() *task {
	if len(s.checks) > 0 {
		t := s.checks[0]
		s.checks = s.checks[1:]
		return t
	}
	run, cheap := s.cheapChoice()
	t := new(task)
	if !cheap {
		var ok bool
		run, ok = s.askUnclaimed()
		if !ok {
			return nil
		}
		t.asked = &run
	}
	t.input, t.configuration = s.pool.byKey[table.ModelKeyOf(run.Input)], s.Space.Configuration(run.Configuration)
	t.observation = t.input.seeds[t.input.started[t.configuration]%len(t.input.seeds)]
	t.input.started[t.configuration]++
	return t
}

// askUnclaimed asks until the model chooses a run that no other searcher is making.
// Theirs stay pending, so that it looks elsewhere until their results come in.
func (s *dearSearch) askUnclaimed() (bayes.Run, bool) {
	taken := map[string]int{}
	for {
		run, ok := s.ask()
		if !ok || s.Claim == nil {
			return run, ok
		}
		name := fmt.Sprintf("%q %q %v", s.Space.Problem.Name, run.Input.ID, run.Configuration)
		repeat := s.model.Estimate(run.Input, run.Configuration).Runs + taken[name]
		if s.Claim(fmt.Sprint(name, " ", repeat)) {
			return run, true
		}
		taken[name]++
	}
}

// ask lets the model choose, with as much effort as there is time for.
func (s *dearSearch) ask() (bayes.Run, bool) {
	const remembered, ample = 32, 0.3
	s.model.SetEffort(s.pace.spare() / ample)
	s.model.SetRuns(s.earlierRuns + s.pace.planned())
	start := time.Now()
	run, ok := s.model.Ask()
	s.exact = s.model.Exact()
	s.pace.choosing += time.Since(start)
	if ok {
		s.recent = append(s.recent[max(0, len(s.recent)+1-remembered):], run)
	}
	return run, ok
}

// cheapChoice returns a run that takes no thought, while choosing has used up its
// time: a configuration that the model chose lately, on any input. Where that would
// tell nothing new, it is one drawn at random.
func (s *dearSearch) cheapChoice() (bayes.Run, bool) {
	if s.pace.spare() > 0 || len(s.recent) == 0 {
		return bayes.Run{}, false
	}
	in := s.open[s.rng.IntN(len(s.open))]
	c, ok := s.recent[s.rng.IntN(len(s.recent))].Configuration, true
	started := s.pool.byKey[table.ModelKeyOf(in)].started
	if s.exact && started[s.Space.Configuration(c)] > 0 {
		c, ok = s.Space.Search.Random(s.rng)
	}
	k := s.Space.Configuration(c)
	return bayes.Run{Input: in, Configuration: c}, ok && !s.RuledOut(k) && (!s.exact || started[k] == 0)
}
