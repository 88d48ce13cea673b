// Table prints the result of "make table" in the form of Table 1 of Ding et al.,
// "Autotuning Algorithmic Choice for Input Sensitivity" (2015). Its argument is
// a file with what "attune install --json" printed.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/attune/attune/tune"
	"github.com/attune/attune/validate"
)

// A row is a problem on the inputs of one source, or on all, with the speed-up
// that the paper gives for its two-level method.
type row struct{ problem, source, published string }

var rows = []row{
	{"sort", "real", "2.95"},
	{"sort", "synthetic", "3.05"},
	{"cluster", "real", "2.38"},
	{"cluster", "synthetic", "1.18"},
	{"binpack", "", "1.08"},
	{"lowrank", "", "1.11"},
	{"poisson", "", "1.09"},
	{"helmholtz", "", "1.05"},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: table INSTALL.json")
	}
	var result tune.Result
	data, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	if err != nil {
		log.Fatalf("table: reading %s: %v", os.Args[1], err)
	}
	fmt.Printf("Host: %s; %.0f s\n\n", result.Host.Summary(), result.Seconds)
	fmt.Println("| problem | inputs | dynamic oracle | two-level, attributes free | two-level | the paper's | one-level, attributes free | one-level | accuracy met: two-level | one-level | static oracle |")
	fmt.Println("|---|---|---|---|---|---|---|---|---|---|---|")
	for _, r := range rows {
		r.print(result.Problems)
	}
	fmt.Println("\n| problem | learner | validation inputs | share of oracle | static oracle | speed-up | accuracy met | inputs that cannot meet it |")
	fmt.Println("|---|---|---|---|---|---|---|---|")
	for _, p := range result.Problems {
		if v := p.Validation; v != nil {
			fmt.Printf("| `%s` | `%s` | %d | %.1f%% ± %.1f | %.1f%% | %s | %.1f%% | %d |\n", p.Name, p.Chosen, v.Inputs,
				100*v.Share, 100*v.CI95, 100*v.BestSingleShare, speedup(named(v.Baselines, "two-level")), 100*v.Satisfaction, v.Unreachable)
		}
	}
}

func speedup(b validate.Baseline) string {
	return fmt.Sprintf("%.2f× ± %.2f", b.Speedup, b.Speedup*b.SpeedupCI95)
}

func named(all []validate.Baseline, name string) validate.Baseline {
	return all[slices.IndexFunc(all, func(b validate.Baseline) bool { return b.Name == name })]
}

func (r row) print(problems []*tune.ProblemResult) {
	name := "`" + r.problem + "`"
	if r.source != "" {
		name += ", " + r.source
	}
	all := r.baselines(problems)
	if all == nil {
		fmt.Printf("| %s | 0 | | | | %s× | | | | | |\n", name, r.published)
		return
	}
	ours, one := named(all, "two-level"), named(all, "one-level")
	fmt.Printf("| %s | %d | %.2f× | %.2f× | %s | %s× | %.2f× | %.2f× | %.0f%% | %.0f%% | %.0f%% |\n",
		name, ours.Inputs, named(all, "dynamic oracle").Speedup, ours.BareSpeedup, speedup(ours), r.published,
		one.BareSpeedup, one.Speedup, 100*ours.Satisfaction, 100*one.Satisfaction, 100*named(all, "static oracle").Satisfaction)
}

// baselines returns nil if the row had no validation inputs.
func (r row) baselines(problems []*tune.ProblemResult) []validate.Baseline {
	i := slices.IndexFunc(problems, func(p *tune.ProblemResult) bool { return p.Name == r.problem })
	if i < 0 || problems[i].Validation == nil {
		return nil
	}
	v := problems[i].Validation
	if r.source == "" {
		return v.Baselines
	}
	if i := slices.IndexFunc(v.BySource, func(s validate.Source) bool { return s.Name == r.source }); i >= 0 {
		return v.BySource[i].Baselines
	}
	return nil
}
