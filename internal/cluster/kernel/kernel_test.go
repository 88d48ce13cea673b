package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestKernelsGiveTheBitsOfPlainGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][2]int{{1, 1}, {1, 9}, {2, 30}, {7, 5}, {100, 400}, {20_000, 3}} {
		tile, centres := make(Tile, shape[0]), make([]float64, shape[0]*shape[1])
		for c := range tile {
			for i := range Width {
				tile[c][i] = 3 * r.Float64()
			}
		}
		for i := range centres {
			centres[i] = float64(r.IntN(4)) // so that there are ties
		}
		var labels, wantLabels [Width]int
		var squares [Width]float64
		for i := 1; i < Width; i++ {
			squares[i] = math.Inf(1)
		}
		wantSquares := squares
		Nearest(tile, centres, &labels, &squares)
		nearestGo(tile, centres, &wantLabels, &wantSquares)
		if labels != wantLabels || squares != wantSquares {
			t.Errorf("%v: got %v %v, want %v %v", shape, labels, squares, wantLabels, wantSquares)
		}
		var sums [4]float64
		for i, q := range squares {
			sums[i%4] += math.Sqrt(q)
		}
		if got, want := SumOfRoots(&squares), sums[0]+sums[1]+(sums[2]+sums[3]); got != want {
			t.Errorf("%v: the roots sum to %v, want %v", shape, got, want)
		}
	}
}
