package main

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
)

func TestCheckCatchesWrongSorts(t *testing.T) {
	c := randomInt64(50, 4)
	for name, sort := range map[string]func([]int64){
		"right":      slices.Sort[[]int64],
		"idle":       func([]int64) {},
		"short":      func(x []int64) { slices.Sort(x[1:]) },
		"loses keys": func(x []int64) { slices.Sort(x); x[0] = x[1] },
	} {
		_, err := harness.Schedule{Min: 1}.Race([]harness.Contestant{c.goPeer(name, sort)})
		if (err == nil) != (name == "right") {
			t.Errorf("%s: error %v", name, err)
		}
	}
}

func TestPartialPeers(t *testing.T) {
	x := keys.Make[int64](keys.Random, 1000, 1)
	want := slices.Sorted(slices.Values(x))[:kept]
	if leastFirst(x) {
		t.Error("random keys pass the check")
	}
	heapSelect(x)
	if !slices.Equal(x[:kept], want) || !leastFirst(x) {
		t.Errorf("the heap selects %v", x[:kept])
	}
	y := []float64{3, 1, 2}
	if !ordersKeys(y, sortIndices(y)) || ordersKeys(y, []int{1, 1, 0}) || ordersKeys(y, []int{2, 1, 0}) || ordersKeys(y, []int{1, 2}) {
		t.Error("ordersKeys judges wrongly")
	}
}

func TestRun(t *testing.T) {
	var out strings.Builder
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	s := harness.NewSession(flags, &out)
	if err := flags.Parse([]string{"-rounds", "1", "-only", "^grid/.*/1e3/zipf|^lengths/.*/random/[05]$"}); err != nil {
		t.Fatal(err)
	}
	if err := run(s, ""); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"| Highway (vqsort) |", "| float64/1e3/zipf |", "| string/random |", "| Any pattern and length |"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestAllowanceCountsOnlyMeasuredCells(t *testing.T) {
	a := overOther("a loop")
	for _, c := range []struct {
		results harness.Results
		kept    bool
	}{
		{harness.Results{ours: {129e-9}, byHand: {100e-9}}, true},
		{harness.Results{ours: {131e-9}, byHand: {100e-9}}, false},
		{harness.Results{ours: {1}}, true},
	} {
		if a.add("cell", "", c.results, byHand) != c.kept {
			t.Errorf("%v: kept is not %v", c.results, c.kept)
		}
	}
	if a.cells != 2 || len(a.misses) != 1 {
		t.Errorf("%d cells, with the misses %v", a.cells, a.misses)
	}
}
