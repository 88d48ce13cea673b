package main

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/attune/attune/internal/measure/feasible"
)

func TestTableIsReplayed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tiny.csv")
	if err := os.WriteFile(path, []byte("a,b,cost\n1,x,4\n2,x,\n2,y,1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := readSpace(path)
	if err != nil {
		t.Fatal(err)
	}
	e := experiment{stops: []int{1, 3}}
	for _, tuner := range []tuner{attune, random} {
		scores, err := e.replay(tuner, family{make: func(*rand.Rand) *space { return s }}, 0, 20)
		if err != nil || scores[0].mean > 80 || scores[1].mean != 100 {
			t.Errorf("%s scores %v, %v", tuner.name, scores, err)
		}
	}
}

func TestNothingCostsLessThanTheLeast(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, f := range append([]family{{"drifting", drifting}}, madeUp...) {
		s := f.make(rng)
		points, best := feasible.NewSpace(s.spec.Parameters), 0.0
		for range 5000 {
			best = math.Max(best, s.share(0, points.Configuration(points.Random(rng))))
		}
		if !(best > 0.5 && best <= 1) {
			t.Errorf("%s: the best of random configurations has a share of %g", f.name, best)
		}
	}
}
