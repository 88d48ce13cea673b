package learners

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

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
	batchSize    = 16
	leastEpochs  = 8
	mostEpochs   = 40
	mostSamples  = 20_000 // a small table gets more epochs, up to this many rows in all
	learningRate = 0.02
	weightDecay  = 0.02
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

// sampleWork is the work of one row's forward and backward pass.
func sampleWork(widths []int) float64 {
	work := 0.0
	for l, outputs := range widths[1:] {
		work += float64(outputs) * (25 + 1.2*float64(widths[l]))
	}
	return work
}

func (l Neural) work(t *Table) float64 {
	return leastEpochs * sampleWork(l.widths(len(t.Attributes), len(t.Configurations)))
}

func (l Neural) learn(d *dataset) *model.Model {
	points, inputs := d.points()
	widths := l.widths(len(inputs), len(d.Configurations))
	targets := make([][]float64, len(d.rows))
	for n, i := range d.rows {
		targets[n] = make([]float64, len(d.Configurations))
		softmin(floats.ScaleTo(targets[n], 10/d.scale, d.losses[i]))
	}
	rows := float64(len(d.rows))
	samples := max(leastEpochs*rows, min(d.budget/sampleWork(widths), max(mostEpochs*rows, min(mostSamples, 200*rows))))
	batches := int(samples/batchSize) + 1

	net := newNetwork(widths, d.random)
	optimizer := newAdam(len(net.parameters))
	for b := range batches {
		clear(net.gradient)
		for range batchSize {
			n := d.random.IntN(len(points))
			net.backPropagate(points[n], targets[n], d.examples[d.rows[n]].weight/batchSize)
		}
		optimizer.step(net.parameters, net.gradient, learningRate*(1-float64(b)/float64(batches)))
	}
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

// A network is dense layers in training. The layers are views of parameters,
// and slopes are the same views of gradient.
type network struct {
	parameters, gradient []float64
	layers, slopes       []model.Layer
	outputs, deltas      [][]float64 // of each layer, for the last row
}

func newNetwork(widths []int, random *rand.Rand) *network {
	size := 0
	for l, outputs := range widths[1:] {
		size += outputs * (widths[l] + 1)
	}
	n := &network{parameters: make([]float64, size), gradient: make([]float64, size)}
	n.layers, n.slopes = viewAsLayers(n.parameters, widths), viewAsLayers(n.gradient, widths)
	for _, layer := range n.layers {
		for _, weights := range layer.Weights {
			for i := range weights {
				weights[i] = random.NormFloat64() / math.Sqrt(float64(len(weights)))
			}
		}
		n.outputs = append(n.outputs, make([]float64, len(layer.Biases)))
		n.deltas = append(n.deltas, make([]float64, len(layer.Biases)))
	}
	return n
}

func viewAsLayers(store []float64, widths []int) []model.Layer {
	take := func(n int) (s []float64) {
		s, store = store[:n:n], store[n:]
		return s
	}
	layers := make([]model.Layer, len(widths)-1)
	for l := range layers {
		layers[l].Biases = take(widths[l+1])
		for range widths[l+1] {
			layers[l].Weights = append(layers[l].Weights, take(widths[l]))
		}
	}
	return layers
}

// forward returns the probability of each configuration at a point.
func (n *network) forward(x []float64) []float64 {
	for l, layer := range n.layers {
		for o, bias := range layer.Biases {
			sum := bias + floats.Dot(layer.Weights[o], x)
			if l < len(n.layers)-1 {
				sum = max(sum, 0)
			}
			n.outputs[l][o] = sum
		}
		x = n.outputs[l]
	}
	softmin(x)
	return x
}

// backPropagate adds to n.gradient that of weight times the cross-entropy
// between target and the output at x.
func (n *network) backPropagate(x, target []float64, weight float64) {
	last := len(n.layers) - 1
	floats.Scale(weight, floats.SubTo(n.deltas[last], target, n.forward(x)))
	for l := last; l >= 0; l-- {
		in := x
		if l > 0 {
			in = n.outputs[l-1]
			clear(n.deltas[l-1])
		}
		for o, delta := range n.deltas[l] {
			if l < last && n.outputs[l][o] == 0 {
				continue
			}
			n.slopes[l].Biases[o] += delta
			floats.AddScaled(n.slopes[l].Weights[o], delta, in)
			if l > 0 {
				floats.AddScaled(n.deltas[l-1], delta, n.layers[l].Weights[o])
			}
		}
	}
}

// adam descends a gradient, scaled by running means of it and of its square.
type adam struct {
	mean, square []float64
	steps        float64
}

func newAdam(size int) *adam {
	return &adam{mean: make([]float64, size), square: make([]float64, size)}
}

func (a *adam) step(parameters, gradient []float64, rate float64) {
	const keepMean, keepSquare = 0.9, 0.99
	a.steps++
	unbiased := math.Sqrt(1-math.Pow(keepSquare, a.steps)) / (1 - math.Pow(keepMean, a.steps))
	for i, g := range gradient {
		// The trifle keeps a dead unit's means from decaying into slow subnormal numbers.
		g += 1e-30
		a.mean[i] = keepMean*a.mean[i] + (1-keepMean)*g
		a.square[i] = keepSquare*a.square[i] + (1-keepSquare)*g*g
		parameters[i] -= rate * (unbiased*a.mean[i]/(math.Sqrt(a.square[i])+1e-8) + weightDecay*parameters[i])
	}
}
