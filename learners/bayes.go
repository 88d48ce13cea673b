package learners

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// bayes is the naive Bayes classifier of each row's best configuration. Numbers
// are cut into regions of equal frequency, and counts are smoothed.
type bayes struct{}

func (bayes) Name() string { return "bayes" }

func (bayes) work(t *Table) float64 { return 50 + 40*float64(len(t.Attributes)) }

func (bayes) learn(d *dataset) *model.Model {
	r := d.newRegion(d.rows, lists.UpTo(len(d.Attributes)))
	regions := min(max(int(math.Sqrt(float64(len(d.rows)))/2), 2), 16)
	m := d.scoring()
	m.Tables = &model.Tables{Prior: d.priorScores(d.rows)}
	for j := range d.Attributes {
		if step := d.bayesStep(r, j, regions); len(step.Cuts) > 0 {
			m.Tables.Steps = append(m.Tables.Steps, step)
		}
	}
	return m
}

// neverScore keeps a configuration that was never the best from being chosen.
const neverScore = 1e6

func (d *dataset) priorScores(rows []int32) []float64 {
	scores := d.labelCounts(rows)
	total := floats.Sum(scores)
	for k, count := range scores {
		scores[k] = neverScore
		if count > 0 {
			scores[k] = compact(math.Log(total / count))
		}
	}
	return scores
}

// bayesStep estimates, for each label, how a column's values spread over its
// regions. The step has no cuts if the column tells nothing.
func (d *dataset) bayesStep(r region, column, regions int) model.Step {
	step := model.Step{Column: column, Cuts: d.cuts(r.sorted[column], column, regions)}
	step.Scores = newMatrix(len(step.Cuts)+1, len(d.Configurations))
	totals := make([]float64, len(d.Configurations))
	for _, i := range r.sorted[column] {
		e := &d.examples[i]
		step.Scores[step.Region(e.Values[column])][e.label] += e.weight
		totals[e.label] += e.weight
	}
	const smoothing = 0.5
	for _, scores := range step.Scores {
		for k, count := range scores {
			scores[k] = compact(math.Log((totals[k] + smoothing*float64(len(step.Scores))) / (count + smoothing)))
		}
	}
	return step
}

// cuts divides a number into at most that many regions of about equal
// frequency, and a bool or enum into its values.
func (d *dataset) cuts(sorted []int32, column, regions int) []float64 {
	a, values := d.Attributes[column], d.columns[column]
	cuts := []float64{}
	if len(sorted) == 0 || values[sorted[0]] == values[sorted[len(sorted)-1]] {
		return cuts
	}
	if a.Categories() > 0 {
		for v := range a.Categories() - 1 {
			cuts = append(cuts, float64(v)+0.5)
		}
		return cuts
	}
	for at := 0; regions > 1; regions-- {
		next := at + max(1, (len(sorted)-at)/regions)
		if next < len(sorted) && values[sorted[next]] == values[sorted[next-1]] {
			next = nearestChange(sorted, values, at, next)
		}
		if next >= len(sorted) {
			break
		}
		cuts, at = append(cuts, midway(a, values[sorted[next-1]], values[sorted[next]])), next
	}
	return cuts
}

// compact rounds a score or weight to five decimals, which keeps files short.
func compact(x float64) float64 { return math.Round(x*1e5) / 1e5 }
