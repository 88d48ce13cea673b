package campaign

import (
	"cmp"
	"fmt"
	"time"
)

const (
	// mostRuns ends a search that was given no number of runs. The model learns
	// little from more, and takes ever longer to fit.
	mostRuns = 5000
	// runsPerInput is the number that a limit on inputs stands for.
	runsPerInput = 10
	// fewestRuns teach something, and with fewer the budget is too small.
	fewestRuns = 25
	// Choosing runs may take this share of the time. With the reports of progress,
	// and the model's last fit, that stays within a fifth of the budget.
	choosingShare = 0.17
	// Validation is worth runs where the budget has room for so many, and where
	// their number is given, one in validationPart of at least validatedRuns.
	validatedInTime, validatedRuns, validationPart = 120, 400, 12
)

// A DearLimit says when a search by the model ends.
type DearLimit struct {
	Limit
	// Latest is the end if nothing is to be validated, and no earlier than Until.
	Latest time.Time
	// Budget is that of all steps together, even if the ends lie far beyond it.
	Budget time.Duration
}

// A BudgetError says that not one run finished in the budget.
type BudgetError struct {
	Problem string
	// Waited is the longest that a run was given, and Enough the least budget that can do.
	Waited, Enough time.Duration
}

func (e *BudgetError) Error() string {
	return fmt.Sprintf("problem %q: no run finished in %v, so the budget is too small: give one of %v or more, or a number of runs instead",
		e.Problem, e.Waited.Round(time.Second/10), e.Enough.Round(time.Second))
}

// A pace shares out the runs and the time of a search.
type pace struct {
	DearLimit
	start time.Time
	// given is the number of runs that the user allows, or 0.
	given, jobs int
	// manyInputs says that validation has inputs to try that were never trained on.
	manyInputs bool

	// results counts those so far, finished the runs that gave a fitness, and refused
	// the configurations that did not apply.
	results, finished, refused int
	// running is the time that all runs took, and choosing that for picking them.
	running, choosing time.Duration
	// longest is that of a finished run, and abandoned of one that was given up.
	longest, abandoned time.Duration
}

// perRun returns the time by which each run moves the search on.
func (p *pace) perRun() time.Duration { return p.running / time.Duration(max(1, p.results)*p.jobs) }

// affordable returns the number of runs that fit in all the time.
func (p *pace) affordable() int {
	return p.results + int(min(mostRuns, float64(time.Until(p.Latest))/float64(max(1, p.perRun()))))
}

// validates reports whether runs and time are left for validation.
func (p *pace) validates() bool {
	if p.given > 0 {
		return p.manyInputs && p.Until.Before(p.Latest) && min(p.given, p.affordable()) >= validatedRuns
	}
	return p.affordable() >= validatedInTime
}

func (p *pace) end() time.Time {
	if p.validates() {
		return p.Until
	}
	return p.Latest
}

// allowed returns the number of runs at which the search ends.
func (p *pace) allowed() int {
	switch {
	case p.given > 0 && p.validates():
		return p.given - p.given/validationPart
	case p.given > 0:
		return p.given
	}
	return cmp.Or(runsPerInput*p.Inputs, mostRuns)
}

func (p *pace) planned() int { return min(p.allowed(), p.affordable()) }

// fits reports whether there is room for one more run after those started.
func (p *pace) fits(started int) bool {
	// A result that took no run still counts, or refusals could go on for ever.
	return started < p.allowed() && p.results < p.allowed()+mostRuns && time.Until(p.end()) > p.perRun()*time.Duration(p.jobs)
}

// spare returns the share of its time that choosing has left so far. Where runs are
// counted, that time is earned run by run, however quick they are.
func (p *pace) spare() float64 {
	earned := max(float64(time.Since(p.start)), float64(p.end().Sub(p.start))*float64(p.results+fewestRuns)/float64(p.planned()+fewestRuns))
	return 1 - float64(p.choosing)/(choosingShare*earned)
}

// enough returns the budget that would do, if this one is too small; else 0.
func (p *pace) enough() time.Duration {
	switch {
	case p.finished == 0:
		return fewestRuns * p.abandoned
	case p.affordable() < min(fewestRuns, p.allowed()):
		share := float64(p.Latest.Sub(p.start)) / float64(p.Budget)
		return time.Duration(float64(min(fewestRuns, p.allowed())+1) * float64(p.perRun()) / min(1, share))
	}
	return 0
}
