package learners

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/model"
)

const (
	batchSize    = 16
	learningRate = 0.02
	weightDecay  = 0.02
	inputDecay   = 0.2
)

// sampleWork is the work of one row's forward and backward pass.
func sampleWork(widths []int) float64 {
	work := 0.0
	for l, outputs := range widths[1:] {
		work += float64(outputs) * (25 + 1.2*float64(widths[l]))
	}
	return work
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

// forward returns each configuration's probability at a point. The next call overwrites them.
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

// train lowers the weighted cross-entropy over that many random draws from points.
func (n *network) train(points, targets [][]float64, weights []float64, samples int, random *rand.Rand) {
	optimizer := newAdam(len(n.parameters))
	batches := samples/batchSize + 1
	for b := range batches {
		clear(n.gradient)
		for range batchSize {
			p := random.IntN(len(points))
			n.backPropagate(points[p], targets[p], weights[p])
		}
		rate := learningRate * (1 - float64(b)/float64(batches))
		optimizer.step(n.parameters, n.gradient, rate)
		n.shrinkInputs(inputDecay * rate)
	}
}

// shrinkInputs shortens, by the given length, the vector of weights that leave
// each input. So the network leans on few inputs.
func (n *network) shrinkInputs(by float64) {
	weights := n.layers[0].Weights
	for i := range weights[0] {
		length := 0.0
		for _, w := range weights {
			length += w[i] * w[i]
		}
		keep := 1 - by/max(math.Sqrt(length), by)
		for _, w := range weights {
			w[i] *= keep
		}
	}
}

// backPropagate adds to n.gradient that of weight times the cross-entropy
// between target and the probabilities at x.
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
