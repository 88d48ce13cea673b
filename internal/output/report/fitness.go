package report

import (
	"cmp"
	"html/template"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg/draw"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/validate"
)

const (
	mostPoints     = 300 // along a curve over inputs
	mostBins       = 16  // of sizes
	mostLines      = 24  // algorithms in a plot
	enoughForLines = 40  // inputs
)

// fitnessPlots set each algorithm beside the adaptive choice.
type fitnessPlots struct {
	Fitness, Share template.HTML
	// BySize says that they run over sizes, and not over inputs in sorted order.
	BySize bool
	// Padded says that training inputs make up for too few others.
	Padded bool
	// Above says that a line rises visibly above the oracle.
	Above bool
}

// A contender is an algorithm, the predictor or the oracle.
type contender struct {
	cost  func(*row) (cost float64, ran bool)
	style draw.LineStyle
	shape shape
}

// contenders stand in the order of drawing: the most important last.
func (s *section) contenders() []contender {
	var all []contender
	for _, name := range slices.Backward(s.algorithms[:min(len(s.algorithms), mostLines)]) {
		i := s.inks[name]
		style := draw.LineStyle{Color: i.colour(), Width: 1.3}
		if i == 0 {
			style.Width = 0.6
		}
		all = append(all, contender{func(r *row) (float64, bool) { cost, ran := r.best[name]; return cost, ran }, style, i.shape()})
	}
	return append(all,
		contender{func(r *row) (float64, bool) { return r.oracle.cost, true }, dashed, nil},
		contender{func(r *row) (float64, bool) { return r.ourCost(), true }, draw.LineStyle{Color: black, Width: 2.2}, nil})
}

// A curve is a contender's line, in values and not yet in positions.
type curve struct {
	contender
	x, y []float64
}

func (c *curve) add(x, y float64) {
	if finite.Is(x) && finite.Is(y) {
		c.x, c.y = append(c.x, x), append(c.y, y)
	}
}

func (c *curve) on(chart *chart) []position {
	line := make([]position, len(c.x))
	for i := range line {
		line[i] = chart.at(c.x[i], c.y[i])
	}
	return line
}

// Contest returns nil if there are too few inputs for a line.
func (s *section) Contest() *fitnessPlots {
	rows := s.scored
	if len(rows) < enoughForLines {
		rows = s.all()
	}
	if len(rows) < 2 {
		return nil
	}
	bins := sizeBins(rows)
	plots := &fitnessPlots{BySize: len(bins) > 1, Padded: len(rows) > len(s.scored)}
	var fitnesses, shares []curve
	positive := s.positive(rows)
	for _, who := range s.contenders() {
		var fitness, share curve
		if plots.BySize {
			fitness, share = s.binned(who, bins, positive)
		} else {
			fitness, share = s.sorted(who, rows)
		}
		fitnesses, shares = append(fitnesses, fitness), append(shares, share)
	}
	x := linearAxis("inputs, from best to worst", percentTick, 0, 1)
	if plots.BySize {
		x = logAxis(s.sizeLabel(), phrase.Short, fitnesses[len(fitnesses)-1].x...)
	}
	all := func(curves []curve) []float64 {
		return slices.Concat(lists.Map(curves, func(c curve) []float64 { return c.y })...)
	}
	plots.Above = slices.ContainsFunc(all(shares), func(share float64) bool { return share > 1.02 })
	plots.Fitness = drawCurves(x, fittedAxis(s.fitnessLabel(), s.fitnessTick, all(fitnesses)...), fitnesses, plots.BySize)
	plots.Share = drawCurves(x, linearAxis("share of the oracle", percentTick, append(all(shares), 0, 1)...), shares, plots.BySize)
	return plots
}

func drawCurves(x, y axis, curves []curve, marked bool) template.HTML {
	c := newChart(x, y)
	for _, curve := range curves {
		line := curve.on(c)
		c.lines(curve.style, line)
		if curve.shape != nil && marked {
			c.marks(curve.style.Color, curve.shape, 1+curve.style.Width, true, line...)
		}
	}
	return c.svg(halfWidth, halfHeight+30)
}

// sizeBins groups the rows by equal ratios of size.
func sizeBins(rows []row) [][]row {
	rows = slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return cmp.Compare(a.size, b.size) })
	least, greatest := rows[0].size, rows[len(rows)-1].size
	if least <= 0 || least == greatest {
		return nil
	}
	n := min(mostBins, max(3, math.Floor(math.Sqrt(float64(len(rows))))))
	bins := make([][]row, int(n))
	for _, r := range rows {
		i := int(min(n-1, n*math.Log(r.size/least)/math.Log(greatest/least)))
		bins[i] = append(bins[i], r)
	}
	return slices.DeleteFunc(bins, func(bin []row) bool { return len(bin) == 0 })
}

// positive reports whether every contender's fitness is above 0 on all the rows.
// Lines that were averaged in different ways could not be compared.
func (s *section) positive(rows []row) bool {
	for _, who := range s.contenders() {
		for i := range rows {
			if cost, ran := who.cost(&rows[i]); ran && s.fitness(cost) <= 0 {
				return false
			}
		}
	}
	return true
}

