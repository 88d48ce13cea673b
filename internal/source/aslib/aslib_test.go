package aslib

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/source/runs"
	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
)

const head = "@relation r\n@attribute instance_id string\n@attribute repetition numeric\n"

// toy has repetitions, missing values, a chain of required steps, an optional
// step, and files in different orders.
var toy = map[string]string{
	descriptionFile: `scenario_id: toy
performance_measures: [runtime, other]
maximize: [false, true]
performance_type: [runtime, solution_quality]
algorithm_cutoff_time: 100
default_steps: [deep]
feature_steps:
  pre:
    provides: [n+m]
  deep:
    requires: [mid]
    provides: [kind]
  mid:
    requires: pre
  extra:
    provides: [dear]
`,
	runsFile: head + `@attribute algorithm string
@attribute runtime numeric
@attribute runstatus {ok, timeout, crash}
@DATA,
b,1,y/2,?,crash
b,1,x,0,ok
a,1,x,10,ok
a,2,x,100,timeout
a,1,y/2,95,ok
`,
	featuresFile: head + "@attribute n+m numeric\n@attribute kind {p,q}\n@attribute dear numeric\n@data\na,1,1,q,5\na,2,2,q,5\na,3,?,q,5\nb,1,?,?,?\n",
	costsFile:    head + "@attribute extra real\n@attribute mid real\n@attribute deep real\n@attribute pre real\n@data\nb,1,?,?,?,?\na,1,8,2,4,1\n",
	foldsFile:    head + "@attribute fold numeric\n@data\nb,2,1\nb,1,2\na,1,1\na,2,2\n",
}

// write makes the toy scenario, with text replaced in its files. A change is a
// file's name, the old text and the new; a name alone removes the file.
func write(t testing.TB, changes ...[]string) string {
	dir, files := t.TempDir(), maps.Clone(toy)
	for _, c := range changes {
		if len(c) == 1 {
			delete(files, c[0])
		} else {
			files[c[0]] = strings.Replace(files[c[0]], c[1], c[2], 1)
		}
	}
	for name, content := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	return dir
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); diff != "" {
		t.Error(diff)
	}
}

func open(t *testing.T) *db.DB {
	d, err := db.Open(filepath.Join(t.TempDir(), "a.db"))
	check(t, err)
	t.Cleanup(func() { d.Close() })
	return d
}

func load(t *testing.T, d *db.DB) (*db.Dataset, *Scenario) {
	t.Helper()
	data, err := d.Load("p", db.ImportedHost)
	check(t, err)
	s, err := FromDataset(data)
	check(t, err)
	return data, s
}

func imported(t *testing.T, d *db.DB, dir string) (*db.Dataset, *Scenario) {
	t.Helper()
	im, _, err := Read("p", dir)
	check(t, err)
	check(t, d.Import(im))
	return load(t, d)
}

func TestToy(t *testing.T) {
	d, nan := open(t), math.NaN()
	data, s := imported(t, d, write(t))
	same(t, 5, len(data.Measurements))
	same(t, db.Measurement{Status: problem.CutOff, Fitness: 1000, Accuracy: nan, Message: "timeout"}, data.Measurements[1])
	same(t, []learners.Row{
		{Values: []float64{1.5, 1}, Costs: []float64{1, 4, 2, 8, 0, 0}, Fitness: []float64{505, 95}},
		{Values: []float64{nan, nan}, Fitness: []float64{0, 1000}},
	}, s.Table.Rows)
	same(t, [][]int{{0, 4}, {0, 1, 2, 5}}, s.Table.Needs)
	same(t, []int{1, 2}, s.Folds)
	same(t, "y/2", s.Table.Configurations[1].Settings[0].Value)
	best, mean := s.BestSingle()
	same(t, []any{47.5, 0, 252.5}, []any{oracle(s), best, mean})
	for overhead, want := range map[float64]float64{0: 95, 5: 100, 7: 1000} {
		same(t, want, s.Score(0, learners.Outcome{Configuration: 1, Overhead: overhead}))
	}
	same(t, 1000.0, s.Score(1, learners.Outcome{Configuration: 1, Overhead: 1}))
}

func TestFeaturesOfAlgorithmsArePassedOver(t *testing.T) {
	want, _ := imported(t, open(t), write(t))
	got, _ := imported(t, open(t), write(t, []string{descriptionFile, "[deep]", "[deep, AST]\nalgorithm_feature_steps:\n  AST:\n    provides: [nb_nodes]"}))
	same(t, want.Steps, got.Steps)
	same(t, want.Measurements, got.Measurements)
}

