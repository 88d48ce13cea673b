package algo

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

type byColumn struct{ oneCopy }

func (byColumn) sort32(x []int32, j Job) { columnSort(x, j) }
func (byColumn) sort64(x []int64, j Job) { columnSort(x, j) }

// columnSort is Leighton's columnsort. The keys form a matrix in column-major
// order. Any length will do: the places after the last key count as infinite,
// and every step leaves them where they are.
func columnSort[K kernel.Key](x []K, j Job) {
	buffer := scratch.Get[K](len(x))
	defer buffer.Release()
	n, tmp := len(x), buffer.S
	rows, columns := columnShape(n, j.Columns*j.Workers)
	eachColumn := func(body func(c int)) { parallel.For(j.Workers, columns, func(_, c int) { body(c) }) }
	sortColumns := func(c int) {
		lo, hi := min(c*rows, n), min((c+1)*rows, n)
		recurse(x[lo:hi], tmp[lo:hi], j)
	}
	// transpose deals the keys out to the columns of tmp in turn, or back.
	transpose := func(back bool) {
		Spread(j.Workers, n, func(lo, hi int) {
			const tile = 4096 // keys of x that stay in the cache for all columns
			for ; lo < hi; lo += tile {
				keys := x[:min(lo+tile, hi)]
				for first := lo; first < min(lo+columns, len(keys)); first++ {
					start, _ := parallel.Span(n, columns, first%columns)
					deal(keys[first:], tmp[start+first/columns:], columns, back)
				}
			}
		})
	}

	eachColumn(sortColumns)  // step 1
	transpose(false)         // step 2
	eachColumn(func(c int) { // step 3
		lo, hi := parallel.Span(n, columns, c)
		recurse(tmp[lo:hi], x[lo:hi], j)
	})
	transpose(true)         // step 4
	eachColumn(sortColumns) // step 5
	// Steps 6 to 8 shift down by half a column, sort and shift back. A shifted
	// column is two sorted halves, and the shifts are only a change of index.
	eachColumn(func(c int) {
		if middle := (c + 1) * rows; middle < n {
			lo, hi := middle-rows/2, min(middle+rows/2, n)
			copy(tmp[lo:hi], x[lo:hi])
			kernel.MergeWith(j.Kernels, x[lo:hi], tmp[lo:middle], tmp[middle:hi])
		}
	})
}

// columnShape returns a matrix for n keys with at most the wanted columns, if
// that is two or more. Columnsort needs even rows that the columns divide, and
// rows ≥ 2(columns-1)².
func columnShape(n, wanted int) (rows, columns int) {
	for columns = max(wanted, 2); ; columns-- {
		rows = ((n-1)/(2*columns*columns) + 1) * 2 * columns
		if rows >= 2*(columns-1)*(columns-1) {
			return rows, columns
		}
	}
}

// deal copies every stride-th key of x to column, or back.
func deal[K kernel.Key](x, column []K, stride int, back bool) {
	for i, row := 0, 0; i < len(x); i, row = i+stride, row+1 {
		if back {
			x[i] = column[row]
		} else {
			column[row] = x[i]
		}
	}
}
