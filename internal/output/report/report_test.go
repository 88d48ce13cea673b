package report

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/plot"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// madeUp returns a problem of three algorithms. The first wins up to the size
// 1000 and the second beyond, except that the third takes a tenth of their time
// where "order" passes 0.8. The model knows only the size. The attribute "noise"
// says nothing.
func madeUp(inputs int, names ...string) Problem {
	if names == nil {
		names = []string{"plain", "blocked", "adaptive"}
	}
	m := &model.Model{
		Attributes: []model.Attribute{{Name: "size", Kind: model.Int, Log: true}, {Name: "noise", Kind: model.Float}, {Name: "order", Level: 1, Kind: model.Float}},
		Rankings:   [][]int{{0, 1, 2}, {1, 0, 2}},
		Tree:       model.Tree{{Threshold: 1000, Yes: 1, No: 2}, {Inputs: 7}, {Ranking: 1, Inputs: 9}},
	}
	sample := &Sample{Trial: &validate.Trial{Algorithms: names, Landmarks: []int{1, 0, 2}, Ours: validate.Strategy{Name: "ours"}}}
	for _, name := range names {
		text := problem.Values{}.WithEnum("algorithm", name).WithInt("block", 8).String()
		m.Configurations, sample.Configurations = append(m.Configurations, model.Configuration{Text: text}), append(sample.Configurations, text)
	}
	t, random := sample.Trial, rand.New(rand.NewPCG(1, 2))
	for i := range inputs {
		size, order := math.Round(math.Pow(10, 1+4*random.Float64())), random.Float64()
		costs := []float64{size * 1e-9, (750 + size/4) * 1e-9, 3 * size * 1e-9}
		if order > 0.8 {
			costs[2] = min(costs[0], costs[1]) / 10
		}
		in := Input{Label: fmt.Sprintf("input %d order=%v", i, order), Values: []float64{size, random.Float64(), order}, Costs: []float64{0, 0, 4e-8}}
		t.Cases, sample.Inputs = append(t.Cases, validate.Case{Size: int64(size), Pick: costs, Score: costs}), append(sample.Inputs, in)
		t.Ours.Choices = append(t.Ours.Choices, validate.Follow(m, &t.Cases[i], []int{0, 1, 2}, in.Values, in.Costs, 0))
		t.BestSingle.Choices = append(t.BestSingle.Choices, validate.Choice{Configuration: 0})
	}
	score := func(name string, inputs int, loss float64) learners.Score {
		return learners.Score{Learner: name, Inputs: inputs, CrossValidation: model.CrossValidation{Folds: 10, Accuracy: 1 - loss, CI95: 0.03, Loss: loss, LossCI95: 0.02, Relative: true}}
	}
	return Problem{
		Name: "made up", Fitness: problem.Time, Inputs: 1234, Measurements: 56789, Model: m, Scored: sample, Chosen: "id3",
		Learners: []learners.Score{score("bayes", 90, 0.3), score("id3", 90, 0.18)}, Curve: []learners.Score{score("id3", 10, 0.4), score("id3", 90, 0.18)},
		Failures: []table.Failure{{Configuration: "algorithm=broken", Status: "wrong", Message: "off by one", Input: "size 10"}},
	}
}

// recost changes every cost of a problem.
func recost(p *Problem, f func(float64) float64) {
	for _, c := range p.Scored.Trial.Cases {
		copy(c.Score, lists.Map(c.Score, f))
	}
}

func render(t testing.TB, problems ...Problem) string {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, Page{Written: time.Unix(0, 0), Problems: problems}); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

var (
	plots   = regexp.MustCompile(`(?s)<svg .*?</svg>`)
	garbage = regexp.MustCompile(`.{0,40}(NaN|Inf\b|%!|ZgotmplZ|<script|<img).{0,40}`)
)

// sound checks what holds for every page, and returns the number of plots.
func sound(t testing.TB, page string) int {
	t.Helper()
	if found := garbage.FindString(page); found != "" {
		t.Errorf("the page has %q", found)
	}
	all := plots.FindAllString(page, -1)
	for _, plot := range all {
		for d := xml.NewDecoder(strings.NewReader(plot)); ; {
			if _, err := d.Token(); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatalf("a plot is not well formed: %v", err)
			}
		}
	}
	return len(all)
}

func contains(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(page, text) {
			t.Errorf("no %q in the page", text)
		}
	}
}

