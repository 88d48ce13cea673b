package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/attune/attune/tune"
)

func (a *app) dataCommands() []*cobra.Command {
	return []*cobra.Command{
		a.command("import", "Read an ASlib scenario into the database", "attune import --problem sat aslib/SAT11-HAND",
			a.importScenario, a.importFlags),
	}
}

func (a *app) importFlags(c *cobra.Command) {
	c.Use, c.Args = "import --problem NAME DIR", cobra.ExactArgs(1)
	a.dbFlag(c)
	c.Flags().StringArrayVar(&a.options.Problems, "problem", nil, "the `name` to store it under")
}

func (a *app) importScenario(_ context.Context, args []string) error {
	result, err := tune.Import(a.problems, args[0], a.options)
	if err != nil {
		return err
	}
	return show(a, result, printMeasure)
}
