package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/palgo"
)

type matrix = palgo.Matrix[float32]

func newMatrix(rows, cols int) matrix {
	return matrix{Rows: rows, Cols: cols, Stride: cols, Data: make([]float32, rows*cols)}
}

func row(m matrix, i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// A network holds the weights of fully connected layers. All but the last are followed by max(0, x).
type network []matrix

func newNetwork(random *rand.Rand, widths ...int) (net network) {
	for i, outputs := range widths[1:] {
		weights := newMatrix(widths[i], outputs)
		for j := range weights.Data {
			weights.Data[j] = float32(random.NormFloat64() * math.Sqrt(2/float64(widths[i])))
		}
		net = append(net, weights)
	}
	return net
}

// A pass holds the input and each layer's output, with a row for each image.
type pass struct {
	net    network
	values []matrix
}

func (net network) newPass(images int) *pass {
	p := &pass{net, []matrix{newMatrix(images, net[0].Rows)}}
	for _, weights := range net {
		p.values = append(p.values, newMatrix(images, weights.Cols))
	}
	return p
}

func (p *pass) input() matrix  { return p.values[0] }
func (p *pass) output() matrix { return p.values[len(p.net)] }

func (p *pass) forward() {
	for layer, weights := range p.net {
		out := p.values[layer+1]
		palgo.MatMul(out, p.values[layer], weights)
		if layer < len(p.net)-1 {
			for i, x := range out.Data {
				out.Data[i] = max(x, 0)
			}
		}
	}
}

// answer returns the digit with the highest score for an image.
func (p *pass) answer(image int) int {
	scores := row(p.output(), image)
	return slices.Index(scores, slices.Max(scores))
}

// train fits the last layer by gradient descent on the squared error. The layers
// before it stay random, which is enough for these images.
func (net network) train(random *rand.Rand) {
	const batch, steps, rate = 64, 300, 0.02
	p, last := net.newPass(batch), len(net)-1
	clear(net[last].Data)
	for range steps {
		labels := draw(random, p.input())
		p.forward()
		errors := p.output()
		for image, label := range labels {
			row(errors, image)[label]--
		}
		palgo.Gemm(palgo.Trans, palgo.NoTrans, -rate/batch, p.values[last], errors, 1, net[last])
	}
}
