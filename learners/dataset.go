package learners

import (
	"cmp"
	"hash/fnv"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// A dataset is what one fit may see of a table.
//
// Learners predict a configuration k, which stands for rankings[k]: k first,
// then what best stands in for it. So they never meet an inapplicable one.
type dataset struct {
	*preparedTable
	rows     []int32 // in random order, so that a prefix is a sample
	rankings [][]int
	// losses[i][k] is what rankings[k] loses on row i, accuracy penalty
	// included. It is nil for a row outside the training set.
	losses [][]float64
	lambda float64
	scale  float64 // the least mean loss of one configuration; never 0
	// constraints returns those of each configuration, stated and learned.
	constraints func() [][]model.Constraint

	budget float64 // work that the fit may do
	random *rand.Rand
}

// rankingSample bounds the rows from which stand-ins are chosen.
const rankingSample = 256

func (c *preparedTable) newDataset(rows []int32, lambda float64, random *rand.Rand) *dataset {
	d := &dataset{preparedTable: c, rows: shuffled(rows, random), losses: make([][]float64, len(c.examples)), lambda: lambda}
	d.fillLosses()
	if slices.ContainsFunc(d.rows, func(i int32) bool { return slices.Max(c.examples[i].fitness) > maxMagnitude }) {
		// A general order gives the first estimate of what falling through costs.
		general := d.rank(d.rows, nil, d.meanLosses(d.rows))
		d.fallThrough(func(int) []int { return general })
	}
	overall := d.meanLosses(d.rows)
	sample := d.rows[:min(len(d.rows), rankingSample)]
	for k := range c.Configurations {
		won := lists.Filter(sample, func(i int32) bool { return c.examples[i].label == k })
		d.rankings = append(d.rankings, d.rank(sample, []int{k}, d.shrunkLosses(won, overall)))
	}
	d.fallThrough(func(k int) []int { return d.rankings[k] })
	d.scale = cmp.Or(slices.Min(d.meanLosses(d.rows)), 1e-9)
	d.constraints = sync.OnceValue(d.findConstraints)
	return d
}

// fillLosses sets the loss of each configuration on its own. An inapplicable
// one starts with the row's greatest.
func (d *dataset) fillLosses() {
	k := len(d.Configurations)
	store := make([]float64, len(d.rows)*k)
	greatest := 0.0
	for n, i := range d.rows {
		e := &d.examples[i]
		d.losses[i] = store[n*k : (n+1)*k]
		for c, f := range e.fitness {
			if e.applicable(c) {
				d.losses[i][c] = d.loss(f, e.best)
			}
		}
		greatest += slices.Max(d.losses[i]) / float64(len(d.rows))
	}
	// A miss costs lambda times the greatest loss there is: all of it where
	// loss is relative, and otherwise that of the worst choice, or of a run.
	penalty := d.lambda
	if !d.Relative {
		penalty *= cmp.Or(max(greatest, d.typicalFitness()), 1)
	}
	for _, i := range d.rows {
		e, losses := &d.examples[i], d.losses[i]
		for c := range losses {
			if e.applicable(c) && !d.acceptable(e, c) {
				losses[c] += penalty
			}
		}
		worst := slices.Max(losses)
		for c := range losses {
			if !e.applicable(c) {
				losses[c] = worst
			}
		}
	}
}

// typicalFitness returns the mean magnitude of the best fitness.
func (d *dataset) typicalFitness() float64 {
	total := 0.0
	for _, i := range d.rows {
		total += max(d.examples[i].best, -d.examples[i].best)
	}
	return total / float64(len(d.rows))
}

// fallThrough gives each inapplicable configuration the loss of its stand-in,
// and a trifle more, so that the stand-in itself is preferred.
func (d *dataset) fallThrough(ranking func(k int) []int) {
	for _, i := range d.rows {
		e := &d.examples[i]
		for k := range e.Fitness {
			if !e.applicable(k) {
				d.losses[i][k] = d.losses[i][e.firstApplicable(ranking(k))]*(1+1e-9) + 1e-12
			}
		}
	}
}

// rank extends head to an order of all configurations. While there are rows to
// which nothing ranked so far applies, the next entry is the one that loses the
// least on them, drawn towards expected. The rest follow by expected loss.
func (d *dataset) rank(rows []int32, head []int, expected []float64) []int {
	ranking := slices.Clone(head)
	for {
		if len(ranking) > 0 {
			last := ranking[len(ranking)-1]
			rows = lists.Filter(rows, func(i int32) bool { return !d.examples[i].applicable(last) })
		}
		if len(rows) == 0 {
			break
		}
		losses, next := d.shrunkLosses(rows, expected), -1
		for k, loss := range losses {
			applies := func(i int32) bool { return d.examples[i].applicable(k) }
			if (next < 0 || loss < losses[next]) && slices.ContainsFunc(rows, applies) {
				next = k
			}
		}
		ranking = append(ranking, next)
	}
	rest := lists.Without(lists.UpTo(len(expected)), ranking...)
	slices.SortStableFunc(rest, func(a, b int) int { return cmp.Compare(expected[a], expected[b]) })
	return append(ranking, rest...)
}

// sumLosses returns each configuration's weighted loss over the rows.
func (d *dataset) sumLosses(rows []int32) []float64 {
	sums := make([]float64, len(d.Configurations))
	for _, i := range rows {
		floats.AddScaled(sums, d.examples[i].weight, d.losses[i])
	}
	return sums
}

func (d *dataset) meanLosses(rows []int32) []float64 {
	sums := d.sumLosses(rows)
	floats.Scale(1/d.weightOf(rows), sums)
	return sums
}

// shrinkage is the weight, in rows, of what is expected before rows are seen.
const shrinkage = 2

// shrunkLosses returns mean losses over the rows, drawn towards expected. Where
// a few rows leave configurations tied, the one that does well more widely wins.
func (d *dataset) shrunkLosses(rows []int32, expected []float64) []float64 {
	return shrink(d.sumLosses(rows), d.weightOf(rows), expected)
}

func shrink(sums []float64, weight float64, expected []float64) []float64 {
	means := make([]float64, len(sums))
	for k, sum := range sums {
		means[k] = (sum + shrinkage*expected[k]) / (weight + shrinkage)
	}
	return means
}

// labelCounts returns the weight of the rows on which each configuration is the best.
func (d *dataset) labelCounts(rows []int32) []float64 {
	counts := make([]float64, len(d.Configurations))
	for _, i := range rows {
		counts[d.examples[i].label] += d.examples[i].weight
	}
	return counts
}

// holdOut splits the rows, by group, into a part to fit on and the given third
// to test on. With too few groups, both parts are all the rows.
func (d *dataset) holdOut(third int) (fit, test []int32) {
	thirds := map[string]int{}
	next := 0
	for _, i := range d.rows {
		group := d.examples[i].Group
		at, seen := thirds[group]
		if !seen || group == "" {
			at, next = next%3, next+1
			thirds[group] = at
		}
		if at == third {
			test = append(test, i)
		} else {
			fit = append(fit, i)
		}
	}
	if next < 3 {
		return d.rows, d.rows
	}
	return fit, test
}

// scoring returns a model, still without a form, whose ranking k starts with configuration k.
func (d *dataset) scoring() *model.Model {
	m := d.blank()
	m.Rankings = slices.Clip(d.rankings)
	return m
}

// constant returns a model that always puts configuration k first.
func (d *dataset) constant(k int) *model.Model {
	m := d.blank()
	m.Rankings, m.Tree = [][]int{d.rankings[k]}, model.Tree{{Inputs: len(d.rows)}}
	return m
}

// cost returns a model's mean loss on training rows, attributes and prediction included.
func (d *dataset) cost(m *model.Model, rows []int32) float64 {
	total := 0.0
	for _, i := range rows {
		e := &d.examples[i]
		o := d.Evaluate(m, e.Row)
		total += e.weight * (d.losses[i][o.Configuration] + d.loss(e.best+o.Overhead, e.best))
	}
	return total / d.weightOf(rows)
}

// newRandom returns the generator for one purpose under a seed.
func newRandom(seed uint64, purpose string) *rand.Rand {
	h := fnv.New64a()
	h.Write([]byte(purpose))
	return rand.New(rand.NewPCG(seed, h.Sum64()))
}

func shuffled[T any](s []T, random *rand.Rand) []T {
	s = slices.Clone(s)
	random.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
	return s
}

// forEach calls do(0) … do(n-1) on all cores.
func forEach(n int, do func(i int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	wg.Wait()
}
