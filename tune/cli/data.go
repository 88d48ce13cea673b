package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/tune"
)

// dataCommands are those that work on the database alone.
func (a *app) dataCommands() []*cobra.Command {
	im, ex := &importer{app: a}, &exporter{app: a}
	var hosts []string
	return []*cobra.Command{
		a.command("import", "Read a table of runs, or an ASlib scenario, into the database",
			"attune import --problem zip runs.csv --attributes size,kind --parameters codec,level --fitness seconds\n"+
				"  attune import --problem sat aslib/SAT11-HAND",
			im.run, im.flags),
		a.command("export", "Write the database for merging, or one problem as CSV",
			"attune export --out node1.jsonl.gz\n  attune export --problem sort > sort.csv", ex.run, ex.flags),
		a.command("merge", "Add exports and other databases to the database", "attune merge node1.jsonl.gz node2/attune.db",
			a.merge, a.dbFlag, func(c *cobra.Command) { c.Use, c.Args = "merge FILE...", cobra.MinimumNArgs(1) }),
		a.command("list", "List the stored problems and hosts", "attune list", a.list, a.dbFlag),
		a.command("remove", "Delete the data of a problem, of a host, or of a problem on a host",
			"attune remove --problem zip\n  attune remove --host 3fa9 --problem sort",
			func(context.Context, []string) error { return a.remove(hosts) }, a.storedFlags(&hosts)),
	}
}

// storedFlags select among what is stored.
func (a *app) storedFlags(hosts *[]string) func(*cobra.Command) {
	return func(c *cobra.Command) {
		a.dbFlag(c)
		c.Flags().StringArrayVar(&a.options.Problems, "problem", nil, "only the problem of this `name`; may be repeated")
		c.Flags().StringArrayVar(hosts, "host", nil, "only the host whose `fingerprint` starts so, or \""+tune.ThisHost+"\"; may be repeated")
	}
}

func usage(format string, args ...any) error {
	return &tune.OptionError{Err: fmt.Errorf(format, args...)}
}

// An importer is the command import.
type importer struct {
	*app
	cmd      *cobra.Command
	layout   tune.TableLayout
	defaults []string
}

func (im *importer) flags(c *cobra.Command) {
	im.cmd, c.Use, c.Args = c, "import --problem NAME (FILE.csv | DIR)", cobra.ExactArgs(1)
	im.dbFlag(c)
	f, l := c.Flags(), &im.layout
	f.StringArrayVar(&im.options.Problems, "problem", nil, "the `name` to store it under")
	f.StringSliceVar(&l.Attributes, "attributes", nil, "the `columns` that describe the input")
	f.StringSliceVar(&l.Parameters, "parameters", nil, "the `columns` that describe the configuration")
	f.StringVar(&l.Fitness, "fitness", "", "the `column` that judges a run")
	f.Func("goal", "whether the fitness is best at its `min` (the default) or its max", func(text string) error {
		if l.Maximise = text == "max"; !l.Maximise && text != "min" {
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

// splitDefaults takes "a=1", and "a=1,b=2" where b is a parameter.
func (im *importer) splitDefaults() map[string]string {
	cut := func(text string) (name, value string, known bool) {
		for _, p := range im.layout.Parameters {
			if rest, ok := strings.CutPrefix(text, p+"="); ok && len(p) > len(name) {
				name, value, known = p, rest, true
			}
		}
		if !known {
			name, value, _ = strings.Cut(text, "=")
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

func (im *importer) run(_ context.Context, args []string) error {
	if len(im.options.Problems) == 0 {
		return usage("an import needs one name to be stored under: give --problem")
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
				return usage("--%s is for a table, but %s is a folder, which is read as an ASlib scenario", name, args[0])
			}
		}
		result, err = tune.Import(im.problems, args[0], im.options)
	case !given("parameters") || !given("fitness"):
		return usage("a table needs --parameters and --fitness to name its columns; for an ASlib scenario, give its folder")
	case given("accuracy") != given("threshold") || given("satisfaction") && !given("accuracy"):
		return usage("--accuracy and --threshold go together, and --satisfaction needs both")
	default:
		im.layout.Default = im.splitDefaults()
		result, err = tune.ImportTable(im.problems, args[0], im.layout, im.options)
	}
	if err != nil {
		return err
	}
	return show(im.app, result, printMeasure)
}

func (a *app) merge(_ context.Context, paths []string) error {
	change, err := tune.Merge(paths, a.options)
	if err != nil {
		return err
	}
	return show(a, change, printChange("Added"))
}

func (a *app) remove(hosts []string) error {
	change, err := tune.Remove(hosts, a.options)
	if err != nil {
		return err
	}
	return show(a, change, printChange("Removed"))
}

func (a *app) list(context.Context, []string) error {
	contents, err := tune.List(a.options)
	if err != nil {
		return err
	}
	return show(a, contents, printContents)
}

func printChange(verb string) func(io.Writer, *tune.Change) {
	return func(w io.Writer, c *tune.Change) {
		fmt.Fprintf(w, "%s: measurements %d, inputs %d, runs %d.\n", verb, c.Measurements, c.Inputs, c.Runs)
		printContents(w, &c.Contents)
		printNotes(w, &tune.Result{Notes: c.Notes})
	}
}

func printContents(w io.Writer, c *tune.Contents) {
	if len(c.Problems) == 0 {
		fmt.Fprintf(w, "Nothing is stored in %s.\n", short(c.Database))
		return
	}
	fmt.Fprintf(w, "Stored in %s:\n", short(c.Database))
	t := newTable(w, "problem", "host", "inputs", "configurations", "measurements", "failures", "last run")
	for _, p := range c.Problems {
		last := "never"
		if p.Runs > 0 {
			last = p.LastRun.Local().Format(time.DateTime)
		}
		t.row(p.Problem, p.Host, fmt.Sprint(p.Inputs), fmt.Sprint(p.Configurations), fmt.Sprint(p.Measurements), fmt.Sprint(p.Failures), last)
	}
	t.Flush()
	if len(c.Hosts) == 0 {
		return
	}
	fmt.Fprintln(w)
	here := hostinfo.Probe().Fingerprint
	t = newTable(w, "host", "machine")
	for _, h := range c.Hosts {
		machine := h.Summary()
		if h.Fingerprint == here {
			machine += " (this one)"
		}
		t.row(h.Fingerprint, machine)
	}
	t.Flush()
}
