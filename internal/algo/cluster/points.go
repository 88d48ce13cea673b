package cluster

import (
	"errors"
	"fmt"
	"math"

	"github.com/attune/attune/internal/algo/cluster/kernel"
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

// check is checkShape and then magnitude.
func (p *Points) check(name string) (float64, error) {
	if err := p.checkShape(name); err != nil || p.Rows == 0 {
		return 0, err
	}
	return p.magnitude(name)
}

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

// magnitude returns the greatest magnitude of a coordinate, or where one is not
// finite. It calls a point by name.
func (p *Points) magnitude(name string) (float64, error) {
	var most uint64
	if p.Stride == p.Cols {
		most = greatestBits(p.Data[:p.Rows*p.Cols])
	} else {
		for i := range p.Rows {
			most = max(most, greatestBits(p.row(i)))
		}
	}
	magnitude := math.Float64frombits(most)
	for i := 0; !(magnitude <= math.MaxFloat64); i++ {
		for c, x := range p.row(i) {
			if math.IsNaN(x) || math.IsInf(x, 0) {
				return 0, fmt.Errorf("cluster: %w: %s %d has %v in column %d", ErrNotFinite, name, i, x, c)
			}
		}
	}
	return magnitude, nil
}

// greatestBits returns the bits of the greatest magnitude, a NaN being above all.
func greatestBits(x []float64) uint64 {
	var a, b uint64
	for ; len(x) >= 4; x = x[4:] {
		a = max(a, max(math.Float64bits(x[0])<<1, math.Float64bits(x[1])<<1))
		b = max(b, max(math.Float64bits(x[2])<<1, math.Float64bits(x[3])<<1))
	}
	for _, v := range x {
		a = max(a, math.Float64bits(v)<<1)
	}
	return max(a, b) >> 1
}

// exponentFor returns the power of two by which coordinates up to a magnitude
// are divided so that their squares stay in range. Mostly it is 0.
func exponentFor(magnitude float64) int {
	if _, e := math.Frexp(magnitude); e < -300 || e > 300 {
		return e
	}
	return 0
}

// tame reports whether a glance at the points finds them in no need of scaling
// up. If their distances then come out finite, they need no other scan.
func (p *Points) tame() bool {
	most := math.Float64frombits(max(greatestBits(p.row(0)), greatestBits(p.row(p.Rows/2)), greatestBits(p.row(p.Rows-1))))
	return most > 0 && most <= math.MaxFloat64 && exponentFor(most) == 0
}

// scaled returns the points times 2^exponent, without gaps between the rows.
func (p *Points) scaled(exponent int) Points {
	out := Points{Rows: p.Rows, Cols: p.Cols, Data: make([]float64, 0, p.Rows*p.Cols), Stride: p.Cols}
	for i := range p.Rows {
		for _, x := range p.row(i) {
			out.Data = append(out.Data, math.Ldexp(x, exponent))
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
