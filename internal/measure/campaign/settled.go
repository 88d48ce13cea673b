package campaign

import (
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// Where a run is about as quick as choosing one, nobody sets a budget to get a number of
// runs. Such a search ends once twice as many runs have brought next to nothing.
const (
	quickRun = 20 * time.Millisecond
	// The answers are first noted after so many runs for each parameter and input.
	settleRunsPerParameter, settleRunsPerInput = 40, 4
	// They are compared on up to settleInputs, and leastProgress is the mean gain
	// that keeps the search going.
	settleInputs  = 32
	leastProgress = 0.0005
)

// A checkpoint holds the answers after some runs.
type checkpoint struct {
	results int
	answers map[table.ModelKey]problem.Configuration
}

// settled reports whether a search of quick runs has stopped making progress.
func (s *dearSearch) settled() bool {
	p := &s.pace
	first := settleRunsPerParameter*len(s.Space.Problem.Parameters) + settleRunsPerInput*len(s.open)
	if p.given > 0 || p.results < max(first, 2*s.checkpoint.results) || p.perRun() > quickRun {
		return false
	}
	start := time.Now()
	defer func() { p.choosing += time.Since(start) }()
	before, scale := s.checkpoint, worker.ScaleOf(s.Space.Problem.Fitness)
	s.checkpoint = checkpoint{p.results, map[table.ModelKey]problem.Configuration{}}
	var gains []float64
	for i := 0; i < len(s.open); i += 1 + len(s.open)/settleInputs {
		in := s.open[i]
		now, estimate, ok := s.model.Best(in)
		if !ok {
			continue
		}
		s.checkpoint.answers[table.ModelKeyOf(in)] = now
		if then, known := before.answers[table.ModelKeyOf(in)]; known {
			gains = append(gains, 1-validate.Share(scale.Cost(estimate.Fitness), scale.Cost(s.model.Estimate(in, then).Fitness)))
		}
	}
	return len(gains) > 0 && stat.Mean(gains, nil) < leastProgress
}
