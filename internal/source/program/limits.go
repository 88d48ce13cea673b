package program

import (
	"cmp"
	"math"
	"sync"
	"time"

	"github.com/attune/attune/internal/source/program/process"
)

const (
	// A command that is not measured may take this many times the spec's timeout.
	untimedFactor = 3

	// Without a timeout, a command may take so many times the longest that it has
	// taken on the same input, or else on any.
	sameInputFactor, otherInputFactor = 10, 100
	// That is at least a tenth of the budget, between these bounds.
	leastFloor, greatestFloor = 2 * time.Second, 10 * time.Second
	// A run that passed that limit gets this many times as long when it is tried again.
	retryFactor = 3
	// never is the limit of a command of which nothing is known yet. The tuner ends it.
	never = math.MaxInt64 / (2 * retryFactor)
)

// limits works out how long commands may take. It is safe for concurrent use.
type limits struct {
	// timeout is the spec's, or 0.
	timeout, budget time.Duration

	mu sync.Mutex
	// longest holds the time of the longest finished run of each command: on each
	// input, and under the input "" on any.
	longest map[limitKey]time.Duration
	overran map[limitKey]bool
}

// A limitKey names a command by its key in the spec.
type limitKey struct{ command, input, configuration string }

func newLimits(timeout, budget time.Duration) *limits {
	return &limits{timeout: timeout, budget: budget, longest: map[limitKey]time.Duration{}, overran: map[limitKey]bool{}}
}

func (l *limits) of(key limitKey) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	here, anywhere := l.longest[limitKey{command: key.command, input: key.input}], l.longest[limitKey{command: key.command}]
	switch {
	case l.timeout > 0 && key.command == "command":
		return l.timeout
	case l.timeout > 0:
		return untimedFactor * l.timeout
	case key.command == "generate" || key.command == "describe":
		return max(l.budget, otherInputFactor*anywhere) // passing this one ends the tuning
	case anywhere == 0:
		return never
	}
	limit := max(cmp.Or(sameInputFactor*here, otherInputFactor*anywhere), min(max(l.budget/10, leastFloor), greatestFloor))
	if l.overran[key] {
		return retryFactor * limit
	}
	return limit
}

// note records how a command ended.
func (l *limits) note(key limitKey, result process.Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case result.End == process.TimedOut:
		l.overran[key] = true
	case result.End == process.Exited && result.State.Success():
		for _, k := range []limitKey{{command: key.command, input: key.input}, {command: key.command}} {
			l.longest[k] = max(l.longest[k], result.Wall)
		}
	}
}
