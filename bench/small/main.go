// Command small times MatMul, Prepare and MatMulBatch on small matrices beside
// libxsmm, and prints Markdown tables. See ../README.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/peer"
	"github.com/attune/attune/bench/internal/shapes"
)

// The contestants' names.
const (
	matMul  = "MatMul"
	prepare = "Prepare"
	batch   = "MatMulBatch"
	libxsmm = "libxsmm"
)

// batchLength is the number of products in a batch.
const batchLength = 10000

type bench struct {
	*harness.Session
	libxsmm *peer.Kernels // nil if it is missing
	memory  []uint64      // for the batches that lie end to end

	single, batches          harness.Table
	matMul, prepare, fourths harness.Series
	layouts                  map[layout]*harness.Series
}

func main() {
	var extra []shapes.Shape
	flag.Func("shape", "add the shape `MxNxK`", func(text string) error {
		s, err := shapes.Parse(text)
		if s.TransA || s.TransB {
			return errors.New("these calls do not transpose")
		}
		extra = append(extra, s)
		return err
	})
	seed := flag.Uint64("seed", 1, "draws the boxes")
	boxes := flag.Int("boxes", 16, "the number of boxes")
	harness.Main(func(s *harness.Session) error { return run(s, append(small(*seed, *boxes), extra...)) })
}

// small returns squares, thin shapes, and boxes with sides from 2 to 64. The sides
// of every second box are uniform, and those of the others log-uniform.
func small(seed uint64, boxes int) (all []shapes.Shape) {
	for _, n := range []int{2, 3, 4, 5, 6, 8, 9, 12, 16, 23, 32, 47, 64} {
		all = append(all, shapes.Cube(n))
	}
	all = append(all, shapes.Shape{M: 1, N: 128, K: 32}, shapes.Shape{M: 1, N: 32, K: 128}, shapes.Shape{M: 128, N: 1, K: 32})
	rng := rand.New(rand.NewPCG(seed, 0))
	for i := range boxes {
		side := func() int {
			if i%2 == 0 {
				return 2 + rng.IntN(63)
			}
			return int(math.Round(2 * math.Pow(32, rng.Float64())))
		}
		all = append(all, shapes.Shape{M: side(), N: side(), K: side()})
	}
	return all
}

func run(s *harness.Session, all []shapes.Shape) error {
	b := &bench{Session: s, layouts: map[layout]*harness.Series{joined: {}, apart: {}}}
	b.single = harness.Table{
		Title: "One product", Note: "Nanoseconds on one core, and the speed over libxsmm's.",
		Header: []string{"cell", libxsmm, matMul, "speed", prepare, "speed"},
	}
	b.batches = harness.Table{
		Title: "Batches", Note: fmt.Sprintf("Nanoseconds for each of %d products; libxsmm has one core.", batchLength),
		Header: []string{"cell", libxsmm, batch, "speed"},
	}
	setup := s.Setup()
	var err error
	b.libxsmm, err = peer.Libxsmm.Load(setup)
	if err != nil {
		return err
	}
	s.Print(setup)

	for _, shape := range all {
		raceSingle[float32](b, shape)
		raceSingle[float64](b, shape)
	}
	s.Print(&b.single)
	for _, l := range []layout{joined, apart} {
		for _, shape := range all {
			raceBatch[float32](b, shape, l)
			raceBatch[float64](b, shape, l)
		}
	}
	s.Print(&b.batches)

	s.MeanAtLeast(matMul, 0.8, libxsmm, &b.matMul)
	s.NoneUnder(matMul+", 4³", 0.5, libxsmm, &b.fourths)
	s.MeanAtLeast(prepare, 1, libxsmm, &b.prepare)
	s.NoneUnder(prepare, 0.7, libxsmm, &b.prepare)
	for _, l := range []layout{joined, apart} {
		s.MeanAtLeast(fmt.Sprintf("%s on %d cores, %s", batch, runtime.GOMAXPROCS(0), l), 1.7, libxsmm, b.layouts[l])
	}
	return s.Finish()
}

func raceSingle[F float](b *bench, shape shapes.Shape) {
	cell := fmt.Sprintf("single/%T/%v", F(0), shape)
	if !b.Wants(cell) {
		return
	}
	x := newProducts[F](shape, 1, separately)
	r := b.Race(cell, harness.Schedule{Min: 9, Max: 9}, x.field(b.libxsmm, map[string]func(int){matMul: x.matMul, prepare: x.prepared()})...)
	plain, prepared := r.Speedup(matMul, libxsmm), r.Speedup(prepare, libxsmm)
	b.single.Add(cell, nanoseconds(r[libxsmm]), nanoseconds(r[matMul]), plain.String(), nanoseconds(r[prepare]), prepared.String())
	b.matMul.Add(cell, plain)
	b.prepare.Add(cell, prepared)
	if shape == shapes.Cube(4) {
		b.fourths.Add(cell, plain)
	}
}

// A layout says where the matrices of a batch lie.
type layout string

const (
	joined layout = "joined" // end to end in three arrays
	apart  layout = "apart"  // each in an allocation of its own
)

func raceBatch[F float](b *bench, shape shapes.Shape, l layout) {
	cell := fmt.Sprintf("%s/%T/%v", l, F(0), shape)
	if !b.Wants(cell) {
		return
	}
	place := separately[F]
	if l == joined {
		place = endToEnd[F](&b.memory, shape, batchLength)
	}
	x := newProducts(shape, batchLength, place)
	r := b.Race(cell, harness.Schedule{Min: 3, Max: 9, Budget: 50 * time.Millisecond}, x.field(b.libxsmm, map[string]func(int){batch: x.batch})...)
	speed := r.Speedup(batch, libxsmm)
	b.batches.Add(cell, nanoseconds(r[libxsmm]), nanoseconds(r[batch]), speed.String())
	b.layouts[l].Add(cell, speed)
}

func nanoseconds(t harness.Times) string { return harness.Number(1e9 * t.Median()) }
