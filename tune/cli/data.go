package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/summary"
	"github.com/attune/attune/tune/internal/stored"
	"github.com/attune/attune/tune/internal/usage"
)

// dataCommands are those that work on the database alone.
func (a *app) dataCommands() []*cobra.Command {
	im, ex := &importer{app: a}, &exporter{app: a}
	merge := a.command("merge", "Add exports and other databases to the database", "attune merge node1.jsonl.gz node2/attune.db", a.merge, a.dbFlag)
	merge.Use, merge.Args = "merge FILE...", cobra.ArbitraryArgs
	return []*cobra.Command{
		a.command("import", "Add a table of runs, benchmark results or an ASlib scenario to the database",
			"attune import --problem sum bench.txt --attributes size\n"+
				"attune import --problem zip runs.csv --attributes size,kind --parameters codec,level --fitness seconds\n"+
				"attune import --problem sat aslib/SAT11-HAND",
			im.run, im.flags),
		a.command("export", "Write the database for merging, or one problem as CSV",
			"attune export --out node1.jsonl.gz\nattune export --problems PROBLEM --out PROBLEM.csv", ex.run, a.selectionFlags, ex.flags),
		merge,
		a.command("list", "List the stored problems and hosts", "attune list", a.list, a.dbFlag),
		a.command("remove", "Delete the data of a problem, of a host, or of a problem on a host",
			"attune remove --problems PROBLEM\nattune remove --host this", a.remove, a.selectionFlags),
	}
}

// selectionFlags select among what is stored.
func (a *app) selectionFlags(c *cobra.Command) {
	a.dbFlag(c)
	a.problemsFlag(c, "only the problems of exactly these `names`")
	c.Flags().StringSliceVar(&a.hosts, "host", nil, "only the host whose `fingerprint` starts so, or \""+stored.ThisHost+"\"; may be repeated")
}

func (a *app) selection() stored.Selection {
	return stored.Selection{DB: a.options.DB, Problems: a.options.Problems, Hosts: a.hosts}
}

func (a *app) remove(ctx context.Context, _ []string) error {
	change, err := a.selection().Remove(ctx)
	if err != nil {
		return err
	}
	return show(a, change, printChange("Removed"))
}

func (a *app) merge(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return usage.Errorf("merge needs at least one export or database")
	}
	change, err := stored.Merge(ctx, a.options.DB, paths...)
	if err != nil {
		return err
	}
	return show(a, change, printChange("Added"))
}

func (a *app) list(ctx context.Context, _ []string) error {
	contents, err := stored.List(ctx, a.options.DB)
	if err != nil {
		return err
	}
	return show(a, contents, printContents)
}

func printChange(verb string) func(io.Writer, *stored.Change) {
	return func(w io.Writer, c *stored.Change) {
		fmt.Fprintf(w, "%s: measurements %d, inputs %d, runs %d.\n", verb, c.Measurements, c.Inputs, c.Runs)
		printContents(w, &c.Contents)
		summary.Notes(w, c.Notes)
	}
}

// printStored shows each problem on each host, of which here is this one's fingerprint.
func printStored(w io.Writer, database string, problems []db.Summary, here string) {
	if len(problems) == 0 {
		fmt.Fprintf(w, "Nothing is stored in %s.\n", summary.Path(database))
		return
	}
	fmt.Fprintf(w, "Stored in %s:\n", summary.Path(database))
	t := summary.NewTable(w, "problem", "host", "inputs", "configurations", "measurements", "failures", "last run")
	for _, p := range problems {
		host, last := p.Host, "never"
		if host == here {
			host = "this one"
		}
		if p.Runs > 0 {
			last = p.LastRun.Local().Format(time.DateTime)
		}
		t.Row(p.Problem, host, fmt.Sprint(p.Inputs), fmt.Sprint(p.Configurations), fmt.Sprint(p.Measurements), fmt.Sprint(p.Failures), last)
	}
	t.Flush()
}

func printContents(w io.Writer, c *stored.Contents) {
	here := hostinfo.Probe().Fingerprint
	printStored(w, c.Database, c.Problems, here)
	if len(c.Problems) == 0 || len(c.Hosts) == 0 {
		return
	}
	fmt.Fprintln(w)
	t := summary.NewTable(w, "host", "machine")
	for _, h := range c.Hosts {
		machine := h.Summary()
		if h.Fingerprint == here {
			machine += " (this one)"
		}
		t.Row(h.Fingerprint, machine)
	}
	t.Flush()
}
