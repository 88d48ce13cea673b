// Install makes palgo fit this machine: it measures, learns, generates the
// predictors and validates them. It is the same as "attune install".
//
//	go run ./install [--budget 5m] [--problems sort,matmul] [--data FILE]
package main

import (
	"github.com/attune/attune/internal/builtin"
	"github.com/attune/attune/tune/cli"
)

func main() { cli.Install(builtin.Problems()...) }
