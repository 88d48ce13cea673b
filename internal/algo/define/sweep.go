package define

import "github.com/attune/attune/problem"

// Sweep returns the sweep of parameters in a configuration, such as
// "algorithm=radix workers=one". It panics on a mistake.
func Sweep(base string, parameters []string, inputs ...problem.Input) problem.Sweep {
	return problem.Sweep{Parameters: parameters, Base: mustParse(base), Inputs: inputs}
}

// Input returns an input of a sweep, from a recipe such as "order=random type=int64".
// It panics on a mistake.
func Input(size int64, recipe string) problem.Input {
	return problem.Input{Recipe: mustParse(recipe), Size: size}
}

func mustParse(text string) problem.Values {
	values, err := problem.ParseValues(text)
	if err != nil {
		panic(err)
	}
	return values
}
