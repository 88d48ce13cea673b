package learners

import (
	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/model"
)

// OneLevel is the baseline without a second level: it clusters the rows on all
// attributes, and gives an input the configuration that is best at the centre
// of the nearest cluster. It is not among the default candidates.
type OneLevel struct {
	Clusters int // 0 means as many as there are configurations
}

// Name returns "onelevel".
func (OneLevel) Name() string { return "onelevel" }

func (l OneLevel) clusters(t *Table) int {
	if l.Clusters < 1 {
		return len(t.Configurations)
	}
	return min(l.Clusters, model.MaxWidth)
}

func (l OneLevel) work(t *Table) float64 { return 100 + 20*float64(len(t.Attributes)*l.clusters(t)) }

func (l OneLevel) learn(d *dataset) *model.Model {
	points, inputs := d.points()
	found := kMeans(points, l.clusters(d.Table), d.random.Uint64())
	m := d.blank()
	// The nearest centroid c has the least |c|² - 2c·x, which is linear in x.
	var layer model.Layer
	for cluster, centroid := range found.centroids {
		layer.Biases = append(layer.Biases, floats.Dot(centroid, centroid))
		layer.Weights = append(layer.Weights, floats.ScaleTo(centroid, -2, centroid))
		m.Rankings = append(m.Rankings, d.rankings[d.examples[d.rows[found.nearest[cluster]]].label])
	}
	m.Dense = &model.Dense{Inputs: inputs, Layers: []model.Layer{layer}}
	return m
}
