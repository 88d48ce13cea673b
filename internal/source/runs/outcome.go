package runs

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/problem"
)

// maxMagnitude is the largest fitness that learners take. Programs write larger
// ones to say that a run failed.
const maxMagnitude = 1e100

// skipped is the status of a row that tells nothing.
const skipped problem.Status = math.MaxUint8

// statusWords holds what people and other tuners call each status, beside our own names.
var statusWords = map[problem.Status][]string{
	problem.OK:            {"success", "succeeded", "complete", "completed", "done", "finished", "pass", "passed"},
	problem.CutOff:        {"cutoff", "pruned", "censored"},
	problem.NotApplicable: {"n/a", "unsupported", "infeasible", "invalid"},
	problem.Wrong:         {"incorrect", "mismatch"},
	problem.Crashed:       {"crash", "fail", "failed", "failure", "error", "killed"},
	problem.Hung:          {"timeout", "time out", "timed out"},
	problem.OutOfMemory:   {"oom", "memout"},
	skipped:               {"skipped", "running", "waiting", "pending", "cancelled", "canceled"},
}

func parseStatus(cell string) (problem.Status, bool) {
	word := strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(cell))
	for status, words := range statusWords {
		if word == status.String() && status != skipped || slices.Contains(words, word) {
			return status, true
		}
	}
	return 0, false
}

// readOutcomes gives each row its status, and the spec its fitness and accuracy.
func (r *reader) readOutcomes() error {
	r.spec.Fitness = problem.Fitness{Name: r.Fitness, Unit: r.unit}
	if r.Maximise {
		r.spec.Fitness.Goal = problem.Maximise
	}
	if r.accuracy != nil {
		r.spec.Accuracy = &problem.Accuracy{Name: r.Accuracy, Threshold: r.Threshold, Satisfaction: r.Satisfaction}
	}
	r.statuses = make([]problem.Status, len(r.places))
	stated := map[string]problem.Status{"": problem.OK}
	var left []int
	finished := false
	for row := range r.places {
		word := r.status.At(row).Enum()
		status, ok := stated[word]
		if !ok {
			status, ok = parseStatus(word)
			stated[word] = status
		}
		v := r.fitness.At(row)
		switch x := v.Float(); {
		case !ok:
			return fmt.Errorf("%s, column %q: %.40q is no status; write ok, cut off, not applicable, wrong, crashed, hung or out of memory",
				r.place(row), r.status.Name, word)
		case status > problem.CutOff:
		case v.Kind() == 0 && status == problem.CutOff, math.Abs(x) > maxMagnitude && x < 0 == r.Maximise:
			status = problem.Hung
		case v.Kind() == 0:
			status = skipped
		case math.Abs(x) > maxMagnitude:
			return fmt.Errorf("%s, column %q: %v is beyond the limit of %v", r.place(row), r.Fitness, x, maxMagnitude)
		default:
			finished = true
		}
		r.statuses[row] = status
		if status == skipped {
			left = append(left, row)
		}
	}
	if !finished {
		return fmt.Errorf("no row has a finished run with a number in column %q", r.Fitness)
	}
	if len(left) > 0 {
		r.notef("rows with no %q and no status of failure are skipped (%d in all), the first on %s", r.Fitness, len(left), r.place(left[0]))
	}
	return nil
}

// rows yields those that are not skipped.
func (r *reader) rows(yield func(int32) bool) {
	for row, status := range r.statuses {
		if status != skipped && !yield(int32(row)) {
			return
		}
	}
}
