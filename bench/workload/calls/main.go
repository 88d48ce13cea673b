// Calls makes the calls of one workload, as package timer asks. It uses nothing but
// Sort and Gemm, so it builds with any version of palgo.
//
//	calls DATA WORKLOAD
//
// A workload is productsN, a dozen shapes drawn with the seed N; sorts, on the second
// halves of the columns; early-sorts, on their first halves; or quick.
package main

import (
	"bufio"
	"cmp"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/bench/internal/shapes"
	"github.com/attune/attune/palgo"
)

// A cell returns the seconds of one call.
type cell func() float64

// A turn is at least one call, and takes about this many seconds.
const turnSeconds = 0.002

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: calls DATA WORKLOAD")
	}
	cells, err := cellsOf(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	for name := range cells {
		fmt.Println(name)
	}
	fmt.Println()
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		call, seconds, calls := cells[requests.Text()], 0.0, 0.0
		if first := call(); first > turnSeconds {
			seconds, calls = first, 1
		}
		for ; seconds < turnSeconds && calls < 200; calls++ {
			seconds += call()
		}
		fmt.Println(seconds / calls)
	}
}

func cellsOf(data, workload string) (map[string]cell, error) {
	if seed, err := strconv.ParseUint(strings.TrimPrefix(workload, "products"), 10, 64); err == nil {
		return products(data, seed)
	}
	if workload == "quick" {
		return quick(), nil
	}
	return sorts(data, workload == "early-sorts")
}

// products draws a dozen shapes of up to 2 GFLOP.
func products(data string, seed uint64) (map[string]cell, error) {
	files, _ := filepath.Glob(filepath.Join(data, "gemm", "*.csv")) // the pattern is sound
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no gemm/*.csv", data)
	}
	all, err := shapes.Read(files[0])
	all = slices.DeleteFunc(all, func(s shapes.Shape) bool { return s.Flops() > 2e9 })
	cells := map[string]cell{}
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(all))[:min(len(all), 12)] {
		cells[all[i].String()] = repeated(1, product(all[i]))
	}
	return cells, err
}

func product(s shapes.Shape, opts ...palgo.Option) func() {
	operand := func(rows, cols int, transposed bool) (palgo.Matrix[float32], palgo.Transpose) {
		op := palgo.NoTrans
		if transposed {
			rows, cols, op = cols, rows, palgo.Trans
		}
		return palgo.Matrix[float32]{Rows: rows, Cols: cols, Stride: cols, Data: slices.Repeat([]float32{0.5}, rows*cols)}, op
	}
	a, ta := operand(s.M, s.K, s.TransA)
	b, tb := operand(s.K, s.N, s.TransB)
	c, _ := operand(s.M, s.N, false)
	if !s.TransA && !s.TransB {
		return func() { palgo.MatMul(c, a, b, opts...) }
	}
	return func() { palgo.Gemm(ta, tb, 1, a, b, 0, c, opts...) }
}

func repeated(times int, call func()) cell {
	return func() float64 {
		return harness.Seconds(func() {
			for range times {
				call()
			}
		}) / float64(times)
	}
}

// quick has the calls on which recording would show.
func quick() map[string]cell {
	ten := []int{1, 2, 3, 4, 5, 6, 7, 9, 8, 10}
	column := make([]int, 1<<16)
	for i := range column {
		column[i] = rand.New(rand.NewPCG(uint64(i), 0)).Int()
	}
	return map[string]cell{
		"3x3x3":         repeated(200, product(shapes.Cube(3))),
		"sort of 10":    repeated(200, func() { palgo.Sort(ten) }),
		"96x96x96":      repeated(4, product(shapes.Cube(96), palgo.Workers(1))),
		"sort of 4,000": stretches(column, 4000),
	}
}

func sorts(data string, early bool) (map[string]cell, error) {
	files, _ := filepath.Glob(filepath.Join(data, "sort", "*.txt")) // the pattern is sound
	cells := map[string]cell{}
	for _, path := range files {
		column, err := keys.ReadColumn(path)
		if err != nil {
			return nil, err
		}
		switch name := strings.TrimSuffix(filepath.Base(path), ".txt"); {
		case column.Ints != nil:
			cells[name] = half(column.Ints, early)
		case column.Floats != nil:
			cells[name] = half(column.Floats, early)
		default:
			cells[name] = half(column.Text, early)
		}
	}
	return cells, nil
}

// half sorts stretches of a third of a column, from one half of it.
func half[E cmp.Ordered](column []E, early bool) cell {
	if early {
		return stretches(column[:len(column)/2], len(column)/3)
	}
	return stretches(column[len(column)/2:], len(column)/3)
}

func stretches[E cmp.Ordered](column []E, n int) cell {
	x, random := make([]E, n), rand.New(rand.NewPCG(1, 1))
	return func() float64 {
		copy(x, column[random.IntN(len(column)-n+1):])
		seconds := harness.Seconds(func() { palgo.Sort(x) })
		if !slices.IsSorted(x) {
			log.Fatal("the result is not sorted")
		}
		return seconds
	}
}
