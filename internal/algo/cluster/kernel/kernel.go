// Package kernel finds the nearest centres of points, sixteen at a time. The
// vector code and the plain Go give the same bits.
package kernel

import "math"

// Width is the number of points in a tile.
const Width = 16

// A Tile holds Width points: element [c][i] is coordinate c of point i.
type Tile = [][Width]float64

// mostTerms bounds the work of one call of assembly, which is not preempted.
const mostTerms = 1 << 14

// Load fills the first lanes of a tile with count points, which start stride apart.
func Load(tile Tile, points []float64, stride, count int) {
	points = points[:(count-1)*stride+len(tile)]
	done := 0
	if vector && count == Width {
		for len(tile)-done >= 2 {
			pairs := min(len(tile)-done, mostTerms) / 2
			transposeAVX2(&tile[done], &points[done], stride, pairs)
			done += 2 * pairs
		}
	}
	for c := done; c < len(tile); c++ {
		row, at := tile[c][:count], c
		for i := range row {
			row[i], at = points[at], at+stride
		}
	}
}

// Nearest lowers each of squares to the least squared distance from its point
// to one of the centres, which lie one after another. Where it does, it sets the
// label to that centre's index, the least among equals.
func Nearest(tile Tile, centres []float64, labels *[Width]int, squares *[Width]float64) {
	d := len(tile)
	if !vector {
		nearestGo(tile, centres, labels, squares)
		return
	}
	k := len(centres) / d
	step := k
	if len(centres) > mostTerms {
		step = max(1, mostTerms/d)
	}
	for from := 0; from < k; from += step {
		nearestAVX2(&tile[0], d, &centres[from*d], from, min(from+step, k), labels, squares)
	}
}

func nearestGo(tile Tile, centres []float64, labels *[Width]int, squares *[Width]float64) {
	for j := 0; len(centres) > 0; j, centres = j+1, centres[len(tile):] {
		for i := 0; i < Width; i += 4 {
			var s0, s1, s2, s3 float64
			for c, x := range centres[:len(tile)] {
				row := (*[4]float64)(tile[c][i:])
				d0, d1, d2, d3 := x-row[0], x-row[1], x-row[2], x-row[3]
				// The conversions forbid fused multiply-adds.
				s0, s1, s2, s3 = s0+float64(d0*d0), s1+float64(d1*d1), s2+float64(d2*d2), s3+float64(d3*d3)
			}
			for lane, s := range [...]float64{s0, s1, s2, s3} {
				if s < squares[i+lane] {
					squares[i+lane], labels[i+lane] = s, j
				}
			}
		}
	}
}

// Lower sets to to the lesser of from and the squared distances to a centre, for
// tiles that lie one after another, and sums to each tile's [Sum] of those.
func Lower(tiles Tile, centre []float64, from, to [][Width]float64, sums []float64) {
	d := len(centre)
	tiles, from, to = tiles[:len(sums)*d], from[:len(sums)], to[:len(sums)]
	if !vector {
		var unused [Width]int
		for t := range sums {
			to[t] = from[t]
			nearestGo(tiles[t*d:][:d], centre, &unused, &to[t])
			sums[t] = Sum(&to[t])
		}
		return
	}
	step := len(sums)
	if len(tiles) > mostTerms {
		step = max(1, mostTerms/d)
	}
	for t := 0; t < len(sums); t += step {
		lowerAVX2(&tiles[t*d], min(step, len(sums)-t), d, &centre[0], &from[t], &to[t], &sums[t])
	}
}

// Sum adds up x in the order of the vector code.
func Sum(x *[Width]float64) float64 {
	lane := func(i int) float64 { return x[i] + x[i+4] + x[i+8] + x[i+12] }
	return lane(0) + lane(1) + (lane(2) + lane(3))
}

// SumOfRoots returns the [Sum] of the square roots.
func SumOfRoots(squares *[Width]float64) float64 {
	if vector {
		return rootsAVX2(squares)
	}
	var roots [Width]float64
	for i, q := range squares {
		roots[i] = math.Sqrt(q)
	}
	return Sum(&roots)
}
