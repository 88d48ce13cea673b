// Attune runs the steps of tuning palgo, all at once or one at a time. Run
// "attune --help" for the commands.
package main

import (
	"os"

	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/source/builtin"
	"github.com/attune/attune/tune/cli"
)

func main() {
	deploy.HandOver(os.Args[1:])
	cli.Main(builtin.Problems()...)
}
