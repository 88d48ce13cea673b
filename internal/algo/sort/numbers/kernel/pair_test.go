package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func checkPartitionPair[K Key](t *testing.T, r *rand.Rand, n int) {
	t.Helper()
	x := make([]K, n)
	for i := range x {
		x[i] = K(r.Uint64())
	}
	var recoding Recoding[K]
	if r.IntN(3) > 0 {
		recoding = Recoding[K]{K(r.Uint64()), K(r.Uint64()) & Max[K](), K(r.Uint64()), K(r.Uint64())}
	}
	input, pivot, front := slices.Clone(x), recoding.Of(x[r.IntN(n)]), r.IntN(n+1)
	back := front + r.IntN(n-front+1)>>r.IntN(12)
	inFront, inBack := PartitionPair(x, front, back, pivot, recoding)
	for i, k := range x {
		switch low := i < inFront || i >= back && i < back+inBack; {
		case i >= front && i < back:
			if k != input[i] {
				t.Fatalf("%d %T: key %d, between the ranges, has changed", n, k, i)
			}
		case low != (recoding.Of(k) <= pivot):
			t.Fatalf("%d %T, %+v: key %d is on the wrong side", n, k, recoding, i)
		}
	}
	slices.Sort(x)
	slices.Sort(input)
	if !slices.Equal(x, input) {
		t.Fatalf("%d %T, %+v: no permutation", n, x, recoding)
	}
}

func TestPartitionPair(t *testing.T) { eachSet(t, testPartitionPair) }

func testPartitionPair(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for n := 1; n < 8000; n += 1 + n/24 {
		checkPartitionPair[int32](t, r, n)
		checkPartitionPair[int64](t, r, n)
	}
	checkPartitionPair[int64](t, r, 100_000) // several calls of the kernel
}
