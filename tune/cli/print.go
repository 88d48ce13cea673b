package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/tune"
)

// A table prints aligned columns, indented by two.
type table struct{ *tabwriter.Writer }

func newTable(w io.Writer, header ...string) table {
	t := table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	t.row(header...)
	return t
}

func (t table) row(cells ...string) {
	for i := range cells {
		cells[i] = phrase.Printable(cells[i])
	}
	fmt.Fprintln(t, "  "+strings.Join(cells, "\t"))
}

func percent(x float64) string { return fmt.Sprintf("%.1f%%", 100*x) }

func interval(x, ci float64) string { return fmt.Sprintf("%.1f%% ± %.1f", 100*x, 100*ci) }

func factor(x float64) string { return fmt.Sprintf("%.2f×", x) }

// sizes names the decade that starts at from.
func sizes(from int64) string {
	digits := len(fmt.Sprint(from))
	return fmt.Sprintf("1e%d–1e%d", digits-1, digits)
}

// short returns a path relative to the current folder, if it lies below that.
func short(path string) string {
	if here, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}

func printInstall(w io.Writer, r *tune.Result) {
	fmt.Fprintln(w, "Host:", r.Host.Summary())
	var minor []*tune.ProblemResult
	for _, p := range r.Problems {
		// The lesser members of a group get a line each.
		if p.Group != "" && p.Group != p.Name && len(r.Problems) > 2 {
			minor = append(minor, p)
			continue
		}
		printHeading(w, p)
		printLearners(w, p)
		printRegions(w, p)
		printVerdict(w, p.Validation)
		printCurve(w, p)
		printFailures(w, p)
	}
	printMinor(w, minor)
	fmt.Fprintf(w, "\nDone in %s. Measurements are in %s.\n", span(time.Duration(r.Seconds*float64(time.Second))), short(r.Database))
	printFiles(w, r)
}

func printMinor(w io.Writer, problems []*tune.ProblemResult) {
	if len(problems) == 0 {
		return
	}
	fmt.Fprintln(w)
	t := newTable(w, "also tuned", "inputs", "learner", "share of oracle", "speed")
	for _, p := range problems {
		share, speed := "-", "-"
		if v := p.Validation; v != nil {
			share, speed = shareOf(v), speedups(v.Peers)
		}
		t.row(p.Name, fmt.Sprint(p.Inputs), p.Chosen, share, speed)
	}
	t.Flush()
	for _, p := range problems {
		printFailures(w, p)
	}
}

func printMeasure(w io.Writer, r *tune.Result) {
	for _, p := range r.Problems {
		fmt.Fprintln(w, counts(p))
		printFailures(w, p)
	}
	fmt.Fprintf(w, "Stored in %s.\n", short(r.Database))
	printNotes(w, r.Notes)
}

func printLearn(w io.Writer, r *tune.Result) {
	for _, p := range r.Problems {
		printHeading(w, p)
		printLearners(w, p)
		printCurve(w, p)
		fmt.Fprintf(w, "\n%s\n", strings.TrimRight(p.Predictor, "\n"))
	}
	printNotes(w, r.Notes)
}

func printGenerate(w io.Writer, r *tune.Result) {
	for _, p := range r.Problems {
		if p.Chosen != "" {
			fmt.Fprintf(w, "%s; learner %s\n", counts(p), p.Chosen)
		}
	}
	printFiles(w, r)
}

func printValidate(w io.Writer, r *tune.Result) {
	for _, p := range r.Problems {
		printHeading(w, p)
		printVerdict(w, p.Validation)
		printBaselines(w, p.Validation)
		printRegions(w, p)
		printFailures(w, p)
	}
	printNotes(w, r.Notes)
}

func printFiles(w io.Writer, r *tune.Result) {
	for _, path := range r.Files {
		fmt.Fprintln(w, "Wrote", short(path))
	}
	printNotes(w, r.Notes)
}

func printNotes(w io.Writer, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(w, "Note:", note)
	}
}
