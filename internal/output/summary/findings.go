package summary

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/tune"
)

// runCounts says what the findings rest on.
func runCounts(f *tune.Findings) string {
	text := phrase.Count(f.Runs, "run")
	if f.FailedRuns > 0 {
		text += fmt.Sprintf(", %d of which failed", f.FailedRuns)
	}
	return text
}

// oneInput reports whether a problem's findings are its whole answer.
func oneInput(p *tune.ProblemResult) bool { return p.Findings != nil && p.Findings.Fitness != nil }

func configuration(text string) string { return phrase.Printable(phrase.Configuration(text)) }

// printFindings shows the answer, what it depends on, and whether to go on.
func printFindings(w io.Writer, p *tune.ProblemResult) {
	f := p.Findings
	if f == nil || f.Best == "" {
		return
	}
	amount := func(x float64) string { return phrase.Amount(x, p.Unit) }
	if oneInput(p) {
		fmt.Fprintf(w, "\n  Best: %s\n", configuration(f.Best))
		fmt.Fprintf(w, "  Its %s is %s%s.\n", phrase.Printable(p.Fitness), bestFitness(p), ends(f.Fitness, amount))
	} else {
		fmt.Fprintf(w, "\n  Best single configuration: %s\n", configuration(f.Best))
	}
	// With several inputs, validation's figure is the better one, and comes later.
	if f.Difference != nil && (oneInput(p) || p.Validation == nil || p.Validation.Default == nil) {
		fmt.Fprintf(w, "  %s\n", againstDefault(f, amount))
	}
	fmt.Fprintf(w, "  %s\n", phrase.Noise(f.Exact, *cmp.Or(f.Noise, new(math.NaN()))))
	printEffects(w, p, amount)
	fmt.Fprintf(w, "\n  %s\n", phrase.Outlook(f.MoreRuns.Exhausted, f.Exact, f.MoreRuns.Likely))
}

// bestFitness writes it in full where it is exact.
func bestFitness(p *tune.ProblemResult) string {
	if f := p.Findings; f.Exact && p.Unit == "" {
		return fmt.Sprintf("%.10g", f.Fitness.Value)
	}
	return phrase.Amount(p.Findings.Fitness.Value, p.Unit)
}

// ends writes those of an interval, unless they read alike.
func ends(in *tune.Interval, text func(float64) string) string {
	if text(in.Low) == text(in.High) {
		return ""
	}
	return fmt.Sprintf(" (95%% interval: %s to %s)", text(in.Low), text(in.High))
}

func againstDefault(f *tune.Findings, amount func(float64) string) string {
	if f.Best == f.Default && f.Difference.Value == 0 {
		return "That is the default: nothing that ran was better."
	}
	text := "Against the default (" + configuration(f.Default) + ")"
	if f.Fitness == nil {
		text += ", each input's best is "
	} else {
		text += " it is "
	}
	if f.Gain != nil {
		text += phrase.Factor(f.Gain.Value) + " as good" + ends(f.Gain, phrase.Factor)
	} else {
		text += "better by " + amount(f.Difference.Value) + ends(f.Difference, amount)
	}
	if f.Difference.Low <= 0 {
		text += ", which may be noise"
	}
	return text + "."
}

func printEffects(w io.Writer, p *tune.ProblemResult, amount func(float64) string) {
	var weighty []tune.Effect
	var slight []string
	for _, e := range p.Findings.Parameters {
		if e.Matters {
			weighty = append(weighty, e)
		} else {
			slight = append(slight, phrase.Printable(e.Name))
		}
	}
	if len(weighty) > 0 {
		fmt.Fprintln(w)
		t := NewTable(w, "what mattered", "share of the variation", "estimated "+p.Fitness+", with the others at their best")
		byFitness := func(a, b tune.Level) int { return cmp.Compare(a.Fitness.Value, b.Fitness.Value) }
		for _, e := range weighty {
			effect := "it is not in effect in the best configuration"
			if len(e.Levels) == 1 {
				effect = "only " + e.Levels[0].Setting + " is known to run"
			} else if len(e.Levels) > 1 {
				least, most := slices.MinFunc(e.Levels, byFitness), slices.MaxFunc(e.Levels, byFitness)
				effect = fmt.Sprintf("from %s at %s to %s at %s", amount(least.Fitness.Value), least.Setting, amount(most.Fitness.Value), most.Setting)
			}
			t.Row(e.Name, fmt.Sprintf("%.0f%%", 100*e.Share), effect)
		}
		t.Flush()
	}
	if len(slight) > 0 {
		fmt.Fprintf(w, "  Little or no effect was seen of: %s.\n", strings.Join(slight, ", "))
	}
}