func TestPageOpensWithTheAnswerAndHasEveryPart(t *testing.T) {
	p := madeUp(400)
	page := render(t, p)
	if n := sound(t, page); n != 8 {
		t.Errorf("%d plots, want 8", n)
	}
	var logs, shares float64
	for i, c := range p.Scored.Trial.Cases {
		ours := c.Score[p.Scored.Trial.Ours.Choices[i].Configuration]
		logs, shares = logs+math.Log(c.Score[0]/ours)/400, shares+slices.Min(c.Score)/ours/400
	}
	rest := page
	for _, part := range []string{
		fmt.Sprintf("<b>%.2f×</b> as fast as the best single", math.Exp(logs)), fmt.Sprintf("<b>%.1f%% ", 100*shares),
		"Which algorithm wins where", "Time against size", "1 µs", "The learners", "18.0% ± 2.0", "if size ≤ 1000", "speed-up over the best single",
		"The costliest mispredictions", "10.0%", "The learning curve", "against landmarks", "What each attribute costs", "40 ns", "Free: size, noise",
		"algorithm=broken", "The host", "Noise",
	} {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("no %q in its place", part)
		}
	}
	if page != render(t, madeUp(400)) {
		t.Error("the same data gave another page")
	}
}

func TestMapFindsTheTellingAttributeAndTheMisses(t *testing.T) {
	p := madeUp(600)
	s := newSection(p, 0)
	s.inks = assignInks([]*section{s})
	if x, y, ok := s.sides(s.scored); !ok || x.title != "size, log scale" || y.title != "order" {
		t.Errorf("the sides are %q and %q", x.title, y.title)
	}
	want := 0
	for _, in := range p.Scored.Inputs {
		if in.Values[2] > 0.8 {
			want++
		}
	}
	m := s.Map()
	if m.Misses != want || m.Inputs != 600 {
		t.Errorf("%d misses of %d inputs, want %d of 600", m.Misses, m.Inputs, want)
	}
	// The third algorithm wins somewhere, and the model never chooses it.
	for name, chosen := range map[string]bool{"plain": true, "blocked": true, "adaptive": false} {
		mark, tint := s.inks[name].colour(), s.inks[name].tint()
		drawn := func(r, g, b uint8) bool {
			return strings.Contains(string(m.Plot), fmt.Sprintf("fill:#%02X%02X%02X", r, g, b))
		}
		if !drawn(mark.R, mark.G, mark.B) || drawn(tint.R, tint.G, tint.B) != chosen {
			t.Errorf("%s: marks %v, region %v", name, drawn(mark.R, mark.G, mark.B), drawn(tint.R, tint.G, tint.B))
		}
	}
}

func TestAnAlgorithmHasOneInkOnThePage(t *testing.T) {
	many := strings.Fields("a b c d e f g h i j k l")
	sections := []*section{{algorithms: many}, {algorithms: []string{"x", "b", "y"}}, {algorithms: []string{"y", "x", "a", "l"}}}
	inks := assignInks(sections)
	for _, s := range sections {
		used := slices.DeleteFunc(lists.Map(s.algorithms, func(name string) ink { return inks[name] }), func(i ink) bool { return i == 0 })
		if n := len(slices.Compact(slices.Sorted(slices.Values(used)))); n != len(used) || n != min(len(s.algorithms), len(palette)-1) {
			t.Errorf("%v have the inks %v", s.algorithms, used)
		}
	}
}

func TestNoLinePassesTheOracle(t *testing.T) {
	p := madeUp(200)
	p.Fitness, p.Scored.Trial.Maximise = problem.Fitness{Name: "score", Goal: problem.Maximise}, true
	for i, c := range p.Scored.Trial.Cases { // the oracle scores 0.01 or 10, and the others a little less
		best := []float64{0.01, 10}[i%2]
		copy(c.Score, []float64{-best, 0.02 - best, 0.03 - best})
	}
	s := newSection(p, 0)
	lines := lists.Map(s.contenders(), func(who contender) []float64 {
		fitness, _ := s.binned(who, sizeBins(s.scored), s.positive(s.scored))
		return fitness.y
	})
	oracle := lines[len(lines)-2]
	for _, line := range lines {
		for i, score := range line {
			if score > oracle[i]+1e-9 {
				t.Fatalf("a line has the score %v where the oracle has %v", score, oracle[i])
			}
		}
	}
	contains(t, render(t, p), "on which the two fitnesses have no ratio")
}

func TestInksDifferInShape(t *testing.T) {
	for i := range palette {
		if same := slices.IndexFunc(shapes, func(s shape) bool { return slices.Equal(s, ink(i).shape()) }); same != i {
			t.Errorf("the inks %d and %d have one shape", same, i)
		}
	}
}

func TestAnAccuracyStaysAShare(t *testing.T) {
	if in := accuracyOf(learners.Score{CrossValidation: model.CrossValidation{Accuracy: 0.5, CI95: 0.6}}); in != (interval{0, 0.5, 1}) {
		t.Errorf("got %v", in)
	}
}

