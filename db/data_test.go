//go:build cgo

package db

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/problem"
)

func fresh(t *testing.T) (*DB, Run) { return started(t, filepath.Join(t.TempDir(), "a.db")) }

func TestRoundTrip(t *testing.T) {
	d, first := fresh(t)
	a := problem.Input{Recipe: config(`pattern="a b" ratio=0.5`), Size: 10, Seed: math.MaxUint64, Column: "c", Source: "s"}
	b := problem.Input{Name: "b"}
	quick, radix := config("algorithm=quick"), config("algorithm=radix bits=8")
	check(t, d.Add(first,
		Record{Input: a, Readings: []Reading{
			{"n", 0, problem.IntValue(10), 0}, {"type", 0, problem.EnumValue(testSpec().Attributes[1].Values[1]), 0},
			{"sorted", 2, problem.FloatValue(1), 0.5}, {"cold", 0, problem.BoolValue(true), 0},
		}, Results: []Result{
			{Configuration: radix, Revision: 3, Fitness: 2, Accuracy: new(0.0)},
			{Configuration: config("algorithm=radix"), Status: problem.CutOff, Fitness: 1},
		}},
		Record{Input: b, Role: problem.Validation, Fold: 4, Readings: []Reading{{Attribute: "sorted", Level: 1, Cost: 7}},
			Results: []Result{{Configuration: quick, Status: problem.Crashed, Fitness: nan, Message: "boom\x00\xff"}}}))
	settings := Settings{Seed: math.MaxUint64, Learners: []string{"id3"}, Algorithms: []string{"radix"}, SelectBy: "accuracy",
		Suite: "paper", InputLimit: 5, Effort: 0.5, Budget: time.Minute, NoSearch: true, NoActive: true, NoShipped: true}
	later := testHost
	later.GoVersion = "go2"
	second := must(d.StartRun("sort", later, settings))(t)
	check(t, d.Add(second, Record{Input: a, Readings: []Reading{{"n", 0, problem.IntValue(11), 0}}, Results: []Result{{Configuration: quick, Fitness: -1}}}))

	other := hostinfo.Host{Fingerprint: "bbbb"}
	third := must(d.StartRun("sort", other, Settings{}))(t)
	check(t, d.Add(third, Record{Input: a, Readings: []Reading{{"n", 0, problem.IntValue(99), 0}}, Results: []Result{{Configuration: quick, Fitness: 9}}}))

	same(t, &Dataset{
		Spec: testSpec(), Runs: []Run{first, second},
		Inputs: []Input{
			{Input: a, Values: []float64{11, 1, nan, 1, 1}, Costs: []float64{0, 0, 0, 0.5, 0}},
			{Input: b, Role: problem.Validation, Fold: 4, Values: []float64{nan, nan, nan, nan, nan}, Costs: []float64{0, 0, 7, 0, 0}},
		},
		Configurations: []problem.Configuration{radix, quick},
		Measurements: []Measurement{
			{Revision: 3, Fitness: 2},
			{Status: problem.CutOff, Fitness: 1, Accuracy: nan},
			{Input: 1, Configuration: 1, Status: problem.Crashed, Fitness: nan, Accuracy: nan, Message: "boom\x00\xff"},
			{Configuration: 1, Run: 1, Fitness: -1, Accuracy: nan},
		},
	}, load(t, d))
	same(t, settings, must(d.LastRun("sort", "aaaa"))(t).Settings)
	same(t, testHost.Environment, first.Environment)
	same(t, []hostinfo.Host{later, other}, must(d.Hosts())(t))
	check(t, d.Define(problem.Spec{Name: "unused", Fitness: problem.Time}))
	same(t, []Summary{
		{Problem: "sort", Host: "aaaa", Runs: 2, LastRun: second.Started, Inputs: 2, ValidationInputs: 1, Configurations: 2, Measurements: 4, Failures: 1},
		{Problem: "sort", Host: "bbbb", Runs: 1, LastRun: third.Started, Inputs: 1, Configurations: 1, Measurements: 1},
		{Problem: "unused"},
	}, must(d.Problems())(t))
	same(t, [2]int{2, 2}, [2]int{count(t, d, "input"), count(t, d, "configuration")})
	same(t, &Dataset{Spec: testSpec()}, must(d.Load("sort", "unknown"))(t))

	_, errRun := d.LastRun("sort", "cccc")
	_, errSpec := d.Load("nothing", "aaaa")
	for _, err := range []error{errRun, errSpec, d.Add(Run{})} {
		if !errors.Is(err, ErrNotFound) {
			t.Errorf("got %v, want ErrNotFound", err)
		}
	}
}

