package dist_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/run/mpi"
	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/dist"
)

func run(t *testing.T, ranks int, body func(*dist.Comm) error) {
	t.Helper()
	if err := dist.Run(ranks, body); err != nil {
		t.Fatal(err)
	}
}

func TestEveryAlgorithmGivesTheLocalResult(t *testing.T) {
	for _, ranks := range []int{1, 2, 3, 4, 5, 6, 7, 12, 16, 31, 64} {
		t.Run(fmt.Sprint(ranks), func(t *testing.T) {
			times := 6
			if ranks > 7 || testing.Short() {
				times = 1 + 12/ranks
			}
			run(t, ranks, func(c *dist.Comm) error { return checkAll(c, times) })
		})
	}
}

func TestScatterAndGather(t *testing.T) {
	all := []int{9, 8, 7, 6, 5, 4, 3}
	run(t, 3, func(c *dist.Comm) error {
		s := dist.Scatter(c, 1, all)
		want := [][]int{{9, 8, 7}, {6, 5}, {4, 3}}[c.Rank()]
		if offset, length := s.Extent(); !slices.Equal(s.Local, want) || offset != 9-want[0] || length != 7 {
			return fmt.Errorf("got %v at %d of %d, want %v", s.Local, offset, length, want)
		}
		if got := s.Gather(2); c.Rank() == 2 && !slices.Equal(got, all) || c.Rank() != 2 && got != nil {
			return fmt.Errorf("gathered %v", got)
		}
		return nil
	})
}

func TestMatricesAreBlockCyclic(t *testing.T) {
	const rows, cols, block = 700, 1201, 7 // a share takes more than one message
	whole := palgo.Matrix[float32]{Rows: rows, Cols: cols, Stride: cols, Data: make([]float32, rows*cols)}
	for i := range whole.Data {
		whole.Data[i] = float32(i)
	}
	run(t, 6, func(c *dist.Comm) error {
		l := c.Layout()
		l.Block = block
		m := dist.ScatterMatrix(c, 4, whole, l)
		local := m.Local()
		for i := range local.Rows {
			for j := range local.Cols {
				row, col := m.Global(i, j)
				if owner := row/block%2*3 + col/block%3; owner != c.Rank() || local.Data[i*local.Stride+j] != float32(row*cols+col) {
					return fmt.Errorf("element (%d, %d) of rank %d is here, as %v", row, col, owner, local.Data[i*local.Stride+j])
				}
			}
		}
		if r, k := m.Dims(); r != rows || k != cols || m.Layout() != (dist.Layout{P: 2, Q: 3, Block: block}) {
			return fmt.Errorf("the matrix is %d×%d on %v", r, k, m.Layout())
		}
		if got := m.Gather(1); c.Rank() == 1 && !slices.Equal(got.Data, whole.Data) {
			return errors.New("the gathered matrix differs")
		}
		return nil
	})
}

var errBroken = errors.New("the disk is full")

// failures holds jobs of at least two ranks that must end, by the message that they
// must end with.
var failures = map[string]func(*dist.Comm) error{
	"the disk is full": func(c *dist.Comm) error {
		if c.Rank() == 1 {
			return errBroken
		}
		dist.Sort(dist.NewSlice(c, []int{1}))
		return nil
	},
	"index out of range": func(c *dist.Comm) error {
		c.Barrier()
		dist.Sort(dist.NewSlice(c, []int{[]int{1}[c.Rank()%2]}))
		return nil
	},
	"rank 0 is at Barrier, but rank 1 is at the end of the job": func(c *dist.Comm) error {
		if c.Rank() != 1 {
			c.Barrier()
		}
		return nil
	},
	"rank 0 is at Sort of int by radix, but rank 1 is at Sort of int by sample": func(c *dist.Comm) error {
		dist.Sort(dist.NewSlice(c, []int{1}), palgo.Algorithm([]string{"radix", "sample"}[c.Rank()%2]))
		return nil
	},
	"rank 1 is at MulAdd of 3×3 by 3×3 float64": func(c *dist.Comm) error {
		n := 2 + c.Rank()
		a := dist.NewMatrix[float64](c, n, n, c.Layout())
		dist.MulAdd(dist.NewMatrix[float64](c, n, n, c.Layout()), a, a)
		return nil
	},
}

