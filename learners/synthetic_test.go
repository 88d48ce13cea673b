package learners

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/attune/attune/model"
)

// sortingTable imitates the measurements of a sorting problem: 4 free columns, 7
// sampled attributes at 3 levels, and variants of 5 algorithms on one worker or
// many, whose times have the given relative noise. The configurations depend on
// their number alone.
func sortingTable(rows, configurations int, noise float64, seed uint64) *Table {
	t := &Table{Problem: "sort", Relative: true, StepCost: 1, Attributes: []model.Attribute{
		{Name: "size", Kind: model.Int, Log: true},
		{Name: "type", Kind: model.Enum, Values: []string{"int16", "int32", "int64", "float64"}},
		{Name: "processors", Kind: model.Int},
		{Name: "warm", Kind: model.Bool},
	}}
	for _, name := range []string{"disorder", "bits", "duplicates", "runs", "skew", "spare", "other"} {
		for level := 1; level <= 3; level++ {
			t.Attributes = append(t.Attributes, model.Attribute{Name: name, Level: level, Kind: model.Float})
		}
	}
	for k := range configurations {
		t.Configurations = append(t.Configurations, model.Configuration{Text: fmt.Sprint("variant=", k)})
	}
	random := rand.New(rand.NewPCG(seed, 1))
	for range rows {
		in := randomSortInput(random)
		row := Row{Values: []float64{in.size, float64(in.kind), in.processors, float64(random.IntN(2))}, Costs: make([]float64, 4)}
		for _, truth := range []float64{in.disorder, in.bits / 64, in.duplicates, math.Sqrt(in.disorder), in.skew, random.Float64(), random.Float64()} {
			for level := range 3 {
				sample := min(in.size/4, float64(int(16)<<(2*level)))
				row.Values = append(row.Values, truth+random.NormFloat64()*0.5*math.Sqrt((truth+0.01)/sample))
				row.Costs = append(row.Costs, 10+6*sample)
			}
		}
		for k := range configurations {
			row.Fitness = append(row.Fitness, in.time(k)*math.Exp(noise*random.NormFloat64()))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

type sortInput struct {
	kind                                               int
	size, processors, disorder, bits, duplicates, skew float64
}

func randomSortInput(random *rand.Rand) sortInput {
	in := sortInput{kind: random.IntN(4), size: math.Floor(math.Exp2(5 + 18*random.Float64())), processors: float64(1 + random.IntN(2)), disorder: 1}
	in.bits = []float64{16, 32, 64, 64}[in.kind]
	switch u := random.Float64(); random.IntN(6) {
	case 0:
		in.disorder = u * u * u
	case 1:
		in.bits = 4 + u*(in.bits-4)
	case 2:
		in.duplicates = u
	case 3:
		in.skew = u
	}
	return in
}

// time returns what configuration k takes, in nanoseconds.
func (in sortInput) time(k int) float64 {
	n, depth := in.size, math.Log2(in.size)
	variant := float64(k / 10)
	var time float64
	switch k % 5 {
	case 0: // quicksort
		time = 1.6 * n * depth * (1 - 0.7*in.duplicates) * (1 + 0.02*variant)
	case 1: // radix sort, with wider digits in later variants
		digit := 8 + variant
		time = math.Ceil(min(in.bits, depth+4+30*in.skew)/digit) * (n*(1.8+0.1*variant+0.15*max(depth-17, 0)) + 3*math.Exp2(digit))
	case 2: // an adaptive merge sort
		time = n * (1.5 + 2.5*depth*in.disorder) * (1 + 0.03*math.Abs(variant-1))
	case 3: // a vector quicksort, for wide keys only
		if in.kind == 0 {
			return math.Inf(1)
		}
		time = 100 + n*depth*[]float64{0, 0.3, 0.6, 0.7}[in.kind]*(1-0.4*in.duplicates)*(1+0.01*variant)
	case 4: // sample sort
		time = 3000 + n*(4+0.45*depth)*(1-0.8*in.duplicates)*(1+0.04*math.Abs(variant-depth/8))
	}
	if k/5%2 == 1 && in.processors > 1 {
		time = 20000 + time/(1.9-0.1*float64(k%5%4))
	}
	return time
}

// meanLoss returns a model's loss on a table whose rows are all measured.
func meanLoss(t *Table, m *model.Model) float64 {
	total := 0.0
	for i := range t.Rows {
		row := &t.Rows[i]
		o, best := t.Evaluate(m, row), math.Inf(1)
		for _, f := range row.Fitness {
			best = min(best, f)
		}
		if ours := row.Fitness[o.Configuration] + o.Overhead; t.Relative {
			total += 1 - best/ours
		} else {
			total += ours - best
		}
	}
	return total / float64(len(t.Rows))
}
