package tune_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/internal/run/record"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/tune"
)

// recordedCrossover writes a workload with two calls of one size, on which different
// algorithms win, and one of a problem that is not there.
func recordedCrossover(t *testing.T) string {
	const kind = `"function":"F","problem":"crossover","type":"int64","size":4096`
	text := record.Header + `{"calls":1000,"ns":9000000,` + kind + "}\n" + `{"calls":5,"ns":1000000,"function":"G","problem":"other","type":"int64"}` + "\n"
	for _, order := range []float64{0.3, 0.32, 0.28, 0.31, 0.97, 0.95} {
		text += fmt.Sprintf(`{"calls":0,%s,"sample":{"ns":9000,"size":5000,"order@1":%v}}`+"\n", kind, order)
	}
	path := filepath.Join(t.TempDir(), "a.workload")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAWorkloadTunesItsCallsAndNoOthers(t *testing.T) {
	general := racedOptions(t)
	o := tune.Options{DB: general.DB, Budget: general.Budget, Workload: []string{recordedCrossover(t)}}
	r, p, written := raced(t, tune.Install, o)
	cost := func(p *tune.ProblemResult, size, order float64) float64 {
		return synthetic.Cost(size, order, chosen(t, p.Model, size, order))
	}
	// The optima are 1,850 with the block 512, and 250.
	if cost(p, 5000, 0.3) > 1850*1.05 || cost(p, 5000, 0.96) != 250 {
		t.Errorf("the hot calls cost %v and %v:\n%s", cost(p, 5000, 0.3), cost(p, 5000, 0.96), p.Model.Text())
	}
	for _, size := range []float64{20, 3000, 8000, 90_000} {
		if cost(p, size, 0.3) != size || cost(p, size, 0.96) != size {
			t.Errorf("the size %v was not recorded, and has changed", size)
		}
	}
	w := r.Workload
	want := 1 / (0.6*cost(p, 5000, 0.3)/5000 + 0.3*250/5000 + 0.1)
	if len(w.Calls) != 3 || math.Abs(w.Speedup/want-1) > 0.01 || math.Abs(w.Calls[2].ShareAfter-0.1*want) > 0.01 || w.Calls[2].NotTuned == "" || !p.Gain.Replaced {
		t.Errorf("want a gain of %.2f in %+v", want, w)
	}

	if err := os.Remove(strings.TrimSuffix(o.DB, "db") + "model.json"); err != nil {
		t.Fatal(err)
	}
	if _, _, again := raced(t, tune.Generate, tune.Options{DB: o.DB}); again != written {
		t.Errorf("the install wrote\n%s\nand generate\n%s", written, again)
	}

	// An install that only knows the default block keeps the rules.
	general.NoSearch = true
	_, later, _ := raced(t, tune.Install, general)
	if cost(later, 5000, 0.3) != cost(p, 5000, 0.3) || cost(later, 90_000, 0.3) >= 90_000 {
		t.Errorf("after another install:\n%s", later.Model.Text())
	}
	page, _ := os.ReadFile(strings.TrimSuffix(o.DB, "db") + "report.html")
	if !strings.Contains(string(page), "F int64 n≈5,000") {
		t.Error("the report has no hot calls")
	}
}

func TestAWorkloadIsCheckedFirst(t *testing.T) {
	path := recordedCrossover(t)
	for want, o := range map[string]tune.Options{
		"no such file":        {Workload: []string{path + "x"}},
		"it takes no":         {Workload: []string{path}, FromScratch: true},
		`there is no problem`: {Workload: []string{path}, Problems: []string{"sorts"}},
	} {
		o.DB = filepath.Join(t.TempDir(), "a.db")
		_, err := tune.Install(t.Context(), shippedCrossover(t), o)
		if _, errDB := os.Stat(o.DB); !errors.Is(err, tune.ErrOptions) || !strings.Contains(err.Error(), want) || errDB == nil {
			t.Errorf("%v, want %q and no database", err, want)
		}
	}
}