// binned returns a contender's typical fitness and its mean share of the oracle
// in each bin. One that ran on only some of a bin's inputs is set off from the
// oracle by what it lost on those, so that easy inputs do not make it look good.
// Typical is the geometric mean if all fitnesses are positive, and else the mean.
func (s *section) binned(who contender, bins [][]row, positive bool) (fitness, share curve) {
	fitness.contender, share.contender = who, who
	for _, bin := range bins {
		var own, oracle, shares []float64
		for i := range bin {
			if cost, ran := who.cost(&bin[i]); ran {
				own, oracle = append(own, s.fitness(cost)), append(oracle, s.fitness(bin[i].oracle.cost))
				shares = append(shares, bin[i].share(cost))
			}
		}
		if len(own) == 0 {
			continue
		}
		size := stat.GeometricMean(lists.Map(bin, func(r row) float64 { return r.size }), nil)
		whole := lists.Map(bin, func(r row) float64 { return s.fitness(r.oracle.cost) })
		if positive {
			fitness.add(size, stat.GeometricMean(whole, nil)*stat.GeometricMean(own, nil)/stat.GeometricMean(oracle, nil))
		} else {
			fitness.add(size, stat.Mean(whole, nil)+stat.Mean(own, nil)-stat.Mean(oracle, nil))
		}
		share.add(size, stat.Mean(shares, nil))
	}
	return fitness, share
}

// sorted returns a contender's fitnesses and shares, each from best to worst.
func (s *section) sorted(who contender, rows []row) (fitness, share curve) {
	var costs, losses []float64
	for i := range rows {
		if cost, ran := who.cost(&rows[i]); ran {
			costs, losses = append(costs, cost), append(losses, -rows[i].share(cost))
		}
	}
	fitness, share = ranked(costs, len(rows), mostPoints/4), ranked(losses, len(rows), mostPoints/4)
	fitness.contender, share.contender = who, who
	fitness.y, share.y = lists.Map(fitness.y, s.fitness), lists.Map(share.y, func(loss float64) float64 { return -loss })
	return fitness, share
}

// ranked returns up to most of the values in rising order, against their rank
// as a share of so many inputs.
func ranked(values []float64, inputs, most int) curve {
	var c curve
	for i, x := range slices.Sorted(slices.Values(values)) {
		c.add((float64(i)+0.5)/float64(inputs), x)
	}
	c.x, c.y = spaced(c.x, most), spaced(c.y, most)
	return c
}

// speedupPlot shows each input's gain over the best single configuration.
type speedupPlot struct {
	Plot          template.HTML
	Better, Worse float64 // shares of the inputs, by more than a tenth
	Least, Most   float64
	Omitted       int    // inputs without a ratio
	Legend        []chip // of the algorithms that have bars
}

// Speedups returns nil if there are no ratios to compare.
func (s *section) Speedups() *speedupPlot {
	type gain struct {
		ratio float64
		ink   ink
	}
	var gains []gain
	var possible []float64
	rows := s.counted()
	for _, r := range rows {
		if ratio := validate.Share(r.single.cost, r.ourCost()); r.single.configuration != "" && ratio > 0 && finite.Is(ratio) {
			gains, possible = append(gains, gain{ratio, s.inks[r.ours.algorithm]}), append(possible, validate.Share(r.single.cost, r.oracle.cost))
		}
	}
	if len(gains) < 2 {
		return nil
	}
	slices.SortStableFunc(gains, func(a, b gain) int { return cmp.Compare(a.ratio, b.ratio) })
	p := &speedupPlot{Least: gains[0].ratio, Most: gains[len(gains)-1].ratio, Omitted: len(rows) - len(gains)}
	for _, g := range gains {
		if g.ratio > 1/missShare {
			p.Better += 1 / float64(len(gains))
		} else if g.ratio < missShare {
			p.Worse += 1 / float64(len(gains))
		}
	}
	oracle := ranked(possible, len(gains), mostPoints)
	c := newChart(linearAxis("inputs, sorted", percentTick, 0, 1), logAxis(s.Gain(), phrase.ShortFactor, slices.Concat(oracle.y, []float64{p.Least, p.Most, 0.9, 1.1})...))
	gains = spaced(gains, mostPoints)
	bars, base := make([][][]position, len(palette)), c.y.place(1)
	for i, g := range gains {
		left, right, top := float64(i)/float64(len(gains)), float64(i+1)/float64(len(gains)), c.y.place(g.ratio)
		bars[g.ink] = append(bars[g.ink], []position{{left, base}, {right, base}, {right, top}, {left, top}})
	}
	for i, polygons := range bars {
		if len(polygons) > 0 {
			c.areas(ink(i).colour(), polygons...)
		}
	}
	p.Legend = slices.DeleteFunc(s.Legend(), func(entry chip) bool { return bars[entry.Ink] == nil })
	c.lines(draw.LineStyle{Color: black, Width: 0.7}, []position{{0, base}, {1, base}})
	c.lines(dashed, oracle.on(c))
	p.Plot = c.svg(fullWidth, halfHeight)
	return p
}
