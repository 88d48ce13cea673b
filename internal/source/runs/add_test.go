//go:build cgo

package runs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/attune/attune/db"
	"github.com/attune/attune/problem"
)

func added(t testing.TB, d *db.DB, earlier *db.Dataset, text string, l Layout) (*db.Dataset, error) {
	t.Helper()
	table, err := Read(file(t, text), l)
	check(t, err)
	im, _, err := table.Import("p", earlier)
	if err != nil {
		return nil, err
	}
	return stored(t, d, im), nil
}

func sortedRows(t testing.TB, data *db.Dataset) []string {
	text, _ := exported(t, data)
	return slices.Sorted(strings.Lines(text))
}

// Two overlapping parts of a table give what the whole gives, though each alone has other kinds and conditions.
func TestPartsAddUpToTheWhole(t *testing.T) {
	const header = "size,kind,codec,level,seconds,attune:status\n"
	d := open(t)
	rapid.Check(t, func(r *rapid.T) {
		pick := func(values string) string { return rapid.SampledFrom(strings.Split(values, " ")).Draw(r, "cell") }
		var rows []string
		for i := range rapid.IntRange(2, 6).Draw(r, "rows") {
			codec := pick("gzip,1 gzip,9 gzip,1.50 none, 3.1,1 3.10,1")
			rows = append(rows, fmt.Sprintf("%s,%s,%s,%d,%s\n", pick("1 1e3 3.9 3.10 "), pick("a b 007"), codec, i, pick("ok ok ok pruned")))
		}
		rows[0], rows[1] = rows[0]+rows[0], rows[1]+"1,a,gzip,1,5,crashed\n1,b,gzip,1,-1,ok\n"
		end := rapid.IntRange(2, len(rows)).Draw(r, "end")
		start := rapid.IntRange(0, 1).Draw(r, "start")
		for _, part := range [][]string{rows, rows[:end], rows[start:]} {
			if _, _, err := read(file(t, header+strings.Join(part, "")), cleanLayout); err != nil {
				r.Skip("text among numbers")
			}
		}
		whole, _ := imported(t, d, header+strings.Join(rows, ""), cleanLayout)
		first, _ := imported(t, d, header+strings.Join(rows[:end], ""), cleanLayout)
		both, err := added(t, d, first, header+strings.Join(rows[start:], ""), cleanLayout)
		if err != nil || !slices.Equal(sortedRows(t, whole), sortedRows(t, both)) || fmt.Sprint(whole.Spec) != fmt.Sprint(both.Spec) {
			r.Fatalf("%v\n%q\n%q", err, sortedRows(t, whole), sortedRows(t, both))
		}
	})
}

func TestWhatCannotBeAddedIsRefused(t *testing.T) {
	d := open(t)
	layout := cleanLayout
	layout.Default = map[string]string{"codec": "gzip", "level": "6"}
	earlier, _ := imported(t, d, clean, layout)
	for want, change := range map[string]func(*Layout){
		`attributes ["size" "kind"]`: func(l *Layout) { l.Attributes = l.Attributes[:1] },
		`the greatest "seconds"`:     func(l *Layout) { l.Maximise = true },
		"on named inputs":            func(l *Layout) { l.Attributes, l.Input = l.Attributes[:1], "kind" },
	} {
		l := cleanLayout
		change(&l)
		if _, err := added(t, d, earlier, clean, l); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := added(t, d, earlier, "size,kind,codec,level,seconds\n1,a,b,1,5 ms\n", cleanLayout); err == nil {
		t.Error("times are added to numbers without a unit")
	}
	again, err := added(t, d, earlier, clean, cleanLayout)
	check(t, err)
	same(t, []any{earlier.Runs[0].ID, problem.IntValue(6)}, []any{again.Runs[0].ID, again.Spec.Parameters[1].Default})
}

// The first release stored 1.20 as 1.2, and True as true.
func TestAddingToATableWithoutSpellings(t *testing.T) {
	const header = "size,go,rate,fast,seconds\n"
	d, layout := open(t), Layout{Attributes: []string{"size"}, Parameters: []string{"go", "rate", "fast"}, Fitness: "seconds"}
	earlier, _ := imported(t, d, header+"1,1.2,0.5,true,3\n2,1.2,0.25,false,4\n", layout)
	earlier.Runs[0].Settings.Written = nil
	both, err := added(t, d, earlier, header+"1.0,1.20,0.50,True,3.0\n3.0,1.21,0.50,False,5\n", layout)
	check(t, err)
	text, _ := exported(t, both)
	same(t, header+"1.0,1.20,0.50,True,3\n2,1.20,0.25,False,4\n3.0,1.21,0.50,False,5\n", strings.ReplaceAll(text, "'", ""))
	if _, err := added(t, d, earlier, header+"7,1.20,0.5,true,9\n", layout); err == nil || !strings.Contains(err.Error(), "the stored 1.2 may") {
		t.Errorf("got %v", err)
	}
}

func TestOutputsOfSeveralMachinesStayApart(t *testing.T) {
	d := open(t)
	output := func(cpu, benchmark string) string {
		return fmt.Sprintf("goos: linux\ncpu: %s\nBenchmark%s/n=1/block=8-4 10 5 ns/op 3 B/op\n", cpu, benchmark)
	}
	data, _ := imported(t, d, output("A", "Walk"), Layout{Attributes: []string{"n"}})
	same(t, []string{"1,8,5e-09\n", "n,block,time\n"}, sortedRows(t, data))
	for _, text := range []string{output("A", "Walk"), output("B", "Walk"), output("A", "Run")} {
		var err error
		data, err = added(t, d, data, text, Layout{})
		check(t, err)
	}
	same(t, []string{"1,A,8,Run,5e-09\n", "1,A,8,Walk,5e-09\n", "1,B,8,Walk,5e-09\n", "n,cpu,block,benchmark,time\n"}, sortedRows(t, data))
	if _, err := added(t, d, data, output("A", "Walk"), Layout{Attributes: []string{"block"}}); err == nil {
		t.Error("a parameter became an attribute")
	}
	data, _ = imported(t, d, output("A", "Walk"), Layout{Attributes: []string{"n", "block", "cpu"}, Fitness: "B/op"})
	same(t, []string{"1,8,A,Walk,3\n", "n,block,cpu,benchmark,B/op\n"}, sortedRows(t, data))
}