func count(t *testing.T, d *DB, table string) (n int) {
	check(t, d.sql.Get(&n, "SELECT count(*) FROM "+table))
	return n
}

func TestBadRecordsWriteNothing(t *testing.T) {
	d, run := fresh(t)
	reading := func(r Reading) Record { return Record{Readings: []Reading{r}} }
	result := func(r Result) Record { return Record{Results: []Result{r}} }
	good := grid(1, 2)[0]
	for want, bad := range map[string]Record{
		`no attribute "m"`:          reading(Reading{Attribute: "m"}),
		`"n" is of kind int`:        reading(Reading{"n", 0, problem.FloatValue(1), 0}),
		`"sorted" is 1.5, outside`:  reading(Reading{"sorted", 1, problem.FloatValue(1.5), 0}),
		`"sorted" is NaN`:           reading(Reading{"sorted", 1, problem.FloatValue(nan), 0}),
		`"type" has no value "x"`:   reading(Reading{"type", 0, problem.EnumValue("x"), 0}),
		`levels 1 to 2, not 0`:      reading(Reading{Attribute: "sorted"}),
		`"n": its cost is NaN`:      reading(Reading{Attribute: "n", Cost: nan}),
		`no step "s"`:               {StepCosts: []StepCost{{"s", 1}}},
		`no parameter "width"`:      result(Result{Configuration: config("width=1")}),
		`"bits" is 65, outside`:     result(Result{Configuration: config("algorithm=radix bits=65")}),
		`fitness "time" is NaN`:     result(Result{Fitness: nan}),
		`fitness "time" is +Inf`:    result(Result{Status: problem.CutOff, Fitness: math.Inf(1)}),
		`accuracy "order" is NaN`:   result(Result{Accuracy: &nan}),
		`status 99`:                 result(Result{Status: 99}),
		`size is negative`:          {Input: problem.Input{Size: -1}},
		`role is 2`:                 {Role: 2},
		`fold is -1`:                {Fold: -1},
		`with the other role`:       {Input: good.Input, Role: problem.Validation},
		`stored with fold 0, not 1`: {Input: good.Input, Fold: 1},
	} {
		wantError(t, d.Add(run, good, bad), want)
	}
	wantError(t, d.SetLandmarks(run, []Landmark{{}, {Configuration: config("algorithm=slow")}}), `no value "slow"`)
	for _, table := range []string{"input", "host_input", "reading", "configuration", "setting", "measurement", "landmark"} {
		if n := count(t, d, table); n != 0 {
			t.Errorf("%d rows in %s", n, table)
		}
	}
	spec := testSpec()
	spec.Attributes[1].Name = "n"
	wantError(t, d.Define(spec), `attribute "n": it is declared twice`)
}

// view is a dataset as text: its only input's values, then each measurement.
func view(data *Dataset) []string {
	lines := []string{fmt.Sprint(data.Inputs[0].Values)}
	for _, m := range data.Measurements {
		lines = append(lines, fmt.Sprint(m.Fitness, " ", data.Configurations[m.Configuration]))
	}
	return lines
}

// measured returns a database with one input and three measurements.
func measured(t *testing.T) (*DB, Run) {
	d, run := fresh(t)
	check(t, d.Add(run, Record{
		Readings: []Reading{{"n", 0, problem.IntValue(7), 0}, {"type", 0, problem.EnumValue("int"), 0}},
		Results: []Result{
			{Configuration: config("algorithm=quick"), Fitness: 1},
			{Configuration: config("algorithm=radix bits=8"), Fitness: 2},
			{Configuration: config("algorithm=radix bits=11"), Fitness: 3},
		},
	}))
	return d, run
}

