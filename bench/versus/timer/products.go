package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/bench/internal/shapes"
	"github.com/attune/attune/palgo"
)

// A turn repeats a product until it has leastFlops. Dearer ones than mostFlops are left out.
const leastFlops, mostFlops = 2e7, 3e9

func productCells(data string) ([]cell, error) {
	all := slices.Concat(shapes.Squares(), shapes.Skinny())
	if data != "" {
		real, err := shapes.Read(filepath.Join(data, "gemm", "deepbench_gemm.csv"))
		if err != nil {
			return nil, err
		}
		all = append(all, real...)
	}
	var cells []cell
	for _, s := range all {
		const mostEntries = 1 << 24
		if s.Flops() <= mostFlops && max(s.M*s.K, s.K*s.N, s.M*s.N) <= mostEntries {
			cells = append(cells, productCell[float32](s), productCell[float64](s))
		}
	}
	return cells, nil
}

func productCell[T float32 | float64](s shapes.Shape) cell {
	return cell{fmt.Sprintf("products/%T/%v", T(0), s), func() work {
		ta, a := operand[T](s.M, s.K, s.TransA)
		tb, b := operand[T](s.K, s.N, s.TransB)
		_, c := operand[T](s.M, s.N, false)
		const callFlops = 2000 // what a call costs besides its arithmetic
		calls := int(leastFlops/(s.Flops()+callFlops)) + 1
		return work{
			restore: func() {},
			run: func() {
				for range calls {
					palgo.Gemm(ta, tb, 1, a, b, 0, c)
				}
			},
			checksum: func() uint64 { return checksumOf(c.Data, func(x T) uint64 { return uint64(int64(x)) }) },
		}
	}}
}

// operand returns a matrix of small whole numbers, whose products are exact.
func operand[T float32 | float64](rows, cols int, transposed bool) (palgo.Transpose, palgo.Matrix[T]) {
	t := palgo.NoTrans
	if transposed {
		t, rows, cols = palgo.Trans, cols, rows
	}
	data, r := make([]T, rows*cols), keys.Rand(rows)
	for part := range slices.Chunk(data, 21) {
		bits := r.Uint64()
		for i := range part {
			part[i] = T(int(bits>>(3*i)&7) - 4)
		}
	}
	return t, palgo.Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: data}
}
