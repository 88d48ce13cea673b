package verdict

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/problem"
)

const (
	// A part of the inputs is named if it has partInputs, and surely gains
	// partLead more than the whole.
	partInputs = 5
	partLead   = 0.02
)

// Most says where the gain is greatest, such as "on nearly sorted input above 10⁵ keys".
// It returns "" if no part of the inputs stands out.
func Most(p *problem.Problem, pairs []Pair) string {
	var names []string
	parts := map[string][]float64{}
	for i := range pairs {
		for _, name := range partsOf(p, pairs[i].Input) {
			if parts[name] == nil {
				names = append(names, name)
			}
			parts[name] = append(parts[name], pairs[i].Log())
		}
	}
	overall, highest := math.Log(GainOf(pairs).Speedup), math.Inf(-1)
	names = slices.DeleteFunc(names, func(name string) bool {
		return len(parts[name]) < partInputs || lowerBound(parts[name]) < overall+partLead
	})
	for _, name := range names {
		highest = max(highest, lowerBound(parts[name]))
	}
	// Of the parts that gain about the most, the widest says the most.
	most := ""
	for _, name := range names {
		if lowerBound(parts[name]) > highest-partLead/2 && len(parts[name]) > len(parts[most]) {
			most = name
		}
	}
	return most
}

// partsOf names the parts that an input belongs to, those that need fewer words first.
func partsOf(p *problem.Problem, in problem.Input) []string {
	const leastExponent, greatestExponent = 2, 10
	var sizes []string
	for exponent := leastExponent; exponent <= greatestExponent; exponent++ {
		side := "below "
		if float64(in.Size) >= math.Pow10(exponent) {
			side = "above "
		}
		sizes = append(sizes, strings.TrimSpace(side+powerOfTen(exponent)+" "+p.SizeUnit))
	}
	kind := ""
	if in.Column != "" {
		kind = "your data"
	} else if p.Label != nil {
		kind = p.Label(in.Recipe)
	}
	if kind == "" {
		return sizes
	}
	parts := append(slices.Clip(sizes), "on "+kind)
	for _, size := range sizes {
		parts = append(parts, "on "+kind+" "+size)
	}
	return parts
}

func powerOfTen(exponent int) string {
	raised := []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")
	return "10" + strings.Map(func(digit rune) rune { return raised[digit-'0'] }, strconv.Itoa(exponent))
}
