package feasible

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/problem"
)

// The errors of Find.
var (
	ErrNone     = errors.New("no configuration meets the constraints")
	ErrNotFound = errors.New("none of the configurations that were tried meets the constraints, and there are too many to try all; narrow the ranges, or give defaults that meet them")
)

const (
	// Checks is the usual limit of a Finder: some seconds' work.
	Checks = 1 << 24
	// quickChecks is the most that is spent on each of the quick ways of looking.
	quickChecks = 1 << 16
	// longestScan is the most values of one parameter that a repair tries.
	longestScan = 256
)

// A Finder looks for the points that a constraint allows.
type Finder struct {
	Space   *Space
	Allowed func(problem.Configuration) bool
	Rand    *rand.Rand
	// Limit is the size of the largest space in which every point is checked. In
	// a larger one the finder gives up after a quarter as many checks.
	Limit int

	checks int
	found  []Point
	seen   map[string]bool
}

// Find returns up to want different points that are allowed, and whether there
// are no others. Without any, it returns ErrNone if it checked every point, and
// else ErrNotFound.
func (f *Finder) Find(want int) (points []Point, all bool, err error) {
	f.checks, f.found, f.seen = 0, nil, map[string]bool{}
	size := f.Space.size(float64(f.Limit))
	if size > float64(4*want) {
		quick := int(min(size, quickChecks, float64(f.Limit)))
		for f.checks < quick && len(f.found) < want {
			f.try(f.Space.Random(f.Rand))
		}
		f.guess(want, 2*quick)
	}
	switch {
	case len(f.found) >= want:
		return f.found[:want], false, nil
	case size <= float64(f.Limit):
		return f.checkAll(want)
	case len(f.found) == 0:
		f.guess(1, f.Limit/4)
		f.guess(want, min(f.checks+quickChecks, f.Limit/4))
	}
	if len(f.found) == 0 {
		return nil, false, ErrNotFound
	}
	return f.found, false, nil
}

// All returns every point that is allowed, or false if there are more than most,
// or more than the limit to check.
func (f *Finder) All(most int) ([]Point, bool) {
	if math.IsInf(f.Space.size(float64(f.Limit)), 1) {
		return nil, false
	}
	var points []Point
	f.each(func(p Point) { points = append(points, slices.Clone(p)) })
	if len(points) > most {
		return nil, false
	}
	return points, true
}

// checkAll returns an even sample of the allowed points.
func (f *Finder) checkAll(want int) (points []Point, all bool, err error) {
	count := 0
	f.each(func(p Point) {
		count++
		if count <= want {
			points = append(points, slices.Clone(p))
		} else if i := f.Rand.IntN(count); i < want {
			copy(points[i], p)
		}
	})
	if count == 0 {
		return nil, true, ErrNone
	}
	return points, count <= want, nil
}

// each visits the allowed points of a finite space.
func (f *Finder) each(visit func(Point)) {
	p := make(Point, len(f.Space.Parameters))
	var from func(i int, c problem.Configuration)
	from = func(i int, c problem.Configuration) {
		switch {
		case i == len(p):
			if f.Allowed(c) {
				visit(p)
			}
		case !f.Space.inEffect(p, i):
			p[i] = math.NaN()
			from(i+1, c)
		default:
			q := &f.Space.Parameters[i]
			for k := range int(Count(q.Field)) {
				p[i] = Nth(q.Field, k)
				from(i+1, c.With(q.Name, q.Value(p[i])))
			}
		}
	}
	from(0, problem.Configuration{})
}

func (f *Finder) allows(p Point) bool {
	f.checks++
	return f.Allowed(f.Space.Configuration(p))
}

func (f *Finder) try(p Point) {
	if f.allows(p) {
		f.keep(p)
	}
}

func (f *Finder) keep(p Point) {
	if key := p.Key(); !f.seen[key] {
		f.seen[key] = true
		f.found = append(f.found, p)
	}
}

