package spec

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/problem"
)

// ParseValue reads the text of a field's value. It does not look at the range.
// Text for "missing", which is "", "?" or "NaN", gives the zero Value.
func ParseValue(f problem.Field, text string) (problem.Value, error) {
	if f.Kind == problem.Enum && slices.Contains(f.Values, text) {
		return problem.EnumValue(text), nil
	}
	if text == "" || text == "?" || strings.EqualFold(text, "nan") {
		return problem.Value{}, nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && f.Kind == problem.Int {
		return problem.IntValue(n), nil // a float64 would round a large one
	}
	switch x, err := strconv.ParseFloat(text, 64); {
	case f.Kind == problem.Enum:
		return problem.Value{}, fmt.Errorf("%q has no value %q%s", f.Name, text, Suggest(text, f.Values))
	case f.Kind == problem.Bool:
		b, err := strconv.ParseBool(text)
		if err != nil {
			return problem.Value{}, fmt.Errorf("%q must be true or false, not %q", f.Name, text)
		}
		return problem.BoolValue(b), nil
	case err != nil || math.IsInf(x, 0):
		return problem.Value{}, fmt.Errorf("%q must be a number such as 1500 or 0.25, not %q", f.Name, text)
	case f.Kind == problem.Int && (x != math.Trunc(x) || math.Abs(x) >= math.MaxInt64):
		return problem.Value{}, fmt.Errorf("%q must be a whole number, not %q", f.Name, text)
	default:
		return f.Value(x), nil
	}
}
