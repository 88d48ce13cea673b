package summary

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/tune"
	"github.com/attune/attune/validate"
)

const (
	// rare is the share of inputs below which a choice is not worth naming.
	rare         = 0.08
	mostChoices  = 4
	mostFailures = 5
	mostBests    = 30
)

func counts(p *tune.ProblemResult) string {
	text := fmt.Sprintf("%s: %s, %s", phrase.Printable(p.Name), phrase.Count(p.Inputs, "input"), phrase.Count(p.Measurements, "measurement"))
	if f := p.Findings; f != nil {
		text = phrase.Printable(p.Name) + ": " + runCounts(f)
		if p.Inputs > 1 {
			text += ", on " + phrase.Count(p.Inputs, "input")
		}
		return text
	}
	if p.Landmarks > 0 {
		text += ", " + phrase.Count(p.Landmarks, "landmark") + " found"
	}
	if p.ShippedInputs > 0 {
		text += fmt.Sprintf(", beside %s", phrase.Count(p.ShippedInputs, "shipped input"))
	}
	return text
}

// printHeading starts a problem's part with what it rests on, and its findings.
func printHeading(w io.Writer, p *tune.ProblemResult) {
	fmt.Fprintf(w, "\n%s\n", counts(p))
	printFindings(w, p)
}

func loss(s tune.Score) string {
	if s.Relative {
		return interval(s.Loss, s.LossCI95)
	}
	return fmt.Sprintf("%.4g ± %.2g", s.Loss, s.LossCI95)
}

func printLearners(w io.Writer, p *tune.ProblemResult) {
	if len(p.Learners) == 0 || p.Overall != "" {
		return
	}
	if p.Findings != nil {
		fmt.Fprintln(w, "\n  On the search's estimates:")
	}
	t := NewTable(w, "learner", "accuracy", "within 3%", "time lost")
	for _, s := range p.Learners {
		if s.Name == p.Chosen {
			s.Name += " (chosen)"
		}
		t.Row(s.Name, interval(s.Accuracy, s.CI95), phrase.Percent(s.NearAccuracy), loss(s))
	}
	t.Flush()
}

func printCurve(w io.Writer, p *tune.ProblemResult) {
	if len(p.Curve) == 0 {
		return
	}
	fmt.Fprintln(w)
	t := NewTable(w, "training inputs", "accuracy", "time lost")
	for _, s := range p.Curve {
		t.Row(fmt.Sprint(s.Inputs), interval(s.Accuracy, s.CI95), loss(s))
	}
	t.Flush()
}

func speedups(peers []validate.Speedup) string {
	parts := lists.Map(peers, func(p validate.Speedup) string { return phrase.Factor(p.Speedup) + " " + p.Name })
	return cmp.Or(strings.Join(parts, ", "), "-")
}

// printRegions shows, for each decade of size, what is chosen and how it does.
func printRegions(w io.Writer, p *tune.ProblemResult) {
	if len(p.Regions) == 0 || p.Overall != "" {
		return
	}
	fmt.Fprintln(w)
	if p.Validation == nil {
		t := NewTable(w, "size", "chosen")
		for _, r := range p.Regions {
			t.Row(sizes(r.From), commonest(r.Choices))
		}
		t.Flush()
		return
	}
	decades := p.Validation.BySize
	t := NewTable(w, "size", "of oracle (inputs)", "speed", "chosen")
	for _, r := range p.Regions {
		share, speed := "-", "-"
		if i := slices.IndexFunc(decades, func(d validate.Decade) bool { return d.From == r.From }); i >= 0 {
			share, speed = fmt.Sprintf("%s (%d)", phrase.Percent(decades[i].Share), decades[i].Inputs), speedups(decades[i].Peers)
		}
		t.Row(sizes(r.From), share, speed, commonest(r.Choices))
	}
	t.Flush()
}

// commonest names the algorithms that are not rare, the most chosen first.
func commonest(shares map[string]float64) string {
	var chosen []string
	for i, name := range slices.SortedFunc(maps.Keys(shares), func(a, b string) int { return cmp.Or(cmp.Compare(shares[b], shares[a]), cmp.Compare(a, b)) }) {
		if i == 0 || i < mostChoices && shares[name] >= rare {
			chosen = append(chosen, fmt.Sprintf("%s %.0f%%", phrase.Configuration(name), 100*shares[name]))
		}
	}
	return strings.Join(chosen, ", ")
}

