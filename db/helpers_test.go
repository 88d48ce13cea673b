//go:build cgo

package db

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/problem"
)

var nan = math.NaN()

var testHost = hostinfo.Host{
	Fingerprint: "aaaa",
	Hardware: hostinfo.Hardware{Arch: "amd64", CPU: "Fake", PhysicalCores: 4, LogicalCores: 8, EfficiencyCores: 2,
		L1: 1, L2: 2, L3: 3, CacheLine: 64, Vector: []string{"avx2", "fma"}, NUMANodes: 1},
	Environment: hostinfo.Environment{UsableCores: 2, CPUQuota: 1.5, MemoryLimit: 1 << 40, GoVersion: "go1"},
}

func testSpec() problem.Spec {
	return problem.Spec{
		Name: "sort", Fitness: problem.Time,
		Accuracy: &problem.Accuracy{Name: "order", Threshold: 0.9, Satisfaction: 0.8},
		Attributes: []problem.Attribute{
			{Field: problem.Field{Name: "n", Kind: problem.Int, Log: true}},
			{Field: problem.Field{Name: "type", Kind: problem.Enum, Values: []string{"int", "'); DROP TABLE input; --"}}},
			{Field: problem.Field{Name: "sorted", Kind: problem.Float, Max: 1}, Levels: 2},
			{Field: problem.Field{Name: "cold", Kind: problem.Bool}},
		},
		Parameters: []problem.Parameter{
			{Field: problem.Field{Name: "algorithm", Kind: problem.Enum, Values: []string{"quick", "radix"}}, Primary: true},
			{Field: problem.Field{Name: "bits", Kind: problem.Int, Min: 1, Max: 64}, Default: problem.IntValue(8), When: problem.Is("algorithm", "radix")},
		},
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return v
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty(), cmpopts.EquateComparable(problem.Value{})); diff != "" {
		t.Error(diff)
	}
}

func config(text string) problem.Configuration {
	c, err := problem.ParseValues(text)
	if err != nil {
		panic(err)
	}
	return c
}

func opened(t testing.TB, path string) *DB {
	d := must(Open(path))(t)
	t.Cleanup(func() { d.Close() })
	return d
}

func started(t testing.TB, path string) (*DB, Run) {
	d := opened(t, path)
	check(t, d.Define(testSpec()))
	return d, must(d.StartRun("sort", testHost, Settings{}))(t)
}

func load(t testing.TB, d *DB) *Dataset {
	t.Helper()
	return must(d.Load("sort", testHost.Fingerprint))(t)
}

const gridWidth = 30

// grid returns the inputs from first to before end, each with all its readings
// and one result for each of gridWidth configurations.
func grid(first, end int) []Record {
	configurations := make([]problem.Configuration, gridWidth)
	for i := range configurations {
		configurations[i] = config("algorithm=radix").WithInt("bits", i+1)
	}
	var records []Record
	for i := first; i < end; i++ {
		r := Record{Input: problem.Input{Recipe: config("pattern=random spread=0.25 type=int64"), Size: int64(i), Seed: uint64(i) * 0x9e3779b97f4a7c15}}
		random := r.Rand()
		r.Readings = []Reading{
			{"n", 0, problem.IntValue(r.Size), 0}, {"type", 0, problem.EnumValue("int"), 0}, {"cold", 0, problem.BoolValue(true), 0},
			{"sorted", 1, problem.FloatValue(random.Float64()), 1e-7}, {"sorted", 2, problem.FloatValue(random.Float64()), 1e-6},
		}
		for _, c := range random.Perm(gridWidth) {
			r.Results = append(r.Results, Result{Configuration: configurations[c], Revision: 2, Fitness: random.Float64()})
		}
		records = append(records, r)
	}
	return records
}
