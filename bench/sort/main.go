// Command sort times palgo's sorts beside slices, twotwotwo/sorts and vqsort,
// and prints Markdown tables. See ../README.md.
package main

import (
	"flag"
	"fmt"
	"slices"
	"time"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/peer"
	"github.com/attune/attune/palgo"
)

// The contestants' names.
const (
	ours      = "palgo"
	oursOne   = "palgo-1"
	standard  = "slices"
	twotwotwo = "twotwotwo"
	vqsort    = "vqsort"
)

// Schedules, by what hangs on a cell.
var (
	quick    = harness.Schedule{Min: 5, Max: 15, Budget: 15 * time.Millisecond}
	ordinary = harness.Schedule{Min: 3, Max: 25, Budget: 250 * time.Millisecond}
	headline = harness.Schedule{Min: 5, Max: 25, Budget: 500 * time.Millisecond}
)

type bench struct {
	*harness.Session
	vqsort *peer.Sorter // nil if it is missing
	purego string       // this program, built without assembly
}

func main() {
	purego := flag.String("purego", "", "this `program`, built with -tags purego")
	harness.Main(func(s *harness.Session) error { return run(s, *purego) })
}

func run(s *harness.Session, purego string) error {
	b := &bench{Session: s, purego: purego}
	if s.Job != "" {
		return b.serve(s.Job)
	}
	if s.Algorithm != "" && !knownAlgorithm(s.Algorithm) {
		return fmt.Errorf("-algorithm %s: palgo has no such sort", s.Algorithm)
	}

	setup := s.Setup("github.com/twotwotwo/sorts")
	var err error
	b.vqsort, err = peer.Highway.Load(setup)
	if err != nil {
		return err
	}
	var d palgo.Decision
	palgo.Sort(randomInt64(1e4, 1).input, palgo.Explain(&d))
	setup.Add("palgo's predictor", d.Model.Source+" "+d.Model.Learner)
	s.Print(setup)

	b.large()
	b.grid()
	b.lengths()
	b.strings()
	b.records()
	b.pairs()
	b.byteKeys()
	b.underCaps()
	b.partial()
	b.selections()
	b.topIndices()
	b.merges()
	b.huge()
	b.callers()
	return s.Finish()
}

// knownAlgorithm asks palgo, which refuses an unknown name with a panic.
func knownAlgorithm(name string) (known bool) {
	defer func() { known = recover() == nil }()
	palgo.Sort([]int64{}, palgo.Algorithm(name))
	return
}

// options adds to opts the algorithm that the command line forces.
func (b *bench) options(opts ...palgo.Option) []palgo.Option {
	if b.Algorithm != "" {
		return append(slices.Clip(opts), palgo.Algorithm(b.Algorithm))
	}
	return opts
}
