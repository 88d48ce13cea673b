// Install makes palgo fit this machine: it measures, learns, generates the
// predictors and validates them. It is the same as "attune install".
//
//	go run ./install [--budget 5m] [--problems sort,matmul] [--data FILE]
package main

import (
	"os"

	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/source/builtin"
	"github.com/attune/attune/tune/cli"
)

func main() {
	deploy.HandOver(append([]string{"install"}, os.Args[1:]...))
	cli.Install(builtin.Problems()...)
}