func TestAnyProblem(t *testing.T) {
	unsized := func(p *Problem) {
		for i := range p.Scored.Trial.Cases {
			p.Scored.Trial.Cases[i].Size = 0
		}
		p.Model.Attributes[0].Name = "width"
	}
	for name, c := range map[string]struct {
		inputs int
		change func(*Problem)
		want   string
	}{
		"one input":           {1, func(p *Problem) { p.Learners, p.Curve = nil, nil }, "too few inputs to compare"},
		"few inputs":          {3, func(p *Problem) { p.Basis, p.Overall = Repeated, "algorithm=plain" }, "input 2 order"},
		"one learner":         {90, func(p *Problem) { p.Learners = p.Learners[1:] }, "its time lost is 18.0% ± 2.0"},
		"a unit on the map":   {90, func(p *Problem) { p.SizeUnit = "keys" }, "order against size (keys), log scale"},
		"a unit on the lines": {90, func(p *Problem) { p.SizeUnit = "keys" }, "oracle against size (keys), log scale"},
		"a least size":        {90, func(p *Problem) { p.SizeUnit, p.Scored.Trial.Scored = "keys", 32768 }, "of size 32,768 keys and up"},
		"shipped inputs":      {90, func(p *Problem) { p.ShippedInputs = 1300 }, "beside 1,300 shipped inputs"},
		"a sampled test":      {90, func(p *Problem) { p.Model.Tree[0].Column = 2 }, "order@1 is the attribute order"},
		"no inputs":           {0, func(*Problem) {}, "There are no figures"},
		"no model":            {0, func(p *Problem) { p.Model, p.Scored = nil, nil }, "algorithm=broken"},
		"no sizes":            {90, unsized, "Time over the inputs"},
		"imported": {90, func(p *Problem) {
			unsized(p)
			p.Model.Attributes[0].Name, p.Basis, p.Scored.Trial.Landmarks = "Size", Folded, nil
		}, "against landmarks to choose from"},
		"no algorithms": {90, func(p *Problem) {
			p.Scored.Trial.Algorithms = p.Scored.Configurations
			p.Model.Parameters = []model.Parameter{{Name: "block", Kind: model.Int}, {Name: "algorithm", Kind: model.Enum}}
		}, "</i>blocked <small>block=8</small>"},
		"no attributes": {90, func(p *Problem) {
			unsized(p)
			p.Model.Attributes, p.Model.Tree = nil, model.Tree{{}}
		}, "there is no map"},
		"missing values": {90, func(p *Problem) {
			for _, in := range p.Scored.Inputs[:40] {
				in.Values[1], in.Values[2] = math.Inf(1), math.NaN()
			}
		}, "Which algorithm wins"},
		"an enum": {90, func(p *Problem) {
			p.Model.Attributes[2].Kind, p.Model.Attributes[2].Values = model.Enum, []string{"shuffled", "sorted"}
			for _, in := range p.Scored.Inputs {
				in.Values[2] = math.Floor(in.Values[2] + 0.2)
			}
		}, "sorted\u00a0</text>"},
		"maximised": {90, func(p *Problem) {
			p.Fitness, p.Scored.Trial.Maximise = problem.Fitness{Name: "rate", Unit: "MB/s", Goal: problem.Maximise}, true
			recost(p, func(x float64) float64 { return -1e-6 / x })
		}, "rate (MB/s), log scale"},
		"either sign": {90, func(p *Problem) { recost(p, func(x float64) float64 { return math.Log(x * 1e6) }) }, "against size"},
		"all zero":    {90, func(p *Problem) { recost(p, func(float64) float64 { return 0 }) }, "None: no configuration did better"},
		"accuracy": {90, func(p *Problem) {
			p.Accuracy = &problem.Accuracy{Name: "quality", Threshold: 0.9}
			for i := range p.Scored.Trial.Cases {
				p.Scored.Trial.Cases[i].Missed = []bool{true, i%9 == 0, i%9 == 0}
			}
		}, "not accurate enough"},
		"too inaccurate": {90, func(p *Problem) {
			p.Accuracy = &problem.Accuracy{Name: "quality", Satisfaction: 0.99}
			for i := range p.Scored.Trial.Cases {
				p.Scored.Trial.Cases[i].Missed = []bool{i%9 == 0, i%9 == 0, false}
			}
		}, "than the 99.0% that the problem asks for"},
		"levels": {90, func(p *Problem) {
			p.Model.Attributes[1], p.Model.Attributes[2].Level = p.Model.Attributes[2], 2
		}, ">level 2<"},
		"no tree": {90, func(p *Problem) {
			dense := *p.Model
			dense.Tree, dense.Tables = nil, &model.Tables{Prior: []float64{0, 1}}
			p.Model, p.StandIn = &dense, p.Model
		}, "is not the one in use"},
		"a default and a peer": {90, func(p *Problem) {
			t := p.Scored.Trial
			t.Default, t.Peers = &t.BestSingle, []validate.Peer{{Name: "libc", Costs: slices.Repeat([]float64{1}, 90)}}
		}, "as fast as the default configuration"},
	} {
		t.Run(name, func(t *testing.T) {
			p := madeUp(c.inputs)
			c.change(&p)
			page := render(t, p, madeUp(5))
			sound(t, page)
			contains(t, page, c.want)
		})
	}
}

