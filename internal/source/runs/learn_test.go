//go:build cgo

package runs

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/attune/attune/learners"
	"github.com/attune/attune/model"
)

// seconds is a program whose times span four orders of magnitude. Small inputs
// want a scan, large ones a tree if they are sorted and else a hash, and the
// best block grows with the size.
func seconds(size, sorted float64, method string, block float64) float64 {
	factor := map[string]float64{"scan": 0.5 + math.Sqrt(size/1000)/4, "tree": 3 - 2*sorted, "hash": 2}[method]
	return size * 1e-6 * factor * (1 + 0.2*math.Abs(math.Log2(block)-math.Log10(size)))
}

var methods = []string{"scan", "tree", "hash"}

func drawInput(random *rand.Rand) (size, sorted float64) {
	return math.Round(math.Pow(10, 2+4*random.Float64())), random.Float64()
}

// synthetic returns a table with 5% noise, and with a level of its own for each
// input. Each has run some of the 15 configurations, or with any blocks.
func synthetic(inputs, each int, anyBlock, asRate bool) string {
	random := rand.New(rand.NewPCG(1, 2))
	var b strings.Builder
	b.WriteString("size,sorted,method,block,fitness\n")
	for range inputs {
		size, sorted := drawInput(random)
		level := math.Exp(0.1 * random.NormFloat64())
		for _, k := range random.Perm(15)[:each] {
			method, block := methods[k%3], float64(int(4)<<(k/3))
			if anyBlock {
				block = math.Pow(2, 2+4*random.Float64())
			}
			fitness := level * seconds(size, sorted, method, block) * (1 + 0.05*random.NormFloat64())
			if asRate {
				fitness = 1 / fitness
			}
			fmt.Fprintf(&b, "%v,%v,%s,%v,%v\n", size, sorted, method, block, fitness)
		}
	}
	return b.String()
}

// trueShare scores a model on new inputs, against the function itself.
func trueShare(m *model.Model) float64 {
	random, share := rand.New(rand.NewPCG(3, 4)), 0.0
	const inputs = 1000
	for range inputs {
		size, sorted := drawInput(random)
		best := math.Inf(1)
		for k := range 15 {
			best = min(best, seconds(size, sorted, methods[k%3], float64(int(4)<<(k/3))))
		}
		ranking, _ := m.Trace(func(column int) float64 { return []float64{size, sorted}[column] })
		settings := m.Configurations[m.Rankings[ranking][0]].Settings
		block, _ := strconv.ParseFloat(settings[0].Value, 64)
		share += best / seconds(size, sorted, settings[1].Value, block) / inputs
	}
	return share
}

func scenario(t *testing.T, text string, l Layout) *Scenario {
	data, _ := imported(t, open(t), text, l)
	s, err := FromDataset(data)
	check(t, err)
	return s
}

var (
	syntheticLayout = Layout{Attributes: []string{"size", "sorted"}, Parameters: []string{"method", "block"}, Fitness: "fitness"}
	quick           = learners.Options{Learners: []learners.Learner{learners.CostTree{}}, Folds: 2, Effort: 0.2}
)

func TestLearnsTheKnownAnswer(t *testing.T) {
	for _, c := range []struct {
		name             string
		inputs, each     int
		anyBlock, asRate bool
	}{
		{"complete", 300, 15, false, false},
		{"a fifth", 600, 3, false, false},
		{"a fifth, maximised", 600, 3, false, true},
		{"one run an input", 2000, 1, false, false},
		{"no configuration twice", 600, 3, true, false},
	} {
		layout := syntheticLayout
		layout.Maximise = c.asRate
		s := scenario(t, synthetic(c.inputs, c.each, c.anyBlock, c.asRate), layout)
		selection, err := learners.Select(t.Context(), s.Table, quick)
		check(t, err)
		single, err := learners.Train(t.Context(), s.Table, learners.Single{}, quick)
		check(t, err)
		share := trueShare(selection.Model)
		t.Logf("%s: %.1f%% of the oracle; the best single configuration %.1f%%", c.name, 100*share, 100*trueShare(single))
		if share < 0.97 {
			t.Errorf("%s: want at least 97%%", c.name)
		}
	}
}

