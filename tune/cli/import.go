package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/output/summary"
	"github.com/attune/attune/tune"
	"github.com/attune/attune/tune/internal/usage"
)

// An importer is the command import.
type importer struct {
	*app
	name     string
	cmd      *cobra.Command
	layout   tune.TableLayout
	defaults []string
}

func (im *importer) flags(c *cobra.Command) {
	im.cmd, c.Use, c.Args = c, "import --problem NAME (FILE | DIR)", takes(1, "one table or benchmark tool's output, or the folder of one ASlib scenario")
	im.dbFlag(c)
	f, l := c.Flags(), &im.layout
	f.StringVar(&im.name, "problem", "", "the `name` to store it under")
	f.BoolVar(&im.options.Replace, "replace", false, "drop an earlier import of that name, instead of adding to it")
	f.StringSliceVar(&l.Attributes, "attributes", nil, "the `columns`, or the names in a benchmark tool's output, that describe the input")
	f.StringSliceVar(&l.Parameters, "parameters", nil, "the `columns` that describe the configuration")
	f.StringVar(&l.Fitness, "fitness", "", "the `column` that judges a run")
	f.Func("goal", "the fitness is best at its `min|max` (default min)", func(text string) error {
		l.Maximise = text == "max"
		if !l.Maximise && text != "min" {
			return errors.New("want min or max")
		}
		return nil
	})
	f.StringVar(&l.Accuracy, "accuracy", "", "the `column` that must reach the threshold")
	f.Float64Var(&l.Threshold, "threshold", 0, "the least `accuracy` that will do")
	f.Float64Var(&l.Satisfaction, "satisfaction", 0, "the `share` of inputs that must reach the threshold (default 0.95)")
	f.StringVar(&l.Input, "input", "", "the `column` that names the input (default: equal attributes make one input)")
	f.StringVar(&l.Status, "status", "", "the `column` that says how a run ended: ok, crashed, timeout, ...")
	f.Func("default", "the setting in use today, as `parameter=value`; one for each parameter", im.addDefault)
}

// addDefault keeps the text whole, since only the parameters' names can tell where to split it.
func (im *importer) addDefault(text string) error {
	if !strings.Contains(text, "=") {
		return errors.New("want parameter=value")
	}
	im.defaults = append(im.defaults, text)
	return nil
}

// splitDefaults takes "a=1", and "a=1,b=2" where b is a parameter or none are named.
func (im *importer) splitDefaults() map[string]string {
	cut := func(text string) (name, value string, known bool) {
		for _, p := range im.layout.Parameters {
			if rest, ok := strings.CutPrefix(text, p+"="); ok && len(p) > len(name) {
				name, value, known = p, rest, true
			}
		}
		if !known {
			name, value, known = strings.Cut(text, "=")
			known = known && len(im.layout.Parameters) == 0
		}
		return name, value, known
	}
	values := map[string]string{}
	for _, text := range im.defaults {
		name, rest, _ := cut(text)
		for i, part := range strings.Split(rest, ",") {
			switch next, value, known := cut(part); {
			case i == 0:
				values[name] = part
			case known:
				name, values[next] = next, value
			default:
				values[name] += "," + part
			}
		}
	}
	return values
}

func (im *importer) run(ctx context.Context, args []string) error {
	if im.name == "" {
		return usage.Errorf("an import needs a name to be stored under: give --problem")
	}
	info, err := os.Stat(args[0])
	if err != nil {
		return err
	}
	given := im.cmd.Flags().Changed
	var result *tune.Result
	switch {
	case info.IsDir():
		for _, name := range strings.Fields("attributes parameters fitness goal accuracy threshold satisfaction input status default") {
			if given(name) {
				return usage.Errorf("--%s is for a table, but %s is a folder, which is read as an ASlib scenario", name, args[0])
			}
		}
		result, err = tune.ImportScenario(ctx, im.problems, im.name, args[0], im.options)
	case given("accuracy") != given("threshold") || given("satisfaction") && !given("accuracy"):
		return usage.Errorf("--accuracy and --threshold go together, and --satisfaction needs both")
	default:
		im.layout.Default = im.splitDefaults()
		result, err = tune.ImportTable(ctx, im.problems, im.name, args[0], im.layout, im.options)
	}
	if err != nil {
		return err
	}
	return show(im.app, result, summary.Measure)
}
