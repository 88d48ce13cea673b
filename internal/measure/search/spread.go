package search

import (
	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/problem"
)

// Spread returns n values that span a number's range, or all values of an enum or a bool.
func Spread(p problem.Parameter, n int) (values []problem.Value) {
	if !feasible.IsRange(p.Field) {
		for i := range int(feasible.Count(p.Field)) {
			values = append(values, p.Value(float64(i)))
		}
		return values
	}
	for i := range n {
		values = append(values, at(p, float64(i)/float64(n-1)))
	}
	return values
}

// Around returns n values of a number that lie within a share of its range from v.
// It returns none for an enum or a bool.
func Around(p problem.Parameter, v problem.Value, share float64, n int) (values []problem.Value) {
	for i := 0; i < n && feasible.IsRange(p.Field); i++ {
		values = append(values, at(p, feasible.Position(p.Field, v.Float())+share*(2*float64(i+1)/float64(n+1)-1)))
	}
	return values
}
