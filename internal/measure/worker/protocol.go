// Package worker runs a problem's code in a child process, so that a crash, a
// hang or a memory blow-up is a status to record and not the end of the run.
//
// The child is the same binary, which must call [Serve] before anything else.
package worker

import (
	"fmt"
	"math"
	"time"

	"github.com/attune/attune/problem"
)

// workerVariable marks a process as the child. It holds the memory limit.
const workerVariable = "ATTUNE_WORKER"

// exitOutOfMemory is the child's exit status when it passes its memory limit.
const exitOutOfMemory = 97

// A Kind says what a contestant is.
type Kind uint8

// The kinds of contestant.
const (
	Configured Kind = iota // a configuration
	Learned                // the predictor given to UseModel
	Shipped                // the predictor that the library comes with
	Peer                   // a rival
	InUse                  // a second predictor given to UseModel
)

// A Contestant is something to run on the loaded input.
type Contestant struct {
	Kind Kind
	// Configuration and Peer say which one, for those kinds.
	Configuration problem.Configuration
	Peer          string
}

// A runRequest is a contestant as it is sent.
type runRequest struct {
	Kind                Kind
	Configuration, Peer string
}

func (c Contestant) request() runRequest { return runRequest{c.Kind, c.Configuration.String(), c.Peer} }

// A sample is the outcome of one run.
type sample struct {
	Status problem.Status
	// Fitness is per call. After a cut-off it is a lower bound.
	Fitness  float64
	Accuracy float64
	// Seconds is how long the timed part took, over all calls of the batch.
	Seconds float64
	Message string
}

// checked returns s, or a failure if its figures are no numbers.
func (s sample) checked() sample {
	if s.Status == problem.OK && (math.IsNaN(s.Fitness) || math.IsInf(s.Fitness, 0) || math.IsNaN(s.Accuracy)) {
		return sample{Status: problem.Wrong, Message: fmt.Sprintf("the fitness is %v and the accuracy %v", s.Fitness, s.Accuracy)}
	}
	return s
}

// Attributes describes the input that the child holds.
type Attributes struct {
	// Values and Costs hold each of the problem's readings, and the seconds
	// that it takes to compute.
	Values, Costs []float64
}

// A request has exactly one of its parts set.
type request struct {
	Load     *loadRequest
	Grow     int
	Describe bool
	Resolve  []string
	Run      *runRequest
	Turns    *turnsRequest
	Model    *modelRequest
}

type turnsRequest struct {
	Order  []runRequest
	Rounds int
}

type modelRequest struct {
	Kind Kind
	File []byte
}

type loadRequest struct {
	Problem string
	Recipe  string
	Size    int64
	Seed    uint64
	Name    string
	Column  string
	Folder  string // where columns are stored
}

type response struct {
	Error      string
	Attributes Attributes
	// Resolved holds, for each configuration, what it amounts to; "" if it
	// does not apply.
	Resolved []string
	Sample   sample
	// Turns holds the contestants' fitnesses in each round.
	Turns [][]float64
	// Worked is the child's processor time so far.
	Worked time.Duration
}
