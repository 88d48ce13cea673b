package validate_test

import (
	"fmt"

	"github.com/attune/attune/validate"
)

// Two configurations were timed twice on each of two inputs. The predictor
// chooses the first on both, which is right once.
func ExampleJudge() {
	cases := []validate.Case{
		{Pick: []float64{1.1, 3}, Score: []float64{1, 3}},
		{Pick: []float64{8, 4.2}, Score: []float64{8, 4}},
	}
	f := validate.Judge("always the first", cases, []validate.Choice{{Configuration: 0}, {Configuration: 0}})
	fmt.Printf("share of the oracle %.2f, accuracy %.2f\n", f.Share, f.Accuracy)
	// Output: share of the oracle 0.75, accuracy 0.50
}