// shareOf gives the share of the oracle. That on one input has no interval.
func shareOf(v *validate.Report) string {
	if v.Inputs < 2 {
		return phrase.Percent(v.Share)
	}
	return interval(v.Share, v.CI95)
}

func printVerdict(w io.Writer, p *tune.ProblemResult) {
	v := p.Validation
	switch {
	case v == nil && p.Findings != nil && !oneInput(p):
		fmt.Fprintln(w, "\n  These figures are estimates. \"attune validate\" measures the predictor, and \"attune predict\" asks it.")
		return
	case v == nil:
		return
	case oneInput(p):
		if v.Default != nil {
			fmt.Fprintln(w, "\n  Measured again, apart from the search:")
			printImprovement(w, v)
		}
		return
	}
	inputs := phrase.Count(v.Inputs, "unseen input")
	if v.OwnShare != 0 {
		fmt.Fprintf(w, "\n  On the table's own inputs: %s of the oracle.\n", phrase.Percent(v.OwnShare))
		fmt.Fprintln(w, "  What follows is for inputs that the table lacks: each was left out of the learning in turn.")
	}
	if v.Seen {
		inputs = phrase.Count(v.Inputs, "training input") + ", measured again"
	} else if v.Small {
		inputs += " (all smaller than those that count; a longer run reaches those)"
	}
	fmt.Fprintf(w, "\n  On %s: %s of the oracle; the best single configuration gets %s.\n",
		inputs, shareOf(v), phrase.Percent(v.BestSingleShare))
	fmt.Fprintf(w, "  The choice is the best on %s, and within 3%% of it on %s; noise is %s.\n",
		phrase.Percent(v.Accuracy), phrase.Percent(v.NearAccuracy), phrase.Percent(v.Noise))
	if v.Refused > 0 {
		fmt.Fprintf(w, "  The answer did not apply on %s, where it scores 0%%.\n", phrase.Count(v.Refused, "input"))
	}
	if v.Satisfaction < 1 {
		fmt.Fprintf(w, "  The accuracy threshold is met on %s.\n", phrase.Percent(v.Satisfaction))
	}
	if v.Unreachable > 0 {
		fmt.Fprintf(w, "  No configuration meets the accuracy threshold on %s.\n", phrase.Count(v.Unreachable, "input"))
	}
	printImprovement(w, v)
	if g := v.Shipped; g != nil && v.Inputs > 1 && p.Gain == nil {
		fmt.Fprintf(w, "  Gain over the shipped predictor: %+.1f ± %.1f points (it gets %s).\n", 100*g.Gain, 100*g.CI95, phrase.Percent(g.Share))
	}
}

func printImprovement(w io.Writer, v *validate.Report) {
	d := v.Default
	if d == nil {
		return
	}
	fmt.Fprintf(w, "  Against the default (%s): ", configuration(d.Name))
	switch {
	case d.Factor == 0:
		fmt.Fprintf(w, "a mean fitness of %.4g instead of %.4g.\n", v.Mean, d.Mean)
	case d.Low == d.High:
		fmt.Fprintf(w, "%s as good.\n", phrase.Factor(d.Factor))
	default:
		fmt.Fprintf(w, "%s as good (%s to %s).\n", phrase.Factor(d.Factor), phrase.Factor(d.Low), phrase.Factor(d.High))
	}
	if d.Satisfaction < 1 {
		fmt.Fprintf(w, "  The default meets the accuracy threshold on %s.\n", phrase.Percent(d.Satisfaction))
	}
}

// printBests shows the answers where the inputs are few.
func printBests(w io.Writer, p *tune.ProblemResult) {
	if p.Overall == "" {
		return
	}
	if p.Findings == nil {
		fmt.Fprintf(w, "\n  Best overall: %s\n", configuration(p.Overall))
	}
	if len(p.Bests) == 0 {
		return
	}
	t := NewTable(w, "input", p.Fitness, "by default", "best configuration")
	for _, b := range p.Bests[:min(len(p.Bests), mostBests)] {
		standard := "-"
		if b.Default != nil {
			standard = fmt.Sprintf("%.4g", *b.Default)
		}
		if b.Inaccurate {
			b.Configuration += " (not accurate enough)"
		}
		t.Row(b.Input, fmt.Sprintf("%.4g", b.Fitness), standard, phrase.Configuration(b.Configuration))
	}
	t.Flush()
	if more := len(p.Bests) - mostBests; more > 0 {
		fmt.Fprintf(w, "  … and %d more inputs, which --json lists.\n", more)
	}
}

