package palgo_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/palgo"
)

func TestMisusedOptionsPanic(t *testing.T) {
	one := func() palgo.Matrix[float64] {
		return palgo.Matrix[float64]{Rows: 1, Cols: 1, Stride: 1, Data: []float64{1}}
	}
	for want, misuse := range map[string]func(){
		`Sort: unknown algorithm "bogo"`:                  func() { palgo.Sort([]int{}, palgo.Algorithm("bogo")) },
		`Sort: unknown algorithm "summa"`:                 func() { palgo.Sort([]int{}, palgo.Algorithm("summa")) },
		`MatMul: unknown algorithm "radix"`:               func() { palgo.MatMul(one(), one(), one(), palgo.Algorithm("radix")) },
		"MatMul does not take the option Descending":      func() { palgo.MatMul(one(), one(), one(), palgo.Descending()) },
		"Sort does not take the option Reproducible":      func() { palgo.Sort([]string{}, palgo.Reproducible()) },
		"SetDefaults does not take the option Explain":    func() { palgo.SetDefaults(palgo.Explain(nil)) },
		"SetDefaults does not take the option Concurrent": func() { palgo.SetDefaults(palgo.Concurrent()) },
		"Workers(-1)":    func() { palgo.Workers(-1) },
		"MaxScratch(-1)": func() { palgo.MaxScratch(-1) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "palgo: "+want) {
					t.Errorf("panic = %s", got)
				}
			}()
			misuse()
		})
	}
}

func TestSetDefaultsYieldsToTheCall(t *testing.T) {
	t.Cleanup(func() { palgo.SetDefaults() })
	run := func(opts ...palgo.Option) (d palgo.Decision) {
		x := make([]int64, 1<<18)
		for i := range x {
			x[i] = int64(uint64(i) * 0x9e3779b97f4a7c15)
		}
		palgo.Sort(x, append(opts, palgo.Algorithm("radix"), palgo.Explain(&d))...)
		return d
	}
	palgo.SetDefaults(palgo.Workers(1), palgo.MaxScratch(0))
	if d := run(); d.Workers != 1 || d.Algorithm == "radix" {
		t.Errorf("under the defaults, %s ran on %d workers", d.Algorithm, d.Workers)
	}
	if d := run(palgo.MaxScratch(1 << 30)); d.Workers != 1 || d.Algorithm != "radix" {
		t.Errorf("with its own cap, %s ran on %d workers", d.Algorithm, d.Workers)
	}
}

func TestAlgorithmsHasTheFixedNames(t *testing.T) {
	for problem, names := range map[string]string{
		"sort": "sample radix column insertion quick merge bitonic", "matmul": "direct packed cannon bmr summa",
	} {
		for name := range strings.FieldsSeq(names) {
			if !slices.Contains(palgo.Algorithms(problem), name) {
				t.Errorf("%s lacks %s", problem, name)
			}
		}
	}
	if got := palgo.Algorithms("tea"); got != nil {
		t.Errorf("an unknown problem has %q", got)
	}
}
