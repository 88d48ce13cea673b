// Install makes palgo fit this machine: it measures, learns, generates the
// predictors and validates them. It is the same as "attune install".
//
//	go run ./install [--budget 5m] [--problems sort,matmul] [--data FILE] [--workload FILE…]
package main

import (
	"os"
	"slices"

	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/source/builtin"
	"github.com/attune/attune/tune"
	"github.com/attune/attune/tune/cli"
)

func main() {
	problems := builtin.Problems()
	// Copies of this program that measure have arguments of their own.
	tune.Serve(problems...)
	// A task of a job array gets the arguments with the command among them.
	if slices.Index(os.Args[1:], "install") != 0 {
		os.Args = slices.Insert(os.Args, 1, "install")
	}
	deploy.HandOver(os.Args[1:])
	cli.Main(problems...)
}
