package training

import (
	"errors"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// recorded is the layout of a recipe that states its strides.
const recorded = "recorded"

// shape names the attributes that tell one recorded product from another.
var shape = []string{"m", "n", "k", "type", "processors", "trans_a", "trans_b", "alignment"}

// fromCall returns the product that was recorded.
func fromCall(fields problem.Values, env problem.Env) (problem.Input, error) {
	m, n, k := fields.Int("m"), fields.Int("n"), fields.Int("k")
	ta, tb := fields.Int("trans_a"), fields.Int("trans_b")
	element := slices.Index(gemm.TypeNames, fields.Enum("type"))
	form := gemm.Form{TransA: gemm.Transpose(ta), TransB: gemm.Transpose(tb), Scales: fields.Int("scales") != 0}
	switch function := fields.Enum("function"); {
	case function == "Pack" || function == "MatMulPacked":
		return problem.Input{}, errors.New("a packed B has one algorithm")
	case min(m, n, k) < 1 || max(m, n, k) > math.MaxInt32 || element < 0 || min(ta, tb) < 0 || max(ta, tb) > int(gemm.ConjTrans):
		return problem.Input{}, errors.New("it is empty, or no product")
	case !gemm.IsPredicted(kernel.Type(element), form, m, n, k, &call.Options{Reproducible: fields.Bool("reproducible")}):
		return problem.Input{}, errors.New("it is too small to ask the predictor")
	}
	recipe := problem.Values{}.WithEnum("type", fields.Enum("type")).WithEnum("strides", recorded).
		WithInt("m", m).WithInt("n", n).WithInt("k", k).WithInt("trans_a", ta).WithInt("trans_b", tb).
		With("max_scratch", fields.Get("max_scratch")).With("reproducible", fields.Get("reproducible")).WithBool("scales", form.Scales)
	if workers := fields.Int("processors"); workers > 0 && workers < env.Processors {
		recipe = recipe.WithInt("workers", workers)
	}
	if fields.Int("batch") > 1 {
		recipe = recipe.WithInt("workers", 1) // its workers have a product each
	}
	elements := 0.0
	for _, x := range []struct {
		stride             string
		rows, cols, turned int
	}{{"stride_a", m, k, ta}, {"stride_b", k, n, tb}, {"stride_c", m, n, 0}} {
		if x.turned != 0 {
			x.rows, x.cols = x.cols, x.rows
		}
		stride := max(x.cols, fields.Int(x.stride))
		if x.rows == 1 {
			stride = x.cols
		}
		recipe, elements = recipe.WithInt(x.stride, stride), elements+float64(x.rows)*float64(stride)
	}
	if elements*float64(kernel.Type(element).Size()) > float64(env.Memory) {
		return problem.Input{}, errors.New("it is too large to make in the memory here")
	}
	return problem.Input{Recipe: recipe, Size: int64(m) * int64(n) * int64(k)}, nil
}

// recordedSides returns those of a recorded product. In a smaller version of it, the
// longest are halved.
func recordedSides(in problem.Input) (m, n, k int) {
	sides := []int{in.Recipe.Int("m"), in.Recipe.Int("n"), in.Recipe.Int("k")}
	for int64(sides[0])*int64(sides[1])*int64(sides[2])/3*2 > in.Size {
		sides[slices.Index(sides, slices.Max(sides))] /= 2
	}
	return sides[0], sides[1], sides[2]
}
