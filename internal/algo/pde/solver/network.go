package solver

import (
	"iter"
	"math"
)

// Where coefficients differ by many digits from point to point, the grid's geometry
// says little about the equation. It is then seen as a network of conductances, in
// which the boundary is the ground, and a is a conductance to it.

// points yields the number of each unknown on the finest level, and its index in U.
func (s *solve) points() iter.Seq2[int, int] {
	return func(yield func(p, index int) bool) {
		m := s.Interior()
		for row := range m[y] * m[z] {
			j, k := 1+row%m[y], 1+row/m[y]
			for i := 1; i <= m[x]; i++ {
				if !yield(s.top.number([3]int{i, j, k}), s.Row(j, k)+i) {
					return
				}
			}
		}
	}
}

// A link is a conductance to another point.
type link struct {
	to     int
	weight float64
}

// links returns those of point p: down and then up along each axis.
func (l *level) links(p int) (links [6]link) {
	for d, step := range [3]int{1, l.row, l.slice} {
		edges := l.variable.Edges[d]
		links[2*d] = link{p - step, edges[l.at(p)]}
		links[2*d+1] = link{p + step, edges[l.at(p+step)]}
	}
	return links
}

func (l *level) isUnknown(p int) bool { return l.variable.Shift[l.at(p)] >= 0 }

// conductances returns that of point p to the ground, and that to all.
func (l *level) conductances(p int) (ground, all float64) {
	ground = l.variable.Shift[l.at(p)]
	all = ground
	for _, e := range l.links(p) {
		all += e.weight
		if !l.isUnknown(e.to) {
			ground += e.weight
		}
	}
	return ground, all
}

// A branch joins a point to its parent in a tree. Both are places in a vector, and
// place 0, which holds no unknown, is the ground.
type branch struct {
	place, parent int
	weight        float64
}

// A tree joins all points to the ground. Parents come before their children.
type tree []branch

// strongestTree is Prim's algorithm. It takes the weights between two powers of two
// as equal, and those in the order found, which keeps the tree shallow.
func (s *solve) strongestTree() tree {
	type offer struct {
		from int
		link
	}
	l := s.top
	var queues [1 << 11][]offer
	strongest := 0
	add := func(from int, e link) {
		exponent := int(math.Float64bits(e.weight) >> 52)
		queues[exponent] = append(queues[exponent], offer{from, e})
		strongest = max(strongest, exponent)
	}
	for p := range s.points() {
		if ground, _ := l.conductances(p); ground > 0 {
			add(0, link{p, ground})
		}
	}
	t, joined := make(tree, 0, l.unknowns()), make([]bool, 2*l.half)
	for strongest >= 0 && !s.cancelledAt(len(t)) {
		if len(queues[strongest]) == 0 {
			strongest--
			continue
		}
		next := queues[strongest][0]
		queues[strongest] = queues[strongest][1:]
		place := l.at(next.to)
		if joined[place] {
			continue
		}
		joined[place] = true
		t = append(t, branch{place, next.from, next.weight})
		for _, e := range l.links(next.to) {
			if l.isUnknown(e.to) && !joined[l.at(e.to)] {
				add(place, e)
			}
		}
	}
	return t
}

// cancelledAt looks at the context at a few of the steps of a long loop.
func (s *solve) cancelledAt(step int) bool { return step%4096 == 4095 && s.ctx.Err() != nil }

// energy returns a bound on rᵀA⁻¹r, and overwrites r. No flow that drains r to the
// ground has less energy than the true one, and the tree allows just one.
func (t tree) energy(r []float64) (sum float64) {
	for i := len(t) - 1; i >= 0; i-- {
		flow := r[t[i].place]
		r[t[i].parent] += flow
		sum += flow * (flow / t[i].weight)
	}
	return sum
}
