package main

import (
	"math"
	"testing"
)

func TestFormulasAgreeWithCounts(t *testing.T) {
	for _, a := range algorithms() {
		got, err := a.count(4)
		if err != nil {
			t.Fatal(err)
		}
		want := a.formula(a.name, 4, a.share)
		if math.Abs(got.bytes/want.bytes-1) > 0.01 || math.Abs(got.messages/want.messages-1) > 0.4 {
			t.Errorf("%s sends %+v, and its formula gives %+v", a.name, got, want)
		}
	}
}
