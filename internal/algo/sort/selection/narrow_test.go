package selection

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// A worstOrder always samples the least element, and counts what is partitioned.
type worstOrder struct {
	keyOrder[int64]
	partitioned *int
}

func (o worstOrder) Quantile(x []int64, size int, _ aim) quantile[int64] {
	*o.partitioned += len(x)
	return quantile[int64]{slices.Min(x), 0, 1, size}
}

func TestTheWorstPivotsTakeFewPasses(t *testing.T) {
	const n = 5000
	x, partitioned := make([]int64, n), 0
	for i, v := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		x[i] = int64(v)
	}
	selectIn(x, []int{n / 2}, worstOrder{partitioned: &partitioned}, task{&defaults, 1}, 1)
	if x[n/2] != n/2 || partitioned > (patience+1)*n {
		t.Errorf("the median is %d, after %d passes", x[n/2], partitioned/n)
	}
}
