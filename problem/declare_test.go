package problem_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attune/attune/problem"
)

func ExampleDefine() {
	type text struct{ in, out string }
	p, err := problem.Define(problem.Definition[*text]{
		Name:       "shout",
		Attributes: []problem.AttributeOf[*text]{problem.Count("bytes", func(t *text) int { return len(t.in) })},
		Parameters: []problem.Parameter{
			problem.Choice("algorithm", "whole", "chunked"),
			problem.IntRange("chunk", 16, 4096).Logarithmic().OnlyWhen("algorithm", "chunked"),
		},
		Traits: problem.Traits{Sizes: problem.Between(1, 1e6)},
		Generate: func(in problem.Input, _ *problem.Column) (*text, error) {
			return &text{in: strings.Repeat("a", int(in.Size))}, nil
		},
		Prepare: func(c problem.Configuration) func(*text) {
			chunk := c.Int("chunk") // 0 unless chunked
			return func(t *text) {
				var out strings.Builder
				rest := t.in
				for ; chunk > 0 && len(rest) > chunk; rest = rest[chunk:] {
					out.WriteString(strings.ToUpper(rest[:chunk]))
				}
				t.out = out.String() + strings.ToUpper(rest)
			}
		},
		Check: func(t *text) error {
			if t.out != strings.Repeat("A", len(t.in)) {
				return fmt.Errorf("got %.10q", t.out)
			}
			return nil
		},
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(p.Baselines())
	// Output: [algorithm=whole algorithm=chunked chunk=256]
}

// A batch is timed as one input, so its members must share their attributes.
func TestBatchesHoldInputsOfOneKind(t *testing.T) {
	type input struct{ kind, content uint64 }
	for _, kinds := range []uint64{1, 1000} {
		seen := map[input]bool{}
		p := problem.MustDefine(problem.Definition[input]{
			Name: "p", Parameters: []problem.Parameter{problem.Switch("on")}, Traits: problem.Traits{Sizes: problem.Between(1, 1)},
			Attributes: []problem.AttributeOf[input]{problem.Count("kind", func(in input) int { return int(in.kind) })},
			Generate: func(in problem.Input, _ *problem.Column) (input, error) {
				return input{in.Seed % kinds, in.Seed}, nil
			},
			Prepare: func(problem.Configuration) func(input) { return func(in input) { seen[in] = true } },
			Check:   func(input) error { return nil },
		})
		batch, err := p.Load(problem.Input{Seed: 7}, nil)
		if err != nil || batch.Grow(9) != nil {
			t.Fatal(err)
		}
		batch.Configured(problem.Configuration{})(false)
		if want := map[uint64]int{1: 9, 1000: 1}[kinds]; len(seen) != want {
			t.Errorf("with %d kinds the batch holds %v, want %d different inputs", kinds, seen, want)
		}
	}
}

func TestAnInputListedTwiceIsRefused(t *testing.T) {
	_, err := problem.Define(problem.Definition[string]{
		Name: "p", Parameters: []problem.Parameter{problem.FloatRange("x", 0, 1)}, Traits: problem.Traits{Inputs: problem.Named("a", "b", "a")},
		Generate: func(in problem.Input, _ *problem.Column) (string, error) { return in.Name, nil },
		Prepare:  func(problem.Configuration) func(string) { return func(string) {} },
		Check:    func(string) error { return nil },
	})
	if err == nil || !strings.Contains(err.Error(), "inputs 1 and 3 are the same") {
		t.Errorf("got %v", err)
	}
}