func TestTrialScoresRealRunsAlone(t *testing.T) {
	layout := syntheticLayout
	layout.Default = map[string]string{"method": "hash", "block": "4"}
	trial, err := scenario(t, synthetic(300, 5, false, false), layout).Trial(t.Context(), quick, false)
	check(t, err)
	r := trial.Report()
	// A third of the choices have run.
	if r.Inputs < 70 || r.Inputs > 130 || r.Share < 0.95 || r.BestSingleShare > 0.9 || r.Default.Name != "block=4 method=hash" || r.Default.Share > 0.8 {
		t.Errorf("%+v\n%+v", r.Figures, r.Default)
	}
	if _, err := scenario(t, synthetic(50, 1, false, false), syntheticLayout).Trial(t.Context(), quick, false); !errors.Is(err, ErrNoComparison) {
		t.Errorf("with one run an input: %v", err)
	}
}

// In pure noise, whatever seems learned has leaked from the held-out runs.
func TestTrialFindsNothingInNoise(t *testing.T) {
	random, text := rand.New(rand.NewPCG(5, 6)), "size,sorted,method,block,fitness\n"
	for i := range 400 {
		for _, k := range random.Perm(3)[:2] {
			text += fmt.Sprintf("%d,0,%s,4,%v\n", i, methods[k], 1+random.Float64())
		}
	}
	trial, err := scenario(t, text, syntheticLayout).Trial(t.Context(), quick, false)
	check(t, err)
	if r := trial.Report(); math.Abs(r.Accuracy-0.5) > 0.09 {
		t.Errorf("of two runs, the better is chosen on %.2f of %d inputs", r.Accuracy, r.Inputs)
	}
}

func TestFailuresAndInaccuracyAreAvoided(t *testing.T) {
	random, text := rand.New(rand.NewPCG(7, 8)), "size,method,time,quality,status\n"
	for size := range 400 {
		rows := []string{"safe,3,1,ok", "rough,1,1,ok", "frail,2,1,ok"}
		if size >= 100 {
			rows[1] = "rough,1,0.5,ok"
		}
		if size >= 250 {
			rows[2] = "frail,,,oom"
		}
		for _, k := range random.Perm(3)[:2] {
			text += fmt.Sprintf("%d,%s\n", size, rows[k])
		}
	}
	s := scenario(t, text, Layout{Attributes: []string{"size"}, Parameters: []string{"method"}, Fitness: "time", Accuracy: "quality", Threshold: 0.9, Status: "status"})
	selection, err := learners.Select(t.Context(), s.Table, quick)
	check(t, err)
	for size, want := range map[float64]string{50: "method=rough", 180: "method=frail", 350: "method=safe"} {
		m := selection.Model
		ranking, _ := m.Trace(func(int) float64 { return size })
		same(t, want, m.Configurations[m.Rankings[ranking][0]].Text)
	}
	best := s.Bests()[399]
	same(t, "size=399", best.Input)
}

// Larger blocks are always faster, and the benchmark skips those above the size.
func TestSkippedRunsDoNotWinOnAMeasuredInput(t *testing.T) {
	for _, sizes := range []int{5, 14} {
		text := "size,block,time\n"
		for i := range sizes {
			for k := range i + 1 {
				text += fmt.Sprintf("%d,%d,%v\n", 3<<i, 2<<k, float64(int(3)<<i)/float64(k+1))
			}
		}
		s := scenario(t, text, Layout{Attributes: []string{"size"}, Parameters: []string{"block"}, Fitness: "time"})
		selection, err := learners.Select(t.Context(), s.Table, learners.Options{Folds: 2, Effort: 0.05})
		check(t, err)
		m := selection.Model
		for i := range sizes {
			ranking := m.Choose(func(int) float64 { return float64(int(3) << i) })
			same(t, fmt.Sprint("block=", 2<<i), m.Configurations[m.Rankings[ranking][0]].Text)
		}
	}
}
