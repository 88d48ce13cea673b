// Package summary words the results of package tune for the terminal.
package summary

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/tune"
)

func interval(x, ci float64) string { return fmt.Sprintf("%.1f%% ± %.1f", 100*x, 100*ci) }

// sizes names the decade that starts at from.
func sizes(from int64) string {
	digits := len(fmt.Sprint(from))
	return fmt.Sprintf("1e%d–1e%d", digits-1, digits)
}

// Install prints the result of the whole flow.
func Install(w io.Writer, r *tune.Result) {
	if r.Workload != nil {
		printWorkload(w, r.Workload)
		fmt.Fprintln(w, "Host:", r.Host.Summary())
		for _, p := range r.Problems {
			printFailures(w, p)
		}
	} else {
		printProblems(w, r)
	}
	fmt.Fprintf(w, "\nDone in %s. Measurements are in %s.\n", span(r.Seconds), Path(r.Database))
	Files(w, r)
}

func printProblems(w io.Writer, r *tune.Result) {
	printGains(w, r.Problems)
	fmt.Fprintln(w, "Host:", r.Host.Summary())
	var minor []*tune.ProblemResult
	for _, p := range r.Problems {
		// The lesser members of a group get a line each.
		if p.Group != "" && p.Group != p.Name && len(r.Problems) > 2 {
			minor = append(minor, p)
			continue
		}
		printHeading(w, p)
		printBests(w, p)
		// Where a model picked the runs, the learners are scored on its estimates, which says little.
		if p.Findings == nil {
			printLearners(w, p)
		}
		printRegions(w, p)
		printVerdict(w, p)
		printCurve(w, p)
		printFailures(w, p)
	}
	printMinor(w, minor)
}

// printGains says what an install gained, for each problem whose predictors it raced.
func printGains(w io.Writer, problems []*tune.ProblemResult) {
	raced := lists.Filter(problems, func(p *tune.ProblemResult) bool { return p.Gain != nil })
	for _, p := range raced {
		g := p.Gain
		fmt.Fprintf(w, "%s: %s\n", p.Name, phrase.Printable(phrase.Gain(g.Speedup, g.CI95, g.Replaced, g.Inputs, g.Most)))
	}
	if len(raced) > 0 {
		fmt.Fprintln(w)
	}
}

func printMinor(w io.Writer, problems []*tune.ProblemResult) {
	if len(problems) == 0 {
		return
	}
	fmt.Fprintln(w)
	t := NewTable(w, "also tuned", "inputs", "learner", "share of oracle", "speed")
	for _, p := range problems {
		share, speed := "-", "-"
		if v := p.Validation; v != nil {
			share, speed = shareOf(v), speedups(v.Peers)
		}
		t.Row(p.Name, fmt.Sprint(p.Inputs), p.Chosen, share, speed)
	}
	t.Flush()
	for _, p := range problems {
		printFailures(w, p)
	}
}

// Measure prints what is stored after measuring or importing.
func Measure(w io.Writer, r *tune.Result) {
	for _, p := range r.Problems {
		fmt.Fprintln(w, counts(p))
		printFindings(w, p)
		printFailures(w, p)
	}
	fmt.Fprintf(w, "Stored in %s.\n", Path(r.Database))
	printNotes(w, r)
}

// Learn prints the learners' scores, and the chosen predictors.
func Learn(w io.Writer, r *tune.Result) {
	for _, p := range r.Problems {
		printHeading(w, p)
		printBests(w, p)
		printLearners(w, p)
		printCurve(w, p)
		printFailures(w, p)
		fmt.Fprintf(w, "\n%s\n", strings.TrimRight(p.Predictor, "\n"))
	}
	printNotes(w, r)
}

// Generate prints what the predictors were learned from, and their files.
func Generate(w io.Writer, r *tune.Result) {
	for _, p := range r.Problems {
		if p.Chosen != "" {
			fmt.Fprintf(w, "%s; learner %s\n", counts(p), p.Chosen)
		}
	}
	Files(w, r)
}

// Validate prints all the figures of a validation.
func Validate(w io.Writer, r *tune.Result) {
	for _, p := range r.Problems {
		printHeading(w, p)
		printVerdict(w, p)
		if !oneInput(p) {
			printBaselines(w, p.Validation)
		}
		printRegions(w, p)
		printFailures(w, p)
	}
	printNotes(w, r)
}

// Files prints the files that were written, and the notes.
func Files(w io.Writer, r *tune.Result) {
	for _, path := range r.Files {
		fmt.Fprintln(w, "Wrote", Path(path))
	}
	printNotes(w, r)
}

func printNotes(w io.Writer, r *tune.Result) {
	const worthTelling = 0.01
	Notes(w, r.Notes)
	if r.Disturbed >= worthTelling {
		fmt.Fprintf(w, "Note: other programs loaded the processors for %.0f%% of the measuring, and the times taken meanwhile were left out\n", 100*r.Disturbed)
	}
}

// Notes prints notes.
func Notes(w io.Writer, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(w, "Note:", note)
	}
}

// Slurm prints the tasks of a job array, and the result of each kind of node.
func Slurm(w io.Writer, r *tune.SlurmResult, measureOnly bool) {
	if len(r.Tasks) > 0 {
		t := NewTable(w, "task", "node", "kind of host", "time", "state")
		for _, task := range r.Tasks {
			state := "unfinished"
			if task.Finished {
				state = "finished"
			}
			t.Row(fmt.Sprint(task.Number), task.Node, task.Host, span(task.Seconds), state)
		}
		t.Flush()
	}
	for _, host := range append(slices.Clone(r.OtherHosts), &r.Result) {
		fmt.Fprintln(w)
		if measureOnly {
			fmt.Fprintln(w, "Host:", host.Host.Summary())
			Measure(w, host)
		} else {
			Install(w, host)
		}
	}
}

func span(seconds float64) string { return phrase.Span(time.Duration(seconds * float64(time.Second))) }
