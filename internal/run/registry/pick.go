package registry

import (
	"math"

	"github.com/attune/attune/internal/run/machine"
)

// here is the machine that predictors are picked for. Tests stand in for others.
var here = machine.Here

// distance tells how unlike this machine the one that trained e is.
func (e *Entry) distance() float64 {
	if e.Hardware == "" {
		return math.Inf(1)
	}
	return here().Distance(e.CPU, e.Hardware)
}

// pick returns the index of the one to use among a problem's predictors. It
// looks at the machine only if there is a choice.
//
// The latest home decides that has a predictor of this kind of host, or one that
// is meant for any: the only one in a model file, or one that does not describe
// its host. Failing that, the nearest host's is taken, whatever its home.
func pick(candidates []*Entry) int {
	if len(candidates) == 1 {
		return 0
	}
	nearest, least := 0, math.Inf(1)
	for _, home := range [...]Home{Loaded, Environment, Generated, Shipped} {
		var own []int
		for i, e := range candidates {
			if e.home == home {
				own = append(own, i)
			}
		}
		for _, i := range own {
			if candidates[i].Host == "" && home != Shipped || home >= Environment && len(own) == 1 {
				return i
			}
		}
		unstated := -1
		for _, i := range own {
			e, rival := candidates[i], candidates[nearest]
			switch d := e.distance(); {
			case d == 0:
				return i
			case e.Hardware == "" && home != Shipped:
				unstated = i
			case d < least || d == least && rival.home == home && e.Host < rival.Host:
				nearest, least = i, d
			}
		}
		if unstated >= 0 {
			return unstated
		}
	}
	return nearest
}
