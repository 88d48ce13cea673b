package algo

import (
	"math"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
)

// leastSampled is the fewest keys that are worth a sample of their values.
const leastSampled = 8 << 10

// values is what is known of the values of some keys, whatever their order.
type values struct {
	// span is the values that nearly all keys lie among, and distinct those
	// that occur, if they are few.
	span, distinct float64
	// dense says that counting suits them.
	dense bool
	// strayed says that some keys lie outside the span.
	strayed bool
}

// valuesOf looks at the values of x: in a sample if it is long, and otherwise
// only in the sample of its order.
func valuesOf[K kernel.Key](x []K, g *orderSample[K]) values {
	n := float64(len(x))
	if len(x) < leastSampled {
		span := float64(kernel.SurveyFew(g.middles[:]).Span())*1.3 + 1
		return values{span: span, distinct: span, dense: span < n}
	}
	var buffer [64]K
	sample := sortedSample(buffer[:min(len(buffer), len(x)/1024+8)], x)
	b := kernel.SurveyFew(sample)
	v := values{span: float64(b.Span()) + 1, distinct: n}
	if m, r := float64(len(sample)), float64(repeats(sample)); r >= m/4 {
		v.distinct = (m - r) * m / r
	}
	window, held := densest(sample, len(x), b.Shift)
	// Quicksort gains more than counting does where a few values hold most keys.
	skewed := kernel.Distance(sample[0], sample[len(sample)/2]) < kernel.Distance(window.Lo, window.Hi)/24
	if uint64(len(x)) <= math.MaxUint32 && held >= len(sample)*13/16 && window.Span() >= 4 && (!skewed || window.Span() < uint64(len(x)/3)) {
		v.span, v.dense, v.strayed = float64(window.Span())+1, true, held < len(sample)
	}
	return v
}

func repeats[K kernel.Key](sample []K) (n int) {
	for i, k := range sample[1:] {
		n += kernel.Bit(k == sample[i])
	}
	return n
}
