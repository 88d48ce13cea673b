package learners

import "math"

// rowCost returns a row's loss under a tree, with the price of its path.
func (g *costGrower) rowCost(n *node, i int32) float64 {
	if n.isLeaf() {
		return g.losses[i][n.choice]
	}
	e, column := &g.examples[i], n.test.Column
	next := n.no
	if n.test.Passes(e.Values[column]) {
		next = n.yes
	}
	g.refiner.spent += 15
	cost := e.stepPrice + g.price(i, column, g.paid)
	g.pay(g.paid, column, 1)
	cost += g.rowCost(next, i)
	g.pay(g.paid, column, -1)
	return cost
}

func (g *costGrower) total(n *node, rows []int32) float64 {
	total := 0.0
	for _, i := range rows {
		total += g.examples[i].weight * g.rowCost(n, i)
	}
	return total
}

// refit replaces each test, from the root down, by the one that best sends rows
// to the subtree that serves them better. A greedy test was chosen before those
// subtrees existed.
func (g *costGrower) refit(n *node, r region) {
	if n.isLeaf() {
		return
	}
	g.refitTest(n, r)
	yes, no := g.refiner.divide(r, &n.test)
	g.pay(g.paid, n.test.Column, 1)
	g.refit(n.yes, yes)
	g.refit(n.no, no)
	g.pay(g.paid, n.test.Column, -1)
}

func (g *costGrower) refitTest(n *node, r region) {
	// Only rows that care take part, so a threshold falls midway between those.
	s := g.refiner
	g.pay(g.paid, n.test.Column, 1)
	for _, i := range r.rows {
		w := g.examples[i].weight
		s.vectors[2*i], s.vectors[2*i+1] = w*g.rowCost(n.yes, i), w*g.rowCost(n.no, i)
		s.marks[i] = s.vectors[2*i] != s.vectors[2*i+1]
	}
	g.pay(g.paid, n.test.Column, -1)
	caring, _ := s.divideMarked(r)
	s.enter(caring)

	// The best test of the present column, and the most promising other column.
	columns := []int{n.test.Column}
	least := math.Inf(1)
	for j := range r.sorted {
		if cost := s.best(caring, j, false).impurity; j != columns[0] && cost < least {
			cost += g.testPrice(r.rows, j, g.paid)
			if cost < least {
				columns, least = append(columns[:1], j), cost
			}
		}
	}
	least = g.total(n, r.rows) * (1 + 1e-12)
	yes, no := n.yes, n.no
	for _, j := range columns {
		found := s.best(caring, j, true)
		if math.IsInf(found.impurity, 1) {
			continue
		}
		for _, rival := range [...]node{{test: found.test, yes: yes, no: no}, {test: found.test, yes: no, no: yes}} {
			if cost := g.total(&rival, r.rows); cost < least {
				*n, least = rival, cost
			}
		}
	}
}
