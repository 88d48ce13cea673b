//go:build e2e

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/source/builtin"
	"github.com/attune/attune/palgo"
	"github.com/attune/attune/tune"
	"github.com/attune/attune/tune/cli"
)

func TestMain(m *testing.M) {
	tune.Serve(builtin.Problems()...)
	os.Exit(m.Run())
}

// choiceFor returns the configuration that runs a product.
func choiceFor(m, n, k int) string {
	var d palgo.Decision
	palgo.MatMul(newMatrix(m, n), newMatrix(m, k), newMatrix(k, n), palgo.Explain(&d))
	return fmt.Sprint(d.Parameters)
}

func TestRecordedAndTuned(t *testing.T) {
	t.Chdir(t.TempDir()) // outside a module, the install writes only a model file
	net, random := trained()
	var recorded bytes.Buffer
	stop := palgo.Record(&recorded)
	serve(net, random, 400)
	if err := errors.Join(stop(), os.WriteFile("digits.workload", recorded.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	others := [][3]int{{63, 512, 240}, {64, 513, 240}, {8, 256, 511}, {2, 512, 240}, {300, 300, 300}}
	var before []string
	for _, s := range others {
		before = append(before, choiceFor(s[0], s[1], s[2]))
	}

	var out, progress bytes.Buffer
	if cli.Run(t.Context(), strings.Fields("install --workload digits.workload --budget 8s --json"), &out, &progress, builtin.Problems()...) != 0 {
		t.Fatal(&progress)
	}
	var result tune.Result
	if err := errors.Join(json.Unmarshal(out.Bytes(), &result), palgo.LoadModel(".attune/attune.model.json")); err != nil {
		t.Fatal(err)
	}
	calls := result.Workload.Calls
	searched := func(c db.HotCall) bool { return c.Inputs == "shape" }
	packable := func(c db.HotCall) bool { return strings.Contains(c.Advice, "Pack") }
	if len(calls) != 9 || !slices.ContainsFunc(calls, searched) || !slices.ContainsFunc(calls, packable) || result.Workload.Speedup < 1 {
		t.Errorf("the workload is %+v", result.Workload)
	}
	for _, c := range calls {
		var m, n, k int
		if _, err := fmt.Sscanf(c.Call, "MatMul float32 %d×%d×%d", &m, &n, &k); err != nil {
			t.Fatal(err)
		}
		choice := choiceFor(m, n, k)
		for setting := range strings.FieldsSeq(c.Configuration) {
			if !strings.Contains(choice, "{"+strings.Replace(setting, "=", " ", 1)+"}") && !strings.HasPrefix(setting, "kernels=") {
				t.Errorf("%s was given %s, and runs %s", c.Call, setting, choice)
			}
		}
	}
	for i, s := range others {
		if after := choiceFor(s[0], s[1], s[2]); after != before[i] {
			t.Errorf("%v was not recorded, and went from %s to %s", s, before[i], after)
		}
	}
	if right, _ := serve(net, random, 40); right < 0.9 {
		t.Errorf("tuned, it read %.0f%% right", 100*right)
	}
}
