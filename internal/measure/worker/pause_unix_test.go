//go:build unix

package worker_test

import (
	"context"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/attune/attune/internal/measure/pause"
	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/problem"
)

// stopSelf stops this process for a time, as Ctrl-Z or a frozen container does.
func stopSelf(t *testing.T, seconds string) {
	script := `kill -STOP $PPID; sleep ` + seconds + `; kill -CONT $PPID`
	if err := exec.Command(testenv.Program(t, "sh"), "-c", script).Run(); err != nil {
		t.Fatal(err)
	}
}

func TestAPauseIsNeitherAHangNorATime(t *testing.T) {
	var outcomes []problem.Outcome
	p := problem.MustDefine(problem.Definition[int]{
		Name: "paused", Parameters: []problem.Parameter{problem.Choice("algorithm", "a")}, Traits: problem.Traits{Sizes: problem.Between(1, 1)},
		Generate: func(problem.Input, *problem.Column) (int, error) { return 0, nil },
		Execute: func(ctx context.Context, _ int, _ problem.Configuration, _ time.Duration) problem.Outcome {
			o := outcomes[0]
			outcomes = outcomes[1:]
			if o.Message == "paused" {
				limited, cancel := pause.WithTimeout(ctx, 700*time.Millisecond)
				defer cancel()
				stopSelf(t, "0.8")
				time.Sleep(20 * time.Millisecond)
				if limited.Err() != nil {
					t.Error("the pause counted towards a time limit")
				}
			}
			return o
		},
	})
	// The spare ones are for pauses that the test did not make.
	outcomes = append([]problem.Outcome{{Status: problem.Hung}, {Fitness: 60, Message: "paused"}}, slices.Repeat([]problem.Outcome{{Fitness: 1}}, 9)...)
	in, err := newWorker().Open(t.Context(), p, problem.Input{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	results, err := in.Race(t.Context(), []worker.Contestant{{}}, race.Rules{}, rand.New(rand.NewPCG(1, 1)))
	if err != nil || !slices.Equal(results[0].Fitness, []float64{1}) {
		t.Errorf("got %+v, %v", results[0], err)
	}
}
