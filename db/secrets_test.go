//go:build cgo

package db

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/problem"
)

func TestExportHoldsNoSecrets(t *testing.T) {
	d := empty(t)
	check(t, d.Define(testSpec()))
	whole := &Program{
		Path: "/home/SECRET/p.toml", Revision: 5, Sources: map[string]string{"/home/SECRET/p": "00ff"},
		Text: "name = 'sort'\ncommand = ['SECRET', '{bits}']\nenv.TOKEN = 'SECRET'\nparameters.bits = { min = 1, max = 64 }\n",
	}
	run := must(d.StartRun("sort", testHost, Settings{Program: whole}))(t)
	for _, folder := range []string{"/home/SECRET/a/", "/home/SECRET/b/"} {
		failure := Result{Configuration: config("algorithm=quick"), Status: problem.Crashed, Message: "bad password SECRET"}
		check(t, d.Add(run, Record{Input: problem.Input{Name: folder + "data.txt", Source: folder}, Results: []Result{failure}}))
	}
	var export bytes.Buffer
	check(t, d.Export(&export, Filter{}))
	if text := unpacked(t, export.Bytes()); strings.Contains(text, "SECRET") || !strings.Contains(text, "data.txt") {
		t.Errorf("the export is\n%s", text)
	}
	file, before := saved(t, export.Bytes()), load(t, d)
	same(t, Counts{}, must(d.Merge(file))(t))
	same(t, before, load(t, d))

	other := empty(t)
	same(t, Counts{Runs: 1, Inputs: 2, Measurements: 2}, must(other.Merge(file))(t))
	same(t, Counts{}, must(other.Merge(d.path))(t))
	got := load(t, other)
	outline := got.Runs[0].Settings.Program
	same(t, []any{"p.toml", 5, whole.Checksum()}, []any{outline.Path, outline.Revision, outline.Checksum()})
	before.DropSecrets()
	before.Runs = got.Runs
	same(t, before, got)

	var again bytes.Buffer
	check(t, other.Export(&again, Filter{}))
	same(t, unpacked(t, export.Bytes()), unpacked(t, again.Bytes()))
}

func TestExportOfAnImportHoldsNoSecrets(t *testing.T) {
	d := empty(t)
	failure := Result{Configuration: config("algorithm=quick"), Status: problem.Crashed, Message: "bad password SECRET"}
	records := []Record{{Input: problem.Input{Name: "/home/SECRET/data.txt"}, Results: []Result{failure}}}
	check(t, d.Import(Import{Spec: testSpec(), Records: slices.Values(records)}))
	var export bytes.Buffer
	check(t, d.Export(&export, Filter{}))
	data := must(d.Load("sort", ImportedHost))(t)
	data.DropSecrets()
	if text := unpacked(t, export.Bytes()) + data.Inputs[0].Name + data.Measurements[0].Message; strings.Contains(text, "SECRET") {
		t.Errorf("what is handed on holds\n%s", text)
	}
	same(t, Counts{}, must(d.Merge(saved(t, export.Bytes())))(t))
}
