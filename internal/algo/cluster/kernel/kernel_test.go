package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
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
		var roots [Width]float64
		for i, q := range squares {
			roots[i] = math.Sqrt(q)
		}
		if got, want := SumOfRoots(&squares), Sum(&roots); got != want {
			t.Errorf("%v: the roots sum to %v, want %v", shape, got, want)
		}

		from := [][Width]float64{squares, roots, {3: 1e9, 9: 1e9}}
		to, sums := make([][Width]float64, 3), make([]float64, 3)
		Lower(slices.Repeat(tile, 3), centres[:len(tile)], from, to, sums)
		for i := range from {
			nearestGo(tile, centres[:len(tile)], &labels, &from[i])
			if to[i] != from[i] || sums[i] != Sum(&from[i]) {
				t.Errorf("%v: lowered to %v with a sum of %v, want %v", shape, to[i], sums[i], from[i])
			}
		}
	}
}

func TestLoadTransposes(t *testing.T) {
	for _, d := range []int{1, 2, 3, 8, mostTerms + 3} {
		for _, count := range []int{1, Width - 1, Width} {
			stride := d + count%3
			points, tile := make([]float64, (count-1)*stride+d), make(Tile, d)
			for i := range points {
				points[i] = float64(i)
			}
			Load(tile, points, stride, count)
			for c := range tile {
				for i, x := range tile[c][:count] {
					if x != points[i*stride+c] {
						t.Fatalf("%d points of %d coordinates: [%d][%d] is %v", count, d, c, i, x)
					}
				}
			}
		}
	}
}