func TestOldRowsStayUsable(t *testing.T) {
	const values, quick, eight, eleven = "[7 0 NaN NaN NaN]", "1 algorithm=quick", "2 algorithm=radix bits=8", "3 algorithm=radix bits=11"
	addCache := func(start float64) func(*problem.Spec) {
		return func(s *problem.Spec) {
			s.Parameters = append(s.Parameters, problem.Parameter{Field: problem.Field{Name: "cache", Kind: problem.Float, Max: 4},
				Default: problem.FloatValue(start), When: problem.Is("algorithm", "quick")})
		}
	}
	d, _ := measured(t)
	for _, c := range []struct {
		name   string
		change func(*problem.Spec)
		want   []string
	}{
		{"add a parameter", addCache(1), []string{values, quick + " cache=1.0", eight, eleven}},
		{"change its default", addCache(2), []string{values, quick + " cache=1.0", eight, eleven}},
		{"add attributes and values", func(s *problem.Spec) {
			s.Attributes[1].Values = []string{"new", "int"}
			s.Attributes[2] = problem.Attribute{Field: problem.Field{Name: "new", Kind: problem.Int}}
			s.Parameters[0].Values = []string{"merge", "radix", "quick"}
		}, []string{"[7 1 NaN NaN]", quick, eight, eleven}},
		{"change a kind, drop values", func(s *problem.Spec) {
			s.Attributes[0].Kind, s.Attributes[1].Values, s.Parameters[0].Values = problem.Bool, []string{"x"}, []string{"radix"}
		}, []string{"[NaN NaN NaN NaN NaN]", eight, eleven}},
		{"drop a parameter", func(s *problem.Spec) { s.Parameters = s.Parameters[:1] }, []string{values, quick, "2 algorithm=radix"}},
		{"rename by definition alone", func(s *problem.Spec) { s.Parameters[1].Name = "width" }, []string{values, quick, "2 algorithm=radix width=8"}},
		{"narrow ranges", func(s *problem.Spec) { s.Parameters[1].Max, s.Attributes[0].Max = 10, 5 }, []string{values, quick, eight}},
		{"move a condition", func(s *problem.Spec) { s.Parameters[1].When = problem.Is("algorithm") }, []string{values, quick, "2 algorithm=radix"}},
		{"another fitness", func(s *problem.Spec) {
			s.Fitness, s.Accuracy = problem.Fitness{Name: "rate", Goal: problem.Maximise}, nil
		}, []string{values}},
		{"back to the start", func(*problem.Spec) {}, []string{values, quick, eight, eleven}},
	} {
		t.Run(c.name, func(t *testing.T) {
			spec := testSpec()
			c.change(&spec)
			check(t, d.Define(spec))
			data := load(t, d)
			same(t, spec, data.Spec)
			same(t, c.want, view(data))
			same(t, 4-len(c.want), data.Retired)
		})
	}
}

func TestLandmarks(t *testing.T) {
	d, run := fresh(t)
	a, b, c := config("algorithm=quick"), config("algorithm=radix bits=8"), config("algorithm=radix bits=9")
	check(t, d.SetLandmarks(run, []Landmark{{a, true}, {b, true}}))
	check(t, d.SetLandmarks(run, []Landmark{{c, false}, {b, true}}))
	check(t, d.SetLandmarks(must(d.StartRun("sort", hostinfo.Host{Fingerprint: "bbbb"}, Settings{}))(t), []Landmark{{a, true}}))
	want := []Landmark{{c, false}, {b, true}, {a, false}}
	same(t, want, load(t, d).Landmarks)
}

func TestImport(t *testing.T) {
	d, _ := measured(t)
	records := grid(0, 2)
	im := Import{Spec: testSpec(), TimeLimit: 60, Records: slices.Values(records),
		Steps: []Step{{"scan", true, []string{"n", "sorted"}}, {Name: "idle"}}}
	records[0].StepCosts = []StepCost{{"idle", 2}}
	wantError(t, d.Import(im), "measured here")
	im.Spec.Name = "outside"
	check(t, d.Import(im))
	first := must(d.Load("outside", ImportedHost))(t)
	same(t, im.Steps, first.Steps)
	same(t, []float64{nan, 2}, first.Inputs[0].StepCosts)
	same(t, []any{true, 60.0, 2 * gridWidth}, []any{first.Imported, first.TimeLimit, len(first.Measurements)})

	wantError(t, d.Import(im), "imported already")
	im.Replace = true
	check(t, d.Import(im))
	records[1].Results[0].Fitness = nan
	wantError(t, d.Import(im), "is NaN")
	im.Records = slices.Values(grid(0, 300))
	must(d.sql.Exec("PRAGMA max_page_count = 1"))(t)
	wantError(t, d.Import(im), "the disk is full")
	again := must(d.Load("outside", ImportedHost))(t)
	again.Runs[0].Started = first.Runs[0].Started
	same(t, first, again)
	wantError(t, d.Define(im.Spec), "imported problem")
	same(t, 3, len(load(t, d).Measurements))
	same(t, []hostinfo.Host{testHost}, must(d.Hosts())(t))
}
