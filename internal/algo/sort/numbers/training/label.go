package training

import (
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/problem"
)

// label names the kind of input that a recipe makes.
func label(recipe problem.Values) string {
	switch order, distribution := recipe.Enum("order"), recipe.Enum("distribution"); {
	case order == pattern.Sorted || order == pattern.Tail || order == pattern.Jitter:
		return "nearly sorted input"
	case order != pattern.Random:
		return "partly ordered input"
	case distribution == pattern.Few:
		return "input with few distinct keys"
	case distribution == pattern.Zipf || distribution == pattern.LogNormal || distribution == pattern.Pareto || distribution == pattern.LogUniform:
		return "skewed input"
	}
	return "shuffled input"
}
