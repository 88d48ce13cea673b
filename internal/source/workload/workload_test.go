package workload

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/attune/attune/internal/run/record"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/problem"
)

const (
	kind    = `"function":"F","problem":"crossover","type":"int64","size":4096`
	counted = `{"calls":30,"ns":900,` + kind + "}\n"
)

func sample(ns int, attributes string) string {
	return fmt.Sprintf(`{"calls":0,%s,"sample":{"ns":%d%s}}`+"\n", kind, ns, attributes)
}

func TestLinesAddUp(t *testing.T) {
	var w Workload
	// Two files end to end, a write that was cut short and continued, and another at the end.
	text := record.Header + counted + "\n" + record.Header + counted[:30] + counted +
		`{ "size": 4096, "type": "int64", "problem": "crossover", "function": "F", "calls": 1, "ns": 100 }` + "\n" + counted[:len(counted)-3]
	cut, err := w.Add(text)
	if err != nil || cut != 2 || len(w.Kinds) != 1 || w.Kinds[0].Counts != (record.Counts{Calls: 61, Nanoseconds: 1900}) {
		t.Errorf("%v, %d cut, kinds %+v", err, cut, w.Kinds)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "not a workload",
		"a,b\n1,2\n":                            "not a workload",
		counted:                                 "not a workload",
		`{"format":"attune-model","version":1}`: "not a workload",
		`{"format":"attune-workload","version":2}`:                         "version 2",
		record.Header + counted + "hello\n":                                "line 3: invalid character",
		record.Header + `{"calls":-1,` + kind + "}":                        "line 2: a count is negative",
		record.Header + `{"calls":1,"size":3}`:                             `line 2: it needs a "function"`,
		record.Header + `{"calls":1,"m":[1],` + kind + "}":                 `line 2: "m" is not a number`,
		record.Header + `{"calls":1,` + kind + `} {"ns":1,` + kind + "}\n": "line 2: invalid character",
	} {
		if _, err := new(Workload).Add(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func TestUnlikeInputsAreCallsOfTheirOwn(t *testing.T) {
	var w Workload
	_, err := w.Add(record.Header + counted +
		sample(9000, `,"size":5000,"order@1":0.1`) + sample(30, `,"size":6000,"order@1":0.12`) + sample(30, `,"size":7000,"order@1":0.1`) +
		sample(5, `,"size":5000,"order@1":0.95`) + sample(4, `,"size":5000,"order@1":1`) + sample(2, ""))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range w.Calls([]*problem.Problem{synthetic.Crossover()}) {
		got = append(got, fmt.Sprintf("%v %d %.0f %s", c, c.Count, 1e9*c.Seconds, c.WhyNot))
	}
	want := "F int64 n≈6,000 15 810 |F int64 n≈5,000 10 72 |F int64 n≥4,096 5 18 it ends before any prediction"
	if strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func TestAdvice(t *testing.T) {
	const product = `"calls":100,"function":"MatMul","type":"float32",`
	for fields, want := range map[string]string{
		product + `"repeats":99,"m":8,"n":512,"k":512`:                "Pack",
		product + `"repeats":3,"m":8,"n":512,"k":512`:                 "",
		product + `"repeats":99,"m":800,"n":512,"k":512`:              "",
		product + `"repeats":99,"m":8,"n":512,"k":512,"scales":1`:     "",
		product + `"m":4,"n":4,"k":4`:                                 "Prepare",
		`"calls":1,"function":"SortFunc","type":"struct","size":4096`: "SortByKey",
		`"calls":1,"function":"Sort","type":"int","size":4096`:        "",
	} {
		var w Workload
		if _, err := w.Add(record.Header + `{"ns":1,"problem":"p",` + fields + "}"); err != nil {
			t.Fatal(err)
		}
		if got := w.Calls(nil)[0].Advice(); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: %q", fields, got)
		}
	}
}

func FuzzAdd(f *testing.F) {
	f.Add(record.Header + counted + sample(5, `,"size":5000,"order@1":0.1`) + sample(2, "") + counted[:20] + counted)
	f.Add(record.Header + `{"calls":9223372036854775807,"ns":1,"repeats":3,"function":"MatMul","problem":"p","type":"x","m":1e300,"n":-1,"descending":true}`)
	problems := []*problem.Problem{synthetic.Crossover()}
	f.Fuzz(func(t *testing.T, text string) {
		var w Workload
		if _, err := w.Add(text); err != nil {
			return
		}
		seconds := 0.0
		for _, c := range w.Calls(problems) {
			if c.Count < 1 || math.IsNaN(c.Seconds) || c.String() == "" || c.WhyNot == "" && (c.Size < 1 || len(c.Points) == 0) {
				t.Errorf("%+v, with the advice %q", c, c.Advice())
			}
			seconds += c.Seconds
		}
		if seconds > w.Seconds()*(1+1e-9) {
			t.Errorf("the calls take %v s of %v", seconds, w.Seconds())
		}
	})
}