// guess tries the kinds of values that constraints tend to ask for, and walks on
// from the points that it has.
func (f *Finder) guess(want, checks int) {
	for turn := 0; f.checks < checks && len(f.found) < want; turn++ {
		if len(f.found) > 0 && turn%2 == 1 {
			f.try(f.shifted(f.found[f.Rand.IntN(len(f.found))]))
			continue
		}
		p := f.likelyPoint()
		if turn%32 > 0 || len(p) == 0 {
			f.try(p)
			continue
		}
		changed := f.Rand.IntN(len(p))
		if len(f.found) > 0 {
			x := p[changed]
			p = slices.Clone(f.found[f.Rand.IntN(len(f.found))])
			if !math.IsNaN(x) && !math.IsNaN(p[changed]) {
				f.Space.Set(p, changed, x)
			}
		}
		if f.allows(p) || f.Repair(p, changed) {
			f.keep(p)
		}
	}
}

// shifted returns p with an amount or a factor moved from one range to another,
// which keeps their sum or their product. If that leaves a range, it returns p.
func (f *Finder) shifted(p Point) Point {
	if len(p) < 2 {
		return p
	}
	pair := f.Rand.Perm(len(p))[:2]
	from, to := p[pair[0]], p[pair[1]]
	by := float64(1 + f.Rand.IntN(12))
	values := [][2]float64{{from - by, to + by}, {from / by, to * by}, {to, from}}[f.Rand.IntN(3)]
	moved := slices.Clone(p)
	for k, i := range pair {
		q, x := &f.Space.Parameters[i], values[k]
		if !IsRange(q.Field) || f.Space.governs[i] || !(x >= q.Min && x <= q.Max) || q.Kind == problem.Int && x != math.Floor(x) {
			return p
		}
		moved[i] = x
	}
	return moved
}

// likelyPoint draws most of its values in one manner, since constraints on many
// parameters want them all small, all round or all equal.
func (f *Finder) likelyPoint() Point {
	usual, scale := manner(f.Rand.IntN(int(manners))), f.Rand.Float64()
	return f.Space.Make(func(i int) float64 {
		m := usual
		if f.Rand.IntN(len(f.Space.Parameters)+1) == 0 {
			m = manner(f.Rand.IntN(int(manners)))
		}
		return m.draw(f.Space.Parameters[i].Field, scale, f.Rand)
	})
}

// Repair looks for a value of one parameter, other than kept, that makes p
// allowed. It changes p, and reports whether it found one.
func (f *Finder) Repair(p Point, kept int) bool {
	if len(p) < 2 {
		return false
	}
	i := (kept + 1 + f.Rand.IntN(len(p)-1)) % len(p)
	if math.IsNaN(p[i]) {
		return false
	}
	field := f.Space.Parameters[i].Field
	count := int(min(Count(field), longestScan))
	start := f.Rand.IntN(count)
	for k := range count {
		x := Nth(field, (start+k)%count)
		if Count(field) > longestScan {
			x = manner(k%int(manners)).draw(field, f.Rand.Float64(), f.Rand)
		}
		f.Space.Set(p, i, x)
		if f.allows(p) {
			return true
		}
	}
	return false
}

// A manner is a way of drawing a value.
type manner int

const (
	even manner = iota
	small
	large
	alike
	powerOfTwo
	oneDigit
	manners
)

// draw returns a value of f. The scale, from 0 to 1, is shared by a point's values.
func (m manner) draw(f problem.Field, scale float64, rng *rand.Rand) float64 {
	u := rng.Float64()
	switch m {
	case small:
		return At(f, u*scale*scale*scale)
	case large:
		return At(f, 1-u*scale*scale*scale)
	case alike:
		return At(f, scale)
	}
	x := At(f, u)
	if m == even || !IsRange(f) || x <= 0 {
		return x
	}
	if m == powerOfTwo {
		least := math.Ceil(math.Log2(max(f.Min, min(1, f.Max/1024))))
		x = math.Exp2(least + math.Floor(u*scale*(math.Floor(math.Log2(f.Max))+1-least)*1.5))
	} else {
		x = finite.Round(x, 1)
	}
	return min(max(x, f.Min), f.Max)
}
