package tune_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
)

// Here a formula stands for the work: the best tile is 8 for odd inputs, and 64 for
// even ones. A problem whose code is timed has Prepare in place of Execute, and its
// main calls [tune.Serve] first.
func ExampleInstall() {
	tiling := problem.MustDefine(problem.Definition[int]{
		Name: "tiling", Fitness: problem.Fitness{Name: "cost"},
		Attributes: []problem.AttributeOf[int]{problem.Flag("odd", func(n int) bool { return n%2 == 1 })},
		Parameters: []problem.Parameter{problem.IntRange("tile", 1, 1024).Logarithmic()},
		Traits:     problem.Traits{Inputs: problem.Named(strings.Fields("1 2 3 4 5 6 7 8 9 10 11 12 13 14")...)},
		Generate:   func(in problem.Input, _ *problem.Column) (int, error) { return strconv.Atoi(in.Name) },
		Execute: func(_ context.Context, n int, c problem.Configuration, _ time.Duration) problem.Outcome {
			best := []float64{64, 8}[n%2]
			return problem.Outcome{Fitness: 1 + math.Abs(math.Log2(float64(c.Int("tile"))/best))}
		},
	})
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	ctx, problems, database := context.Background(), []*problem.Problem{tiling}, filepath.Join(dir, "attune.db")
	if _, err := tune.Install(ctx, problems, tune.Options{DB: database, Learners: []string{"costtree"}, NoGenerate: true}); err != nil {
		log.Fatal(err)
	}
	predictor, err := tune.OpenPredictor(ctx, problems, tune.PredictOptions{DB: database, Problem: "tiling"})
	if err != nil {
		log.Fatal(err)
	}
	defer predictor.Close()
	fmt.Println(predictor.Predict(ctx, map[string]string{"odd": "true"}))
	// Output: tile=8 <nil>
}

func ExampleProgram() {
	ctx := context.Background()
	if _, err := tune.Program(ctx, nil, "compress.toml", tune.Options{Budget: time.Minute}); err != nil {
		log.Fatal(err)
	}
	predictor, err := tune.OpenPredictor(ctx, nil, tune.PredictOptions{Problem: "Compress"})
	if err != nil {
		log.Fatal(err)
	}
	defer predictor.Close()
	chosen, err := predictor.Predict(ctx, map[string]string{"input": "notes.txt"})
	fmt.Println(chosen.Enum("codec"), err)
}
