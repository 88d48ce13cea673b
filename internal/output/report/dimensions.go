package report

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/model"
)

const (
	// A number with no more distinct values than this is drawn in bands, if
	// they repeat.
	mostBands = 8
	// A dimension is judged on this many ranges of equal frequency.
	ranges = 6
)

// A dimension is something that the map can have along a side.
type dimension struct {
	axis
	values []float64 // for each row; NaN if missing
	// columns are those of the model that take its value.
	columns []int
	// cell says in which range each row lies.
	cell []int
}

func newDimension(title string, a model.Attribute, values []float64, columns []int) (d dimension, varies bool) {
	sorted := sortedFinite(values)
	distinct := len(slices.Compact(slices.Clone(sorted)))
	if distinct < 2 || len(sorted) < len(values)/2 {
		return d, false
	}
	d = dimension{values: values, columns: columns}
	switch {
	case a.Kind == model.Enum || a.Kind == model.Bool || distinct <= min(mostBands, len(sorted)/3):
		d.axis = bandedAxis(title, func(x float64) string { return label(valueText(a, x)) }, values...)
	case a.Log && sorted[len(sorted)/2] < sorted[len(sorted)-1]/4:
		d.axis = logAxis(title, phrase.Short, values...)
	default:
		d.axis = fittedAxis(title, phrase.Short, values...)
	}
	d.cell = lists.Map(values, func(x float64) int {
		below, _ := slices.BinarySearch(sorted, x)
		return min(ranges-1, below*ranges/len(sorted))
	})
	return d, true
}

func valueText(a model.Attribute, x float64) string {
	switch {
	case a.Kind == model.Bool:
		return strconv.FormatBool(x != 0)
	case a.Kind == model.Enum && x >= 0 && x < float64(len(a.Values)):
		return a.Values[int(x)]
	}
	return phrase.Digits(x, 6)
}

// sides returns the two dimensions that say most about which algorithm to take:
// the size, if it varies, and the attributes that add most. Where only one
// varies, the second is a single band.
func (s *section) sides(rows []row) (x, y dimension, ok bool) {
	sizes := lists.Map(rows, func(r row) float64 { return r.size })
	var candidates []dimension
	var sizeColumns []int
	for _, columns := range columnsByName(s.Model.Attributes) {
		finest := columns[len(columns)-1]
		a, values := s.Model.Attributes[finest], lists.Map(rows, func(r row) float64 { return r.Values[finest] })
		if slices.Equal(values, sizes) {
			sizeColumns = append(sizeColumns, columns...)
		} else if d, varies := newDimension(label(a.Name), a, values, columns); varies {
			candidates = append(candidates, d)
		}
	}
	shares := lists.Map(rows, func(r row) []float64 {
		return lists.Map(s.algorithms, func(name string) float64 {
			if cost, ran := r.best[name]; ran {
				return min(1, r.share(cost))
			}
			return 0
		})
	})
	flat := dimension{values: make([]float64, len(rows)), cell: make([]int, len(rows))}
	flat.axis = bandedAxis("", func(float64) string { return "" }, 0)
	takeBest := func(beside dimension) dimension {
		if len(candidates) == 0 {
			return flat
		}
		reach := lists.Map(candidates, func(d dimension) float64 { return reached(shares, beside, d) })
		i := slices.Index(reach, slices.Max(reach))
		best := candidates[i]
		candidates = slices.Delete(candidates, i, i+1)
		return best
	}
	x, ok = newDimension(s.sizeLabel(), model.Attribute{Log: true}, sizes, sizeColumns)
	if !ok {
		ok = len(candidates) > 0
		x = takeBest(flat)
	}
	return x, takeBest(x), ok
}

// columnsByName groups the columns that are levels of one attribute.
func columnsByName(attributes []model.Attribute) [][]int {
	return lists.Groups(lists.UpTo(len(attributes)), func(a, b int) bool { return attributes[a].Name == attributes[b].Name })
}

// reached returns the sum of the shares of the oracle that one gets by knowing
// only the ranges of two dimensions. shares has each algorithm's on each row.
func reached(shares [][]float64, x, y dimension) float64 {
	var cells [ranges * ranges][]float64
	for i, row := range shares {
		if math.IsNaN(x.values[i]) || math.IsNaN(y.values[i]) {
			continue
		}
		sums := &cells[x.cell[i]*ranges+y.cell[i]]
		if *sums == nil {
			*sums = make([]float64, len(row))
		}
		floats.Add(*sums, row)
	}
	total := 0.0
	for _, sums := range cells {
		if len(sums) > 0 {
			total += slices.Max(sums)
		}
	}
	return total
}
