package cluster

import (
	"errors"
	"fmt"

	"github.com/attune/attune/internal/algo/cluster/kernel"
	"github.com/attune/attune/internal/run/finite"
)

// The errors of a call.
var (
	ErrShape     = errors.New("invalid shape")
	ErrNotFinite = errors.New("coordinate not finite")
	ErrK         = errors.New("invalid number of clusters")
	ErrAccuracy  = errors.New("invalid accuracy")
)

// Points holds one point in each row. It is laid out like palgo.Matrix.
type Points struct {
	Rows, Cols int
	Data       []float64
	Stride     int
}

func (p *Points) row(i int) []float64 { return p.Data[i*p.Stride:][:p.Cols] }

// checkShape returns what is wrong with the sizes. It calls a point by name.
func (p *Points) checkShape(name string) error {
	switch {
	case p.Rows == 0:
		return nil
	case p.Rows < 0 || p.Cols < 1:
		return fmt.Errorf("cluster: %w: there are %d %ss of %d coordinates", ErrShape, p.Rows, name, p.Cols)
	case p.Stride < p.Cols:
		return fmt.Errorf("cluster: %w: the %ss have %d coordinates, but a stride of %d", ErrShape, name, p.Cols, p.Stride)
	case len(p.Data) < p.Cols || (len(p.Data)-p.Cols)/p.Stride < p.Rows-1:
		return fmt.Errorf("cluster: %w: %d values are too few for %d %ss of %d coordinates with a stride of %d",
			ErrShape, len(p.Data), p.Rows, name, p.Cols, p.Stride)
	}
	return nil
}

// checkFinite returns where the first NaN or infinity is. It calls a point by name.
func (p *Points) checkFinite(name string) error {
	for i := range p.Rows {
		for c, x := range p.row(i) {
			if !finite.Is(x) {
				return fmt.Errorf("cluster: %w: %s %d has %v in column %d", ErrNotFinite, name, i, x, c)
			}
		}
	}
	return nil
}

// mapped returns f of each coordinate, without gaps between the rows.
func (p *Points) mapped(f func(float64) float64) Points {
	out := Points{Rows: p.Rows, Cols: p.Cols, Data: make([]float64, 0, p.Rows*p.Cols), Stride: p.Cols}
	for i := range p.Rows {
		for _, x := range p.row(i) {
			out.Data = append(out.Data, f(x))
		}
	}
	return out
}

// load fills a tile with the points from first on, as far as there are any.
func (p *Points) load(tile kernel.Tile, first int) {
	kernel.Load(tile, p.Data[first*p.Stride:], p.Stride, min(width, p.Rows-first))
}

func squaredDistance(a, b []float64) (sum float64) {
	for c, x := range a {
		sum += float64((x - b[c]) * (x - b[c]))
	}
	return sum
}
