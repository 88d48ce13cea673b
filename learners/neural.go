package learners

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/model"
)

// Neural is a network with two hidden layers and one output for each
// configuration, trained by back-propagation. A row's target is its best
// configuration, shared with those that are nearly as good.
type Neural struct {
	Hidden [2]int // sizes of the hidden layers; 0 means 24 and 16
}

// Name returns "neural".
func (Neural) Name() string { return "neural" }

const (
	leastEpochs = 8
	mostEpochs  = 40
	mostSamples = 20_000 // a small table gets more epochs, up to this many rows in all
)

func (l Neural) refuse(*Table) error {
	if min(l.Hidden[0], l.Hidden[1]) < 0 || max(l.Hidden[0], l.Hidden[1]) > model.MaxWidth {
		return fmt.Errorf("hidden layers of %d and %d, want 1 to %d", l.Hidden[0], l.Hidden[1], model.MaxWidth)
	}
	return nil
}

func (l Neural) widths(inputs, outputs int) []int {
	return []int{inputs, cmp.Or(l.Hidden[0], 24), cmp.Or(l.Hidden[1], 16), outputs}
}

func (l Neural) work(t *Table) float64 {
	return leastEpochs * sampleWork(l.widths(len(t.Attributes), len(t.Configurations)))
}

func (l Neural) learn(d *dataset) *model.Model {
	points, inputs := d.points()
	widths := l.widths(len(inputs), len(d.Configurations))
	targets, weights := newMatrix(len(d.rows), len(d.Configurations)), make([]float64, len(d.rows))
	for n, i := range d.rows {
		weights[n] = d.examples[i].weight
		softmin(floats.ScaleTo(targets[n], 4/d.scale, d.losses[i]))
	}
	rows := float64(len(d.rows))
	samples := max(leastEpochs*rows, min(d.budget/sampleWork(widths), max(mostEpochs*rows, min(mostSamples, 200*rows))))

	net := newNetwork(widths, d.random)
	net.train(points, targets, weights, int(samples), d.random)
	for i, x := range net.parameters {
		net.parameters[i] = compact(x)
	}
	m := d.scoring()
	m.Dense = &model.Dense{Inputs: inputs, Layers: net.layers}
	return m
}

// softmin turns scores into probabilities, the least score into the greatest.
func softmin(scores []float64) {
	least, total := floats.Min(scores), 0.0
	for k, s := range scores {
		scores[k] = math.Exp(least - s)
		total += scores[k]
	}
	floats.Scale(1/total, scores)
}