func TestAFailureEndsTheJob(t *testing.T) {
	for want, body := range failures {
		if err := dist.Run(5, body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := dist.Run(4, failures[errBroken.Error()]); !errors.Is(err, errBroken) || !strings.Contains(err.Error(), "rank 1 of 4") {
		t.Errorf("got %v, want the error of rank 1", err)
	}
}

func TestMisuseIsNamed(t *testing.T) {
	matrix := func(c *dist.Comm, rows, cols, block int) *dist.Matrix[float64] {
		return dist.NewMatrix[float64](c, rows, cols, dist.Layout{P: 1, Q: 2, Block: block})
	}
	for want, misuse := range map[string]func(*dist.Comm){
		"the stencil is 2×2, but there are 2 ranks": func(c *dist.Comm) { dist.NewMatrix[float32](c, 1, 1, dist.Layout{P: 2, Q: 2, Block: 1}) },
		"the block size is 0":                       func(c *dist.Comm) { matrix(c, 1, 1, 0) },
		"cannot be -1×1":                            func(c *dist.Comm) { matrix(c, -1, 1, 1) },
		"not made by NewSlice":                      func(*dist.Comm) { dist.Sort(&dist.Slice[int]{Local: []int{1}}) },
		"the root is 2":                             func(c *dist.Comm) { dist.Scatter(c, 2, []int{}) },
		"the dimensions do not match":               func(c *dist.Comm) { dist.MulAdd(matrix(c, 2, 2, 1), matrix(c, 2, 3, 1), matrix(c, 2, 2, 1)) },
		"the layouts differ":                        func(c *dist.Comm) { dist.MulAdd(matrix(c, 2, 2, 1), matrix(c, 2, 2, 2), matrix(c, 2, 2, 1)) },
		"C is also A or B":                          func(c *dist.Comm) { m := matrix(c, 2, 2, 1); dist.MulAdd(m, m, m) },
		"does not take the option MaxScratch":       func(c *dist.Comm) { dist.Sort(dist.NewSlice(c, []int{}), palgo.MaxScratch(0)) },
		`unknown algorithm "quick"`:                 func(c *dist.Comm) { dist.Sort(dist.NewSlice(c, []int{}), palgo.Algorithm("quick")) },
		"too little data": func(c *dist.Comm) {
			dist.ScatterMatrix(c, 0, palgo.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: make([]float64, 3)}, c.Layout())
		},
	} {
		if err := dist.Run(2, func(c *dist.Comm) error { misuse(c); return nil }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := dist.Run(0, nil); err == nil {
		t.Error("a job without ranks ran")
	}
	if !mpi.Built {
		if err := dist.RunMPI(nil); err == nil || !strings.Contains(err.Error(), "-tags mpi") {
			t.Errorf("RunMPI without MPI: %v", err)
		}
	}
}

func TestACallAfterTheJobPanics(t *testing.T) {
	var comms [2]*dist.Comm
	run(t, 2, func(c *dist.Comm) error {
		comms[c.Rank()] = c
		return nil
	})
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "Barrier was called after its job had ended") {
			t.Errorf("recovered %s", got)
		}
	}()
	comms[0].Barrier()
}

// checkMemory runs every algorithm with cold pools, and compares what the process
// allocates with the bound for so many of its ranks. Only rank 0 of a process looks.
func checkMemory(c *dist.Comm, ranksInProcess int) error {
	measure := func(name string, own, mean int, call func()) error {
		var before, after runtime.MemStats
		looks := ranksInProcess == 1 || c.Rank() == 0
		c.Barrier()
		if looks {
			for range 3 {
				runtime.GC() // empties the pools
			}
			runtime.ReadMemStats(&before)
		}
		c.Barrier()
		call()
		c.Barrier()
		if !looks {
			return nil
		}
		runtime.ReadMemStats(&after)
		if held, bound := own+int(after.TotalAlloc-before.TotalAlloc)/ranksInProcess, 3*max(own, mean)+8<<20; held > bound {
			return fmt.Errorf("%s: a rank with %d bytes, where the mean is %d, held %d", name, own, mean, held)
		}
		return nil
	}
	// A share just past a size of pooled block, which is then a quarter too large.
	const mean = 4<<20 + 4096
	shares := []int{mean}
	if ranksInProcess == 1 {
		shares = append(shares, mean+1-2*(c.Rank()%2), 2*mean*(c.Rank()%2))
	}
	for _, algorithm := range palgo.Algorithms("distsort") {
		for i, n := range shares {
			s := dist.NewSlice(c, make([]int64, n))
			for j := range s.Local {
				s.Local[j] = rand.Int64() * int64(j%(2+i)/(1+i)) // mostly zeros
			}
			if err := measure(algorithm, 8*n, 8*mean, func() { dist.Sort(s, palgo.Algorithm(algorithm)) }); err != nil {
				return err
			}
		}
	}
	// In a deep product, pieces one block deep would be all of A on every rank.
	const m, n, k = 4096, 8, 2048
	for _, algorithm := range palgo.Algorithms("distmatmul") {
		l := dist.Layout{P: 1, Q: c.Size(), Block: k / c.Size()}
		a, b, sum := dist.NewMatrix[float64](c, m, k, l), dist.NewMatrix[float64](c, k, n, l), dist.NewMatrix[float64](c, m, n, l)
		own := 8 * (len(a.Local().Data) + len(b.Local().Data) + len(sum.Local().Data))
		if err := measure(algorithm, own, 8*(m*k+k*n+m*n)/c.Size(), func() { dist.MulAdd(sum, a, b, palgo.Algorithm(algorithm)) }); err != nil {
			return err
		}
	}
	return nil
}

func TestMemoryIsBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("needs large inputs")
	}
	run(t, 2, func(c *dist.Comm) error { return checkMemory(c, 2) })
}
