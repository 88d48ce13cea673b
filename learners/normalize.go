package learners

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/model"
)

// normalize turns rows of attribute values into points whose distances mean
// something. A number is standardised, after a logarithm if its attribute says
// so or its tail is heavy; an enum has a coordinate for each value; a missing
// value lies at the mean and sets a coordinate of its own. Constant columns are left out.
func normalize(attributes []model.Attribute, values [][]float64) [][]float64 {
	return encode(newInputs(attributes, values), values)
}

func encode(inputs []model.Input, values [][]float64) [][]float64 {
	points := newMatrix(len(values), len(inputs))
	for i, row := range values {
		column := func(j int) float64 { return row[j] }
		for n := range inputs {
			points[i][n] = inputs[n].Value(column)
		}
	}
	return points
}

// newInputs fits the coordinates of normalize, as many as a dense layer may have.
func newInputs(attributes []model.Attribute, values [][]float64) []model.Input {
	inputs := []model.Input{}
	add := func(f model.Factor, center, scale float64) {
		if finite.Is(center) && finite.Is(scale) && len(inputs) < model.MaxWidth {
			inputs = append(inputs, model.Input{Term: model.Term{f}, Center: center, Scale: scale})
		}
	}
	for j, a := range attributes {
		var present []float64
		for _, row := range values {
			if !math.IsNaN(row[j]) {
				present = append(present, row[j])
			}
		}
		if len(present) == 0 {
			continue
		}
		if len(present) < len(values) {
			add(model.Factor{Column: j, Of: model.IsMissing}, 0, 1)
		}
		if slices.Min(present) == slices.Max(present) {
			continue
		}
		if a.Kind == model.Enum {
			counts := make([]float64, len(a.Values))
			for _, x := range present {
				counts[int(x)]++
			}
			for v, count := range counts {
				if count > 0 {
					add(model.Factor{Column: j, Of: model.Equals, Value: v}, count/float64(len(present)), math.Sqrt2)
				}
			}
			continue
		}
		f := model.Factor{Column: j}
		if a.Log || math.Abs(stat.Skew(present, nil)) > 3 {
			f.Of = model.SignedLog
		}
		for n, x := range present {
			present[n] = f.Apply(x)
		}
		mean, deviation := stat.PopMeanStdDev(present, nil)
		add(f, mean, 1/deviation)
	}
	return inputs
}

// points returns the training rows as normalised points, and the inputs that make them.
func (d *dataset) points() ([][]float64, []model.Input) {
	values := d.values()
	inputs := newInputs(d.Attributes, values)
	return encode(inputs, values), inputs
}

func (d *dataset) values() [][]float64 {
	return lists.Map(d.rows, func(i int32) []float64 { return d.examples[i].Values })
}
