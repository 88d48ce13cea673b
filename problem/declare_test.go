package problem_test

import (
	"fmt"
	"math"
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

	// Try each algorithm once, as the tuner will many times.
	for _, c := range p.Baselines() {
		batch, err := p.Load(problem.Input{Size: 1000}, nil)
		if err != nil {
			panic(err)
		}
		batch.Reset()
		batch.Configured(c)(false)
		_, _, err = batch.Check()
		fmt.Println(c, err)
	}
	// Output:
	// algorithm=whole <nil>
	// algorithm=chunked chunk=256 <nil>
}

// A selector lets the tuner choose an algorithm for each size of a recursive call.
func ExampleSelector() {
	part := problem.Selector{
		Name: "part", Algorithms: []string{"insertion", "merge"}, Min: 2, Max: 1000,
		Default: []problem.Step{{UpTo: 24, Algorithm: "insertion"}, {Algorithm: "merge"}},
	}
	spec := problem.Spec{Parameters: part.Parameters()}
	c := spec.Complete(problem.Configuration{})
	fmt.Println(c)
	fmt.Println(part.Pick(c, 24), part.Pick(c, 25))
	// Output:
	// part1=insertion part1_upto=24 part2=merge
	// insertion merge
}

func TestAttributesGiveWhatTheirFieldsDecode(t *testing.T) {
	kind := problem.Category("kind", []string{"text", "image"}, func(s string) string { return s })
	for _, c := range []struct {
		attribute problem.AttributeOf[string]
		in, want  string
	}{
		{problem.Count("length", func(s string) int { return len(s) }), "abc", "3"},
		{problem.Number("half", func(s string) float64 { return float64(len(s)) / 2 }), "abc", "1.5"},
		{problem.Flag("empty", func(s string) bool { return s == "" }), "", "true"},
		{kind, "image", "image"},
		{kind, "sound", "unset"},
	} {
		if got := c.attribute.Value(c.attribute.Of(c.in, 0)).String(); got != c.want {
			t.Errorf("%s of %q is %s, want %s", c.attribute.Name, c.in, got, c.want)
		}
	}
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

func TestAMissingAttributeSetsAnInputApart(t *testing.T) {
	for first, want := range map[uint64]int{7: 1, 8: 9} {
		seen := map[uint64]bool{}
		d := bySeed(func(seed uint64) { seen[seed] = true })
		d.Attributes = []problem.AttributeOf[uint64]{problem.Number("x", func(seed uint64) float64 {
			if seed == 7 {
				return 1
			}
			return math.NaN()
		})}
		batch, err := problem.MustDefine(d).Load(problem.Input{Seed: first}, nil)
		if err != nil || batch.Grow(9) != nil {
			t.Fatal(err)
		}
		batch.Configured(problem.Configuration{})(false)
		if len(seen) != want {
			t.Errorf("from seed %d the batch holds %d different inputs, want %d", first, len(seen), want)
		}
	}
}

func TestAPeerNeedsANameAndCode(t *testing.T) {
	run := func(uint64) {}
	for _, peers := range [][]problem.Peer[uint64]{{{Run: run}}, {{Name: "libc"}}, {{Name: "libc", Run: run}, {Name: "libc", Run: run}}} {
		d := bySeed(run)
		d.Peers = peers
		if _, err := problem.Define(d); err == nil || !strings.Contains(err.Error(), "peer") {
			t.Errorf("%d peers, the first named %q: %v", len(peers), peers[0].Name, err)
		}
	}
}

func TestAConditionNeedsAValue(t *testing.T) {
	d := bySeed(func(uint64) {})
	d.Parameters = []problem.Parameter{problem.Choice("algorithm", "a"), problem.Switch("on").OnlyWhen("algorithm")}
	if _, err := problem.Define(d); err == nil || !strings.Contains(err.Error(), `"on": a condition lists no value`) {
		t.Errorf("got %v", err)
	}
}

// bySeed returns a definition whose inputs are their seeds.
func bySeed(run func(seed uint64)) problem.Definition[uint64] {
	return problem.Definition[uint64]{
		Name: "p", Parameters: []problem.Parameter{problem.Switch("on")}, Traits: problem.Traits{Sizes: problem.Between(1, 1)},
		Generate: func(in problem.Input, _ *problem.Column) (uint64, error) { return in.Seed, nil },
		Prepare:  func(problem.Configuration) func(uint64) { return run },
		Check:    func(uint64) error { return nil },
	}
}
