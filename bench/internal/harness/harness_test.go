package harness

import (
	"errors"
	"flag"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

// recorder returns a contestant that logs its steps and reports the given time.
func recorder(name string, seconds float64, log *[]string) Contestant {
	step := func(what string) { *log = append(*log, name+" "+what) }
	return Contestant{
		Name:  name,
		Reset: func() { step("reset") },
		Run:   func() float64 { step("run"); return seconds },
		Check: func() error { step("check"); return nil },
	}
}

func TestRaceTakesShuffledTurns(t *testing.T) {
	const rounds = 60
	var log []string
	r, err := Schedule{Min: rounds, Max: rounds}.Race([]Contestant{recorder("a", 1, &log), recorder("b", 3, &log)})
	if err != nil {
		t.Fatal(err)
	}
	a, b := []string{"a reset", "a run", "a check"}, []string{"b reset", "b run", "b check"}
	var aFirst, bFirst int
	for round := range slices.Chunk(log, 6) {
		switch {
		case slices.Equal(round, slices.Concat(a, b)):
			aFirst++
		case slices.Equal(round, slices.Concat(b, a)):
			bFirst++
		default:
			t.Fatalf("a round went %q", round)
		}
	}
	if aFirst == 0 || bFirst == 0 {
		t.Errorf("a was first %d times and b %d", aFirst, bFirst)
	}
	if got := r.Speedup("a", "b"); got != (Ratio{Value: 3, Rounds: rounds}) {
		t.Errorf("speed-up = %+v", got)
	}
}

func TestSlowContestantRunsOnce(t *testing.T) {
	var log []string
	slow := recorder("slow", 0, &log)
	slow.Slow = true
	slow.Run = func() float64 { time.Sleep(dear * 1000 * time.Millisecond); return 8 }
	r, err := Schedule{Min: 3, Max: 3}.Race([]Contestant{slow, recorder("quick", 2, &log)})
	if err != nil || len(r["slow"]) != 1 || len(r["quick"]) != 3 || r.Speedup("quick", "slow").Value != 4 {
		t.Errorf("got %v, %v", r, err)
	}
}

func TestRatio(t *testing.T) {
	r := Results{"ours": {1, 2, 4}, "theirs": {2, 6, 16}, "once": {5}}
	for _, c := range [][3]string{
		{"ours", "theirs", "3.00× ±33%"},
		{"theirs", "once", "0.83× ±131%"},
		{"once", "once", "1.00× (once)"},
		{"ours", "nobody", "–"},
	} {
		if got := r.Speedup(c[0], c[1]).String(); got != c[2] {
			t.Errorf("%s over %s = %s, want %s", c[0], c[1], got, c[2])
		}
	}
	if !math.IsNaN(r["nobody"].Median()) {
		t.Error("no measurements have a median")
	}
}

func session(t *testing.T, args ...string) (*Session, *strings.Builder) {
	out, flags := new(strings.Builder), flag.NewFlagSet("", flag.ContinueOnError)
	s := NewSession(flags, out)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return s, out
}

func TestWrongResultFailsTheRun(t *testing.T) {
	s, out := session(t)
	wrong := recorder("cheat", 1, new([]string))
	wrong.Check = func() error { return errors.New("out of order") }
	if r := s.Race("cell", Schedule{Min: 1}, wrong); len(r) != 0 {
		t.Errorf("a wrong result has times: %v", r)
	}
	if err := s.Finish(); err == nil || err.Error() != "cell: cheat: out of order" {
		t.Errorf("Finish = %v", err)
	}
	if !strings.Contains(out.String(), "| 1 failed | **no** |") {
		t.Errorf("the report hides the failure:\n%s", out)
	}
}

func TestFilters(t *testing.T) {
	s, _ := session(t, "-only", "^grid/", "-without", "b", "-rounds", "2")
	if !s.Wants("grid/x") || s.Wants("real/grid/") {
		t.Error("-only chose wrongly")
	}
	var log []string
	if r := s.Race("", Schedule{Min: 9}, recorder("a", 1, &log), recorder("b", 1, &log)); len(r) != 1 || len(r["a"]) != 2 {
		t.Errorf("results = %v", r)
	}
}

func TestTargets(t *testing.T) {
	s, out := session(t)
	var many, few Series
	for range 9 {
		many.Add("good", Ratio{Value: 8, Rounds: 1})
	}
	many.Add("skipped", Ratio{})
	few.Add("bad", Ratio{Value: 0.5, Rounds: 1})
	s.MeanAtLeast("groups", 3, "x", &many, &few, new(Series))
	s.NoneUnder("floor", 0.8, "x", &few)
	s.AtLeast("a|b", 2, "x", Ratio{2.5, 0.1, 3})
	s.AtLeast("missing", 2, "x", Ratio{})
	s.AtMost("over", 2, "x", Ratio{2.5, 0.1, 3})
	s.AtMost("failed", 2, "x", Ratio{})
	if err := s.Finish(); err != nil {
		t.Fatal(err)
	}
	const want = `| work | target | measured | met |
|---|---|---|---|
| groups | mean ≥ 3× x | 2.000× over 10 cells | **no** |
| floor | none under 0.8× x | 1 of 1 under; lowest 0.50× (once), at bad | **no** |
| a\|b | ≥ 2× x | 2.50× ±10% | yes |
| missing | ≥ 2× x | not measured | – |
| over | at most 2× x | 2.50× ±10% | **no** |
| failed | at most 2× x | not measured | – |
`
	if !strings.Contains(out.String(), want) {
		t.Errorf("got:\n%s\nwant:\n%s", out, want)
	}
}