func TestPageHoldsNothingPrivate(t *testing.T) {
	p := madeUp(40)
	path := filepath.Join(t.TempDir(), "secret-folder", "notes.txt")
	p.Failures = []table.Failure{{Configuration: "level=9", Status: "crashed", Message: "token secret-1", Input: path}}
	p.FailedInputs = p.Failures
	for i := range p.Scored.Inputs {
		p.Scored.Inputs[i].Label = path
	}
	page := render(t, p)
	contains(t, page, "level=9", "crashed", "notes.txt")
	if strings.Contains(page, "secret") {
		t.Error("the page holds a message or a folder")
	}
}

func TestTicksLieOnTheirAxis(t *testing.T) {
	for _, values := range [][]float64{{1, 1}, {0.31, 0.34}, {3, 8}, {2, 60}, {0, 1e-9, 3}, {1e-30, 1e30}, {-5, 1e12}} {
		for _, a := range []axis{linearAxis("", phrase.Short, values...), logAxis("", phrase.Short, values...)} {
			ticks := a.ticks()
			if len(ticks) < 2 || len(ticks) > 10 || slices.ContainsFunc(ticks, func(k plot.Tick) bool { return k.Value < a.low || k.Value > a.high }) {
				t.Errorf("%v, logarithmic: %v, has the ticks %v", values, a.log, ticks)
			}
		}
	}
}

func TestPageStaysSmall(t *testing.T) {
	p := madeUp(20_000)
	p.Training = madeUp(5000).Scored
	if size := len(render(t, p)); size > 300<<10 {
		t.Errorf("the page has %d bytes", size)
	}
}

// hostile returns a problem that has the text wherever a user can put one.
func hostile(text string) Problem {
	p := madeUp(12, text, text+"2", text+"3")
	p.Name, p.Fitness, p.Accuracy = text, problem.Fitness{Name: text, Unit: text}, &problem.Accuracy{Name: text}
	p.Failures, p.Overall, p.SizeUnit = []table.Failure{{Configuration: text, Status: "crashed", Message: text, Input: text}}, text, text
	p.Model.Attributes[0].Name = text + "0"
	p.Model.Attributes[2] = model.Attribute{Name: text, Kind: model.Enum, Values: []string{text, text}}
	for i, in := range p.Scored.Inputs {
		p.Scored.Inputs[i].Label, in.Values[2] = text, math.Floor(in.Values[2]+0.2)
	}
	return p
}

// Whatever the names, the page has the same elements.
func FuzzNamesStayText(f *testing.F) {
	for _, text := range []string{`</svg><script>alert(1)</script>`, `"><img src=x onerror=alert(1)>`, "a\x00\n\xff\uffff", "{{.}} %d &amp; ]]>", strings.Repeat("長", 5000)} {
		f.Add(text)
	}
	elements := func(page string) int { return strings.Count(page, "<") }
	want := elements(render(f, hostile("plain")))
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" || strings.Contains(text, "NaN") || strings.Contains(text, "Inf") || strings.Contains(text, "%!") {
			t.Skip("the page may then say so")
		}
		page := render(t, hostile(text))
		sound(t, page)
		if elements(page) != want {
			t.Errorf("%d tags, want %d", elements(page), want)
		}
	})
}

func TestNumbersAsTheyAreWritten(t *testing.T) {
	for got, want := range map[string]string{
		phrase.Seconds(1e-9): "1 ns", phrase.Seconds(999.7e-6): "1 ms", phrase.Seconds(0.01234): "12.3 ms", phrase.Seconds(1200): "1200 s", phrase.Seconds(0): "0 s",
		phrase.Short(999_999): "1M", phrase.Short(-32768): "-32.77k", phrase.Short(0.1 + 0.2): "0.3",
		phrase.Factor(1.11e-7): "1/9.01M×", phrase.Factor(1.294e6): "1.29M×", phrase.Factor(0.0123): "0.0123×", phrase.Factor(0): "–", margin(3.92): "± over 100",
		brief("size 9 spread=21.107170568679095 v=1.25"): "size 9 spread=21.107 v=1.25",
	} {
		if got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	p := madeUp(5000)
	for b.Loop() {
		render(b, p)
	}
}

func TestTheTreeShowsItsExceptions(t *testing.T) {
	p := madeUp(40)
	p.Model.Exceptions = []model.Exception{{Text: "size is missing", If: model.Expression{Op: model.Missing}}}
	contains(t, render(t, p), "These rules come first", "except where size is missing: ")
}
