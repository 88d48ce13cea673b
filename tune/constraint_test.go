package tune_test

import (
	"context"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
)

// blocking is best at the largest block, which must not exceed the size. The
// problem states that, or else only declines such runs.
func blocking(t *testing.T, stated bool) *problem.Problem {
	d := problem.Definition[int]{
		Name: "blocking", Fitness: problem.Fitness{Name: "cost"},
		Attributes: []problem.AttributeOf[int]{problem.Count("size", func(size int) int { return size })},
		Parameters: []problem.Parameter{problem.Choice("block", "8", "512", "16384")},
		Traits:     problem.Traits{Inputs: problem.Named("10", "100", "1000", "10000", "100000")},
		Generate:   func(in problem.Input, _ *problem.Column) (int, error) { return strconv.Atoi(in.Name) },
		Execute: func(_ context.Context, size int, c problem.Configuration, _ time.Duration) problem.Outcome {
			if blockOf(c) <= size {
				return problem.Outcome{Fitness: 1 / float64(blockOf(c))}
			}
			if stated {
				t.Errorf("%v ran on a size of %d", c, size)
			}
			return problem.Outcome{Status: problem.NotApplicable}
		},
	}
	if stated {
		d.Constraints = func(c problem.Configuration) []model.Constraint {
			operands := []model.Expression{{Op: model.Number, Number: float64(blockOf(c))}, {Op: model.Column}}
			return []model.Constraint{{Text: "block <= size", Holds: model.Expression{Op: "<=", Of: operands}}}
		}
	}
	return problem.MustDefine(d)
}

func blockOf(c problem.Configuration) int {
	block, _ := strconv.Atoi(c.Enum("block"))
	return block
}

func TestTheModelFileAloneNeverAnswersWithWhatCannotRun(t *testing.T) {
	t.Parallel()
	for _, stated := range []bool{true, false} {
		o := options(t, "blocking", 0)
		o.Learners, o.NoGenerate = nil, false
		install(t, o, blocking(t, stated))
		p, err := tune.OpenPredictor(t.Context(), nil, tune.PredictOptions{Model: strings.TrimSuffix(o.DB, ".db") + ".model.json"})
		if err != nil {
			t.Fatal(err)
		}
		winners := map[int]int{10: 8, 100: 8, 1000: 512, 10_000: 512, 100_000: 16384}
		for tenths := 10; tenths <= 60; tenths++ {
			size := int(math.Round(math.Pow(10, float64(tenths)/10)))
			c, err := p.Predict(t.Context(), map[string]string{"size": strconv.Itoa(size)})
			if want, measured := winners[size]; err != nil || blockOf(c) > size || measured && blockOf(c) != want {
				t.Errorf("stated %v: size %d gets %v, error %v", stated, size, c, err)
			}
		}
		if c, err := p.Predict(t.Context(), map[string]string{"size": "7"}); stated && err == nil {
			t.Errorf("nothing is allowed, and the answer is %v", c)
		}
	}
}
