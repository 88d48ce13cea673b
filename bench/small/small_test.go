package main

import (
	"flag"
	"strings"
	"testing"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/shapes"
)

func TestReport(t *testing.T) {
	var out strings.Builder
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	s := harness.NewSession(flags, &out)
	if err := flags.Parse([]string{"-rounds", "1"}); err != nil {
		t.Fatal(err)
	}
	if err := run(s, []shapes.Shape{{M: 3, N: 5, K: 7}}); err != nil {
		t.Fatal(err)
	}
	for _, cell := range []string{"single/float32/3x5x7", "joined/float64/3x5x7", "apart/float32/3x5x7"} {
		if !strings.Contains(out.String(), cell) {
			t.Errorf("the report lacks %s:\n%s", cell, &out)
		}
	}
}

func TestAWrongProductIsNoticed(t *testing.T) {
	x := newProducts[float32](shapes.Cube(3), 20, separately)
	x.batch(1)
	x.c[19].Data[8]++
	if x.check() == nil {
		t.Error("the check passed")
	}
}