func TestAScenarioAddsToAnEarlierOne(t *testing.T) {
	d := open(t)
	earlier, _ := imported(t, d, write(t))
	add := func(changes ...[]string) (*db.Dataset, error) {
		im, _, err := Read("p", write(t, changes...))
		check(t, err)
		if im, _, err = Add(im, earlier); err != nil {
			return nil, err
		}
		im.Replace = true
		check(t, d.Import(im))
		data, _ := load(t, d)
		return data, nil
	}
	again, err := add()
	check(t, err)
	same(t, []any{earlier.Runs[0].ID, earlier.Measurements}, []any{again.Runs[0].ID, again.Measurements})

	more, err := add([]string{runsFile, "b,1,y/2,?,crash\nb,1,x,0", "c,1,y/2,7,ok\nc,1,x,8"}, []string{runsFile, "95", "96"},
		[]string{featuresFile, "b,1,?,?", "c,1,3,r"}, []string{featuresFile, "{p,q}", "{r,q}"}, []string{costsFile, "b,1", "c,1"}, []string{foldsFile, "b,2,1\nb", "c"})
	check(t, err)
	var fitnesses []float64
	for _, m := range more.Measurements {
		fitnesses = append(fitnesses, m.Fitness)
	}
	same(t, []float64{10, 1000, 95, 96, 0, 1000, 8, 7}, fitnesses)
	same(t, []any{[]string{"p", "q", "r"}, []float64{1.5, 1, 5}, 2.0}, []any{more.Spec.Attributes[1].Values, more.Inputs[0].Values, more.Inputs[2].Values[1]})

	for want, change := range map[string][]string{
		"time limit": {descriptionFile, "100", "200"}, `instance "a" has other`: {featuresFile, "a,1,1", "a,1,7"}, "feature steps": {descriptionFile, "[deep]", "[pre]"},
	} {
		if _, err := add(change); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMaximisedQuality(t *testing.T) {
	dir := write(t, []string{descriptionFile, "[false,", "[yes,"}, []string{descriptionFile, "type: [runtime,", "type: ["},
		[]string{descriptionFile, "100", "'?'"}, []string{runsFile, "x,0,", "x,3,"}, []string{foldsFile})
	_, notes, err := Read("p", dir)
	check(t, err)
	if len(notes) != 2 {
		t.Errorf("want notes on costs and folds, got %q", notes)
	}
	_, s := imported(t, open(t), dir)
	same(t, []float64{-55, -95}, s.Table.Rows[0].Fitness)
	same(t, []float64{-3, -3}, s.Table.Rows[1].Fitness) // the crash counts as the worst
	best, mean := s.BestSingle()
	same(t, []any{49.0, 1, 49.0, 55.0}, []any{oracle(s), best, mean, s.Score(0, learners.Outcome{})})
	same(t, []int{1, 2}, slices.Sorted(slices.Values(s.Folds)))
}

func TestErrorsNameThePlace(t *testing.T) {
	for want, change := range map[string][]string{
		"description.txt: no such file":                         {descriptionFile},
		"description.txt: yaml: line":                           {descriptionFile, "  pre:", "\tpre:"},
		"description.txt: maximize is missing":                  {descriptionFile, "maximize", "maximum"},
		"description.txt: line 3: maximize is":                  {descriptionFile, "[false", "[perhaps"},
		"description.txt: line 4: performance_type":             {descriptionFile, "type: [runtime", "type: [speed"},
		"description.txt: line 5: algorithm_cutoff_time":        {descriptionFile, "100", "'?'"},
		`description.txt: line 6: "dep" is not among`:           {descriptionFile, "[deep]", "[dep]"},
		`description.txt: line 11: "mud" is not among`:          {descriptionFile, "[mid]", "[mud]"},
		`algorithm_runs.arff: there is no attribute "runtime"`:  {runsFile, "runtime", "time"},
		"algorithm_runs.arff:10: the run is ok, but":            {runsFile, "x,10", "x,?"},
		"algorithm_runs.arff:12: the runstatus is missing":      {runsFile, "95,ok", "95,"},
		`algorithm_runs.arff:8: the runstatus is "solved"`:      {runsFile, "crash}\n@DATA,\nb,1,y/2,?,crash", "solved}\n@DATA,\nb,1,y/2,1,solved"},
		"algorithm_runs.arff:9: the instance_id is missing":     {runsFile, "b,1,x", "?,1,x"},
		`no run of algorithm "y/2" on instance "a"`:             {runsFile, "a,1,y/2,95,ok\n", ""},
		`feature_values.arff:11: instance "c" has no runs`:      {featuresFile, "b,1", "c,1"},
		`feature_values.arff: there is no row for instance "b"`: {featuresFile, "b,1,?,?,?\n", ""},
		`feature_costs.arff:10: step "pre" has the negative`:    {costsFile, "4,1", "4,-1"},
		`feature_costs.arff: there is no attribute "mid"`:       {costsFile, "mid", "mud"},
		"cv.arff:8: the fold is 0.5":                            {foldsFile, "a,1,1", "a,1,0.5"},
	} {
		if _, _, err := Read("p", write(t, change)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A table of runs made elsewhere need not be complete.
func TestAnyStoredProblem(t *testing.T) {
	d, nan := open(t), math.NaN()
	level := func(n int) problem.Configuration { return problem.Configuration{}.WithInt("level", n) }
	check(t, d.Import(db.Import{
		Spec: problem.Spec{Name: "p", Fitness: problem.Time, Accuracy: &problem.Accuracy{Name: "ratio", Threshold: 2},
			Attributes: []problem.Attribute{{Field: problem.Field{Name: "size", Kind: problem.Int}, Levels: 1}},
			Parameters: []problem.Parameter{{Field: problem.Field{Name: "level", Kind: problem.Int, Min: 1, Max: 9}}}},
		Records: slices.Values([]db.Record{
			{Input: problem.Input{Name: "a", Source: "s"}, Readings: []db.Reading{{Attribute: "size", Level: 1, Value: problem.IntValue(4), Cost: 0.5}},
				Results: []db.Result{
					{Configuration: level(1), Fitness: 9}, {Configuration: level(1), Revision: 1, Fitness: 2, Accuracy: new(3.0)},
					{Configuration: level(2), Status: problem.NotApplicable},
				}},
			{Input: problem.Input{Name: "unmeasured"}},
			{Input: problem.Input{Name: "b", Source: "s"}, Results: []db.Result{{Configuration: level(2), Status: problem.CutOff, Fitness: 7}}},
		}),
	}))
	_, s := load(t, d)
	same(t, []learners.Row{
		{Group: "s", Values: []float64{4}, Costs: []float64{0.5}, Fitness: []float64{2, math.Inf(1)}, Censored: []bool{false, false}, Accuracy: []float64{3, nan}},
		{Group: "s", Values: []float64{nan}, Fitness: []float64{nan, 7}, Censored: []bool{false, true}, Accuracy: []float64{nan, nan}},
	}, s.Table.Rows)
	best, _ := s.BestSingle()
	same(t, []any{[]int{1, 1}, -1, 4.5}, []any{s.Folds, best, oracle(s)})
}

// The figures are those that ASlib publishes, to its one decimal.
func TestPublishedFigures(t *testing.T) {
	dir := testenv.Shared(t, "data/aslib")
	for name, want := range map[string]struct {
		oracle, single float64
		rows, columns  int
	}{
		"CPMP-2015":    {227.6, 7002.9, 527, 22},
		"CSP-2010":     {6344.3, 7201.6, 2024, 86},
		"MAXSAT12-PMS": {3127.2, 4893.1, 876, 37},
		"MIP-2016":     {281.5, 3007.9, 218, 143},
		"QBF-2016":     {1209.3, 3666.7, 825, 46},
		"SAT11-HAND":   {13360.7, 25589.3, 296, 50},
		"SAT11-RAND":   {9186.4, 19916.4, 600, 50},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, s := imported(t, open(t), filepath.Join(dir, name))
			if _, single := s.BestSingle(); !(math.Abs(oracle(s)-want.oracle) <= 0.05 && math.Abs(single-want.single) <= 0.05) {
				t.Errorf("oracle %v and best single %v, want %v and %v", oracle(s), single, want.oracle, want.single)
			}
			same(t, []int{want.rows, want.columns, 1, 10}, []int{len(s.Table.Rows), len(s.Table.Attributes), slices.Min(s.Folds), slices.Max(s.Folds)})
		})
	}
}

func FuzzRead(f *testing.F) {
	names := slices.Sorted(maps.Keys(toy))
	for i, name := range names {
		f.Add(uint8(i), toy[name])
	}
	f.Fuzz(func(t *testing.T, file uint8, content string) {
		name := names[int(file)%len(names)]
		im, _, err := Read("p", write(t, []string{name, toy[name], content}))
		if err == nil {
			check(t, im.Spec.Validate())
		}
	})
}

// FuzzDescription holds that the default steps include all that they require.
func FuzzDescription(f *testing.F) {
	f.Add(toy[descriptionFile])
	f.Add(toy[descriptionFile] + "  loop: &l {requires: [loop]}\n  again: *l\n")
	f.Fuzz(func(t *testing.T, content string) {
		d, err := parseDescription(content)
		if err != nil {
			return
		}
		for _, s := range d.steps {
			if s.isDefault && slices.ContainsFunc(s.requires, func(i int) bool { return !d.steps[i].isDefault }) {
				t.Errorf("the default step %q requires one that is optional", s.name)
			}
		}
	})
}

// oracle returns the mean over the rows of the best fitness on each.
func oracle(s *Scenario) float64 {
	var mean runs.Mean
	for _, row := range s.Table.Rows {
		best := math.Inf(1)
		for _, fitness := range row.Fitness {
			if fitness < best {
				best = fitness
			}
		}
		mean.Add(best)
	}
	return s.scale.Fitness(mean.Value())
}