func printBaselines(w io.Writer, v *validate.Report) {
	if v == nil {
		return
	}
	// In a table with gaps, each method is scored where its choice happened to run.
	// Means over different inputs do not compare, and shares only roughly.
	alike := !slices.ContainsFunc(v.Baselines, func(b validate.Baseline) bool { return b.Inputs != v.Inputs })
	if alike {
		fmt.Fprintf(w, "  Mean fitness %.6g; the oracle's is %.6g and the best single configuration's %.6g.\n", v.Mean, v.OracleMean, v.BestSingleMean)
	} else {
		fmt.Fprintf(w, "  Mean fitness %.6g; the oracle's on the same inputs is %.6g.\n", v.Mean, v.OracleMean)
	}
	// Where inputs differ in size, the largest decide a mean.
	if alike && len(v.BySize) == 0 && v.BestSingleMean != v.OracleMean {
		fmt.Fprintf(w, "  That closes %s of the gap between the two.\n", phrase.Percent(v.GapClosed))
	}
	fmt.Fprintf(w, "  The best single configuration is %s.\n\n", configuration(v.BestSingle))
	t := NewTable(w, "method", "inputs", "of oracle", "without overhead", "speed-up", "±", "without overhead", "penalty", "worst")
	for _, b := range v.Baselines {
		t.Row(b.Name, fmt.Sprint(b.Inputs), phrase.Percent(b.Share), phrase.Percent(b.BareShare), phrase.Factor(b.Speedup), phrase.Percent(b.SpeedupCI95), phrase.Factor(b.BareSpeedup), phrase.Percent(b.MeanPenalty), phrase.Percent(b.WorstPenalty))
	}
	t.Flush()
	if !alike {
		fmt.Fprintln(w, "  Each row is of the inputs on which its choice ran, and its speed-up of those on which the static oracle's ran too.")
	}
	printAlgorithms(w, v)
}

// printAlgorithms shows what each algorithm achieves alone, and what landmarks add.
func printAlgorithms(w io.Writer, v *validate.Report) {
	fmt.Fprintln(w)
	t := NewTable(w, "algorithm alone", "of oracle", "best on", "penalty", "inputs it applies to")
	for _, f := range v.Algorithms {
		if f.Inputs > 0 {
			t.Row(phrase.Configuration(f.Name), phrase.Percent(f.Share), phrase.Percent(f.Accuracy), phrase.Percent(f.MeanPenalty), fmt.Sprint(f.Inputs))
		}
	}
	t.Row("one at random", phrase.Percent(v.RandomShare), "-", "-", fmt.Sprint(v.Inputs))
	t.Flush()

	var steps []string
	for i, speedup := range v.Landmarks {
		if n := i + 1; n&i == 0 || n == len(v.Landmarks) {
			steps = append(steps, fmt.Sprintf("%d: %s", n, phrase.Factor(speedup)))
		}
	}
	if len(steps) > 0 {
		fmt.Fprintf(w, "\n  Speed-up by number of landmarks: %s\n", strings.Join(steps, ", "))
	}
}

func printFailures(w io.Writer, p *tune.ProblemResult) {
	list := func(failures []tune.Failure, line func(tune.Failure) string) {
		for _, f := range failures[:min(len(failures), mostFailures)] {
			fmt.Fprintf(w, "  %s\n", phrase.Printable(line(f)))
		}
		if more := len(failures) - mostFailures; more > 0 {
			fmt.Fprintf(w, "  … and %d more failures, which --json lists.\n", more)
		}
	}
	list(p.Failures, func(f tune.Failure) string {
		if !oneInput(p) {
			f.Status += " on " + f.Input
		}
		return fmt.Sprintf("Never chosen for %s: %s (%s: %s)", p.Name, phrase.Configuration(f.Configuration), f.Status, f.Message)
	})
	list(p.FailedInputs, func(f tune.Failure) string {
		return fmt.Sprintf("Nothing ran on %s (%s, with %s: %s)", f.Input, f.Status, phrase.Configuration(f.Configuration), f.Message)
	})
}
