// Command matmul times palgo's matrix product beside gonum, OpenBLAS and BLIS,
// and gonum with and without palgo's adapter, and prints Markdown tables. See
// ../README.md.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/peer"
	"github.com/attune/attune/bench/internal/shapes"
	"github.com/attune/attune/palgo"
)

// The contestants' names.
const (
	ours      = "palgo"
	prepacked = "packed"
	gonum     = "gonum"
	openBLAS  = "OpenBLAS"
	blis      = "BLIS"
)

// Schedules, by what hangs on a cell.
var (
	ordinary = harness.Schedule{Min: 2, Max: 11, Budget: 100 * time.Millisecond}
	headline = harness.Schedule{Min: 5, Max: 15, Budget: time.Second}
)

type bench struct {
	*harness.Session
	peers map[string]*peer.BLAS
	cores int
	extra []shapes.Shape // from the command line
	pool  pool
}

func main() {
	var extra []shapes.Shape
	flag.Func("shape", "add the cells extra/TYPE/`MxNxK`; a suffix -tn, -nt or -tt transposes", func(text string) error {
		s, err := shapes.Parse(text)
		extra = append(extra, s)
		return err
	})
	harness.Main(func(s *harness.Session) error { return run(s, extra) })
}

func run(s *harness.Session, extra []shapes.Shape) error {
	b := &bench{Session: s, peers: map[string]*peer.BLAS{}, cores: runtime.GOMAXPROCS(0), extra: extra}
	if s.Job != "" {
		return b.serve(s.Job)
	}
	if known := palgo.Algorithms("matmul"); s.Algorithm != "" && !slices.Contains(known, s.Algorithm) {
		return fmt.Errorf("-algorithm %s: palgo has %s", s.Algorithm, strings.Join(known, ", "))
	}

	setup := s.Setup("gonum.org/v1/gonum")
	for _, p := range []*peer.Library[peer.BLAS]{peer.OpenBLAS, peer.BLIS} {
		lib, err := p.Load(setup)
		if err != nil {
			return err
		}
		if lib != nil {
			b.peers[p.Name] = lib
		}
	}
	setup.Add("palgo's predictor", predictor())
	s.Print(setup)

	b.large()
	b.adapter()
	b.scratch()
	b.shapes()
	b.packed()
	return s.Finish()
}

// predictor tells which predictor palgo asks.
func predictor() string {
	const n = 128
	square := func() palgo.Matrix[float64] { return matrix(make([]float64, n*n), n, n) }
	var d palgo.Decision
	palgo.MatMul(square(), square(), square(), palgo.Explain(&d))
	return d.Model.Source + " " + d.Model.Learner
}

// options returns the options of a call on so many cores. On all of them, and
// with no algorithm forced, there are none.
func (b *bench) options(cores int) (opts []palgo.Option) {
	if cores < b.cores {
		opts = append(opts, palgo.Workers(cores))
	}
	if b.Algorithm != "" {
		opts = append(opts, palgo.Algorithm(b.Algorithm))
	}
	return slices.Clip(opts)
}
