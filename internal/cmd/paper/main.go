// Paper prints the result of "make paper" beside the figures of the STAPL paper
// (Thomas et al., "A Framework for Adaptive Algorithm Selection in STAPL",
// 2005). Its arguments are two files: what "attune install --json --curve"
// printed, and what "attune learn --json --learners id3" did, for the trees.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/attune/attune/tune"
	"github.com/attune/attune/validate"
)

// published holds the paper's figures, from its sections 4.2.3 and 4.3.3.
var published = map[string]struct{ crossValidated, accuracy, share, runnerUp, penalty string }{
	"sort":   {"94–98%", "93.3–100%", "98.8%", "83% (sample)", "25.4–35%"},
	"matmul": {"90.5–93.8%", "86.25–92%", "96.1%", "92% (summa)", "7–17.3%"},
}

func read(path string) (result tune.Result) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	if err != nil {
		log.Fatalf("paper: reading %s: %v", path, err)
	}
	return result
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: paper INSTALL.json TREES.json")
	}
	result, trees := read(os.Args[1]), map[string]string{}
	for _, p := range read(os.Args[2]).Problems {
		trees[p.Name] = p.Predictor
	}
	fmt.Println("Host:", result.Host.Summary())
	for _, p := range result.Problems {
		if p.Validation == nil {
			log.Fatalf("paper: %s was not validated; give it a larger budget", p.Name)
		}
		report(os.Stdout, p, trees[p.Name])
	}
}

func report(w io.Writer, p *tune.ProblemResult, tree string) {
	v, theirs := p.Validation, published[p.Name]
	fmt.Fprintf(w, "\n## %s: %d training and %d validation inputs\n\nThe tree of id3:\n\n```\n%s\n```\n", p.Name, p.Inputs, v.Inputs, strings.TrimSpace(tree))

	fmt.Fprint(w, "\n| training inputs | cross-validated accuracy |\n|---|---|\n")
	for _, s := range p.Curve {
		fmt.Fprintf(w, "| %d | %.1f%% ± %.1f |\n", s.Inputs, 100*s.Accuracy, 100*s.CI95)
	}

	fmt.Fprint(w, "\n| figure | ours | the paper's |\n|---|---|---|\n")
	for _, s := range p.Learners {
		name, paper := s.Name, ""
		if name == p.Chosen {
			name, paper = name+", chosen", theirs.crossValidated
		}
		fmt.Fprintf(w, "| cross-validated accuracy: %s | %.1f%% ± %.1f (within 3%%: %.1f%%) | %s |\n", name, 100*s.Accuracy, 100*s.CI95, 100*s.NearAccuracy, paper)
	}
	best := slices.MaxFunc(v.Algorithms, func(a, b validate.Figures) int { return int(1e6 * (a.Share - b.Share)) })
	fmt.Fprintf(w, "| accuracy on validation inputs | %.1f%% (within 3%%: %.1f%%) | %s |\n", 100*v.Accuracy, 100*v.NearAccuracy, theirs.accuracy)
	fmt.Fprintf(w, "| share of oracle, overhead left out | %.1f%% | %s |\n", 100*v.BareShare, theirs.share)
	fmt.Fprintf(w, "| share of oracle, overhead included | %.1f%% ± %.1f | |\n", 100*v.Share, 100*v.CI95)
	fmt.Fprintf(w, "| the best algorithm alone | %.1f%% (%s) | %s |\n", 100*best.Share, best.Name, theirs.runnerUp)
	fmt.Fprintf(w, "| an algorithm at random | %.1f%% | |\n", 100*v.RandomShare)
	fmt.Fprintf(w, "| mean penalty of a wrong choice | %.1f%% | %s |\n", 100*v.MeanPenalty, theirs.penalty)
	fmt.Fprintf(w, "| noise | %.1f%% | |\n", 100*v.Noise)
}
