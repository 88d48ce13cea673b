// Faulty is the attune command for problems that are quick, or that misbehave.
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/cli"
)

// logged returns a problem whose runs take a pause. Each appends its input's
// seed and the time at which it ended to the file runs.log.
func logged(name string, pause time.Duration) *problem.Problem {
	return problem.MustDefine(problem.Definition[problem.Input]{
		Name: name, Fitness: problem.Fitness{Name: "cost"},
		Parameters: []problem.Parameter{{Field: problem.Field{Name: "algorithm", Kind: problem.Enum, Values: []string{"a", "b", "c", "d", "e", "f"}}}},
		Traits: problem.Traits{
			Optional: true,
			Sizes:    func(problem.Env) (int64, int64) { return 10, 1000 },
			Draw:     func(problem.Draw) problem.Values { return problem.Values{} },
		},
		Generate: func(in problem.Input, _ *problem.Column) (problem.Input, error) { return in, nil },
		Prepare:  func(problem.Configuration) func(problem.Input) { return func(problem.Input) { time.Sleep(pause) } },
		Score:    func(in problem.Input) float64 { return float64(in.Size) },
		Check: func(in problem.Input) error {
			log, err := os.OpenFile("runs.log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
			if err != nil {
				return err
			}
			defer log.Close()
			_, err = fmt.Fprintln(log, in.Seed, time.Now().UnixNano())
			return err
		},
	})
}

func main() {
	unruly := synthetic.Faulty("unruly", "wrong", "panics", "sound", "exits", "hangs", "eats")
	unruly.Optional = true
	cli.Main(synthetic.Crossover(), unruly, logged("quick", time.Millisecond), logged("slow", 400*time.Millisecond))
}
