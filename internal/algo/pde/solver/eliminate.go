package solver

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sort"
)

// An elimination is an approximate Cholesky factor of the network, after Kyng and
// Sachdeva. Taking out a point joins all its neighbours to each other, and a few
// random links with the same expectation stand in for those. It is about as good
// whatever the coefficients, and since it subtracts nothing, loses no digits to them.
type elimination struct {
	// places holds where a vector keeps each point, in the order of elimination.
	places []int
	pivots []float64
	// Point i passes the shares from starts[i] to starts[i+1] on to later points.
	starts []int
	shares []link
	work   []float64
}

// eliminate factorises the finest level. If the solve is cancelled, the factor is
// of no use.
func (s *solve) eliminate() *elimination {
	l, random := s.top, rand.New(rand.NewPCG(1, 2))
	// Red points go first, since none is the neighbour of another.
	var byColour [2][]int
	for p := range s.points() {
		byColour[p&1] = append(byColour[p&1], p)
	}
	later := byColour[black]
	random.Shuffle(len(later), func(i, j int) { later[i], later[j] = later[j], later[i] })
	order := append(byColour[red], later...)

	n := len(order)
	e := &elimination{places: make([]int, n), pivots: make([]float64, n), starts: make([]int, n+1), work: make([]float64, n)}
	turns := make([]int, 2*l.half)
	for i, p := range order {
		e.places[i] = l.at(p)
		turns[l.at(p)] = i
	}
	// A link is kept by the end that goes first.
	pending, ground := make([][]link, n), make([]float64, n)
	var star []link
	var heavier []float64
	for i, p := range order {
		if s.cancelledAt(i) {
			break
		}
		star = append(star[:0], pending[i]...)
		pending[i] = nil
		for _, edge := range l.links(p) {
			if turn := turns[l.at(edge.to)]; turn > i {
				star = append(star, link{turn, edge.weight})
			}
		}
		star = merged(star, e.work)
		// heavier[k] is the weight of the links from k on.
		heavier = append(heavier[:0], make([]float64, len(star)+1)...)
		for k, edge := range slices.Backward(star) {
			heavier[k] = heavier[k+1] + edge.weight
		}
		own, _ := l.conductances(p)
		ground[i] += own
		e.pivots[i] = ground[i] + heavier[0]
		for k, edge := range star {
			share := edge.weight / e.pivots[i]
			e.shares = append(e.shares, link{edge.to, share})
			ground[edge.to] += share * ground[i]
			if rest := star[k+1:]; len(rest) > 0 {
				draw := random.Float64() * heavier[k+1]
				other := rest[sort.Search(len(rest)-1, func(j int) bool { return heavier[k+2+j] <= draw })].to
				first := min(edge.to, other)
				pending[first] = append(pending[first], link{max(edge.to, other), share * heavier[k+1]})
			}
		}
		e.starts[i+1] = len(e.shares)
	}
	return e
}

// merged returns one link to each point, the lightest first. It overwrites links,
// and leaves the sums at zero, as it found them.
func merged(links []link, sums []float64) []link {
	for _, e := range links {
		sums[e.to] += e.weight
	}
	distinct := links[:0]
	for _, e := range links {
		if sums[e.to] > 0 {
			distinct = append(distinct, link{e.to, sums[e.to]})
			sums[e.to] = 0
		}
	}
	slices.SortFunc(distinct, func(a, b link) int { return cmp.Compare(a.weight, b.weight) })
	return distinct
}

// solve sets u to about A⁻¹·f.
func (e *elimination) solve(u, f []float64) {
	work := e.work
	for i, place := range e.places {
		work[i] = f[place]
	}
	for i, load := range work {
		for _, share := range e.shares[e.starts[i]:e.starts[i+1]] {
			work[share.to] += share.weight * load
		}
	}
	for i, place := range slices.Backward(e.places) {
		value := work[i] / e.pivots[i]
		for _, share := range e.shares[e.starts[i]:e.starts[i+1]] {
			value += share.weight * work[share.to]
		}
		work[i], u[place] = value, value
	}
}
