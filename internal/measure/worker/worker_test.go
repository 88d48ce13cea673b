package worker_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/problem"
)

func TestMain(m *testing.M) {
	worker.Serve(synthetic.All())
	os.Exit(m.Run())
}

func raceOn(ctx context.Context, t *testing.T, w *worker.Worker, p *problem.Problem, algorithms ...string) ([]*worker.Result, error) {
	t.Helper()
	t.Cleanup(w.Close)
	in, err := w.Open(t.Context(), p, problem.Input{Size: 100, Seed: 1}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if in.Values[0] != 100 {
		t.Errorf("size = %v, want 100", in.Values[0])
	}
	var field []worker.Contestant
	for _, name := range algorithms {
		field = append(field, worker.Contestant{Configuration: problem.Values{}.WithEnum("algorithm", name)})
	}
	return in.Race(ctx, field, race.Rules{Margins: []float64{1e12}}, rand.New(rand.NewPCG(1, 1)))
}

func newWorker() *worker.Worker {
	return &worker.Worker{Processors: 2, Memory: 256 << 20, Patience: time.Minute}
}

func TestFaultsAreStatusesAndTheRaceGoesOn(t *testing.T) {
	results, err := raceOn(t.Context(), t, newWorker(), synthetic.Faulty("faulty", "sound"), "eats", "wrong", "panics", "exits", "prints", "sound", "sound")
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []struct {
		status  problem.Status
		message string
		samples int
	}{
		{problem.OutOfMemory, "memory limit", 0},
		{problem.Wrong, "off by one", 0},
		{problem.Crashed, "panic: out of luck", 0},
		{problem.Crashed, "exit status 3", 0},
		{problem.OK, "", 2},
		{problem.OK, "", 2},
	} {
		if r := results[i]; r.Status != want.status || !strings.Contains(r.Message, want.message) || len(r.Fitness) != want.samples {
			t.Errorf("contestant %d: %+v, want %+v", i, r, want)
		}
	}
	if results[5] != results[6] {
		t.Error("equal configurations were measured twice")
	}
}

func TestHopelessRunIsALowerBound(t *testing.T) {
	results, err := raceOn(t.Context(), t, newWorker(), synthetic.Faulty("greedy", "sound"), "sound", "hangs")
	if err != nil {
		t.Fatal(err)
	}
	if r := results[1]; r.Status != problem.CutOff || len(r.Fitness) != 1 || r.Fitness[0] <= results[0].Fitness[0] {
		t.Errorf("got %+v beside %+v", r, results[0])
	}
}

func TestHangAndInterrupt(t *testing.T) {
	w := newWorker()
	w.Patience, w.Runs = time.Second, new(worker.Counter)
	results, err := raceOn(t.Context(), t, w, synthetic.Faulty("greedy", "sound"), "hangs")
	if err != nil || results[0].Status != problem.Hung || w.Runs.Started() != 2 {
		t.Errorf("got %+v, %v", results[0], err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := raceOn(ctx, t, newWorker(), synthetic.Faulty("greedy", "sound"), "hangs"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("after the deadline: %v", err)
	}
}

func TestComputedFitness(t *testing.T) {
	results, err := raceOn(t.Context(), t, newWorker(), synthetic.Crossover(), "plain", "adaptive")
	if err != nil || results[0].Fitness[0] != 100 || results[1].Fitness[0] != 300 {
		t.Errorf("got %+v, %+v, %v", results[0], results[1], err)
	}
}
