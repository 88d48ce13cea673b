//go:build cgo

package db

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/problem"
)

func empty(t testing.TB) *DB { return opened(t, filepath.Join(t.TempDir(), "a.db")) }

func exported(t testing.TB, d *DB, f Filter) []byte {
	var b bytes.Buffer
	check(t, d.ExportPrivate(&b, f))
	return b.Bytes()
}

func unpacked(t testing.TB, packed []byte) string {
	return string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed)))(t)))(t))
}

func saved(t testing.TB, content []byte) string {
	path := filepath.Join(t.TempDir(), "source")
	check(t, os.WriteFile(path, content, 0o666))
	return path
}

// sound fails unless SQLite finds every index and every reference in order.
func sound(t testing.TB, d *DB) {
	t.Helper()
	var verdict string
	check(t, d.sql.Get(&verdict, `SELECT integrity_check || (SELECT count(*) FROM pragma_foreign_key_check) || (SELECT * FROM pragma_foreign_keys)
		FROM pragma_integrity_check`))
	if verdict != "ok01" {
		t.Errorf("integrity, broken references and foreign keys: %s", verdict)
	}
}

// toil does a random sitting on one of two hosts, under a random definition.
func toil(t *testing.T, d *DB, random *rand.Rand, pause func()) {
	spec, host := testSpec(), testHost
	if random.IntN(2) == 0 {
		host.Fingerprint = "bbbb"
	}
	if random.IntN(2) == 0 {
		spec.Parameters = append(spec.Parameters, problem.Parameter{
			Field: problem.Field{Name: "cache", Kind: problem.Float, Max: 4}, Default: problem.FloatValue(float64(random.IntN(3))),
		})
		spec.Parameters[0].Values = []string{"radix", fmt.Sprint("odd \xff\"", random.IntN(2))}
	}
	if random.IntN(4) == 0 {
		spec.Fitness.Name, spec.Accuracy = "other", nil
	}
	check(t, d.Define(spec))
	run := must(d.StartRun("sort", host, Settings{Seed: random.Uint64()}))(t)
	for range 2 {
		records := grid(random.IntN(3), 3+random.IntN(2))
		for i := range records {
			r := &records[i]
			r.Name, r.Readings[3].Cost = "\"\xfe", random.Float64()
			r.Results = append(r.Results[:2], Result{Status: problem.Crashed, Message: "boom\x00\xff"})
			if host.Fingerprint == "bbbb" {
				r.Role = problem.Validation
			}
		}
		check(t, d.Add(run, records...))
		check(t, d.SetLandmarks(run, []Landmark{{config("algorithm=radix").WithInt("bits", 1+random.IntN(4)), true}}))
		pause()
	}
}

func TestMergeInAnyOrder(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 1))
		var files []string
		var sources []*DB
		var want Counts
		for range 3 {
			d := empty(t)
			for range 2 {
				toil(t, d, random, func() { files = append(files, saved(t, exported(t, d, Filter{}))) })
			}
			sources, files = append(sources, d), append(files, d.path)
			want.Runs, want.Measurements = want.Runs+2, want.Measurements+count(t, d, "measurement")
		}
		// A source's earlier states add nothing to its last, which reads as the source does.
		for i, source := range sources {
			d := empty(t)
			own := slices.Clone(files[5*i : 5*i+4])
			random.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
			must(d.Merge(own...))(t)
			for _, host := range []string{"aaaa", "bbbb"} {
				same(t, must(source.Load("sort", host))(t), must(d.Load("sort", host))(t))
			}
			same(t, unpacked(t, exported(t, source, Filter{})), unpacked(t, exported(t, d, Filter{})))
		}
		first := sources[0]
		must(first.Merge(files...))(t)
		files = slices.Delete(files, 4, 5)
		d := empty(t)
		random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
		for _, file := range files {
			must(d.Merge(file))(t)
		}
		same(t, Counts{}, must(d.Merge(files...))(t))
		same(t, []int{want.Runs, want.Measurements}, []int{count(t, d, "run"), count(t, d, "measurement")})
		same(t, unpacked(t, exported(t, first, Filter{})), unpacked(t, exported(t, d, Filter{})))
		for _, host := range []string{"aaaa", "bbbb"} {
			same(t, must(first.Load("sort", host))(t), must(d.Load("sort", host))(t))
		}
		sound(t, d)
	}
}

// twoByTwo returns a database with the problems sort and other on the hosts aaaa and bbbb.
func twoByTwo(t *testing.T) *DB {
	d := empty(t)
	for i, name := range []string{"sort", "sort", "other", "other"} {
		spec := testSpec()
		spec.Name = name
		check(t, d.Define(spec))
		run := must(d.StartRun(name, hostinfo.Host{Fingerprint: []string{"aaaa", "bbbb"}[i%2]}, Settings{}))(t)
		check(t, d.Add(run, grid(i, i+2)...))
		check(t, d.SetLandmarks(run, []Landmark{{config("algorithm=quick"), true}}))
	}
	return d
}

func listed(t *testing.T, d *DB) (list []string) {
	for _, s := range must(d.Problems())(t) {
		list = append(list, s.Problem+" "+s.Host)
	}
	return list
}

func TestFiltersOfExportAndRemove(t *testing.T) {
	for _, c := range []struct {
		filter         Filter
		selected, rest []string
	}{
		{Filter{Problems: []string{"sort"}}, []string{"sort aaaa", "sort bbbb"}, []string{"other aaaa", "other bbbb"}},
		{Filter{Hosts: []string{"bbbb"}}, []string{"other bbbb", "sort bbbb"}, []string{"other aaaa", "sort aaaa"}},
		{Filter{[]string{"sort"}, []string{"aaaa"}}, []string{"sort aaaa"}, []string{"other aaaa", "other bbbb", "sort bbbb"}},
	} {
		d, part := twoByTwo(t), empty(t)
		whole, file := exported(t, d, Filter{}), saved(t, exported(t, d, c.filter))
		n := len(c.selected)
		want := Counts{Runs: n, Inputs: 2 * n, Measurements: 2 * n * gridWidth}
		same(t, want, must(part.Merge(file))(t))
		same(t, c.selected, listed(t, part))
		same(t, want, must(d.Remove(c.filter))(t))
		same(t, c.rest, listed(t, d))
		sound(t, d)
		must(d.Merge(file))(t)
		same(t, whole, exported(t, d, Filter{}))
	}
	d := twoByTwo(t)
	_, errEmpty := d.Remove(Filter{})
	wantError(t, errEmpty, "name the problems")
	_, errName := d.Remove(Filter{Problems: []string{"sort", "srot"}})
	wantError(t, errName, `problem "srot" not found`)
	wantError(t, d.Export(io.Discard, Filter{Hosts: []string{"cccc"}}), `host "cccc" not found`)
	same(t, 4, must(d.Remove(Filter{Hosts: []string{"aaaa", "bbbb"}}))(t).Runs)
	var tables []string
	check(t, d.sql.Select(&tables, "SELECT name FROM sqlite_schema WHERE sql LIKE '%STRICT%'"))
	for _, table := range tables {
		if n := count(t, d, table); n != 0 {
			t.Errorf("%d rows stay in %s", n, table)
		}
	}
}

func TestMergeIsAllOrNothing(t *testing.T) {
	packed := exported(t, twoByTwo(t), Filter{})
	good, text := saved(t, packed), unpacked(t, packed)
	flipped := bytes.Clone(packed)
	flipped[len(flipped)-6]++
	d, _ := measured(t)
	before := exported(t, d, Filter{})
	for _, c := range [][2]string{
		{string(packed[:len(packed)/2]), "cut short"},
		{string(packed[:30]), "cut short"},
		{string(flipped), "checksum"},
		{strings.TrimSuffix(text, "{\"end\":true}\n"), "cut short"},
		{text + text, "follows the end"},
		{"", "nor an export"},
		{"a,b\n1,2\n", "nor an export"},
		{strings.Replace(text, `"version":1`, `"version":2`, 1), "newer version"},
		{strings.Replace(text, `"inputs":[0`, `"inputs":[7`, 1), "one that is missing"},
		{strings.Replace(text, `"statuses":[0`, `"statuses":[4`, 1), "status 4"},
		{strings.Replace(text, `"algorithm=quick"`, `"algorithm=slow"`, 1), `line 3: "algorithm" never had the value slow`},
		{strings.Replace(text, `"kind":"int"`, `"kind":"Int"`, 1), `the kind "Int"`},
		{strings.Replace(text, `"name":"sort"`, `"name":"sort","imported":true`, 1), "measured here"},
	} {
		bad := saved(t, []byte(c[0]))
		_, err := d.Merge(good, bad)
		wantError(t, err, "nothing was merged: "+bad)
		wantError(t, err, c[1])
	}
	must(d.sql.Exec("PRAGMA max_page_count = 1"))(t)
	_, err := d.Merge(good)
	wantError(t, err, "the disk is full")
	same(t, unpacked(t, before), unpacked(t, exported(t, d, Filter{})))
	sound(t, d)
}

func TestACancelledCallWritesNothing(t *testing.T) {
	d, run := fresh(t)
	check(t, d.Add(run, grid(0, 2)...))
	spec := testSpec()
	spec.Name = "outside"
	check(t, d.Import(Import{Spec: spec, Records: slices.Values(grid(0, 1))}))
	before := exported(t, d, Filter{})

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	view, taken := d.WithContext(ctx), 0
	errImport := view.Import(Import{Spec: spec, Replace: true, Records: func(yield func(Record) bool) {
		for _, r := range grid(0, 9) {
			taken++
			if taken == 3 {
				cancel()
			}
			if !yield(r) {
				return
			}
		}
	}})
	same(t, 3, taken)
	_, errMerge := view.Merge(twoByTwo(t).path)
	_, errRemove := view.Remove(Filter{Problems: []string{"sort"}})
	for i, err := range []error{errImport, errMerge, errRemove, view.Add(run, grid(2, 3)...), view.Export(io.Discard, Filter{})} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d: %v", i, err)
		}
	}
	same(t, unpacked(t, before), unpacked(t, exported(t, d, Filter{})))
	sound(t, d)
}

// A second run would be left dangling when the import is replaced.
func TestAnImportHasOneRun(t *testing.T) {
	d := empty(t)
	check(t, d.Import(Import{Spec: testSpec()}))
	_, err := d.StartRun("sort", testHost, Settings{})
	wantError(t, err, "just the one run")
}

func TestMergeRefusesALongLine(t *testing.T) {
	header := fmt.Sprintf("{\"format\":%q,\"version\":1}\n", exportFormat)
	err := readExport(io.MultiReader(strings.NewReader(header), endless{}), nil)
	wantError(t, err, "line 2 is longer than the limit of 64 MiB")
}

type endless struct{}

func (endless) Read(b []byte) (int, error) { return len(b), nil }

func TestMergeImports(t *testing.T) {
	imported := func(start, end int) *DB {
		d := empty(t)
		check(t, d.Import(Import{Spec: testSpec(), Records: slices.Values(grid(start, end))}))
		return d
	}
	a, b := imported(0, 2), imported(0, 2)
	fileA := saved(t, exported(t, a, Filter{}))
	same(t, Counts{}, must(a.Merge(b.path))(t))
	same(t, Counts{}, must(b.Merge(fileA))(t))
	same(t, exported(t, a, Filter{}), exported(t, b, Filter{}))
	_, err := a.Merge(imported(1, 4).path)
	wantError(t, err, `other data is imported under the name "sort"`)
	same(t, exported(t, a, Filter{}), exported(t, b, Filter{}))

	grown := imported(0, 3)
	want := exported(t, grown, Filter{})
	same(t, Counts{}, must(grown.Merge(fileA))(t))
	same(t, Counts{Inputs: 1, Measurements: gridWidth}, must(a.Merge(grown.path, b.path))(t))
	for _, d := range []*DB{grown, a} {
		same(t, want, exported(t, d, Filter{}))
		sound(t, d)
	}
}

// TestKilledMerge runs itself as a child that merges into a database,
// and kills that at later and later moments.
func TestKilledMerge(t *testing.T) {
	const variable, inputs = "ATTUNE_TEST_MERGE", 100
	if target, source, ok := strings.Cut(os.Getenv(variable), "\n"); ok {
		fmt.Println("started")
		must(opened(t, target).Merge(source))(t)
		return
	}
	d, run := fresh(t)
	check(t, d.Add(run, grid(10, 10+inputs)...))
	source := saved(t, exported(t, d, Filter{}))
	d, run = fresh(t)
	check(t, d.Add(run, grid(0, 4)...))
	check(t, d.Close())
	old := must(os.ReadFile(d.path))(t)
	const stored, added = 4 * gridWidth, inputs * gridWidth
	for delay, finished := time.Millisecond, false; !finished; delay += delay / 2 {
		target := saved(t, old)
		child := exec.Command(os.Args[0], "-test.run=^TestKilledMerge$")
		child.Env = append(os.Environ(), variable+"="+target+"\n"+source)
		out := bufio.NewReader(must(child.StdoutPipe())(t))
		check(t, child.Start())
		must(out.ReadString('\n'))(t)
		time.Sleep(delay)
		_ = child.Process.Kill() // it may have finished
		_ = child.Wait()         // it reports the kill

		reader := must(OpenReadOnly(target))(t)
		n := len(load(t, reader).Measurements)
		check(t, reader.Close())
		finished = n == stored+added
		if !finished && n != stored || delay > time.Minute {
			t.Fatalf("killed after %v: %d measurements", delay, n)
		}
		next := opened(t, target)
		same(t, stored+added-n, must(next.Merge(source))(t).Measurements)
		sound(t, next)
	}
}

// TestReaderPassesAHotJournal copies a database in the middle of a change, as a
// kill on a network file system leaves it.
func TestReaderPassesAHotJournal(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	filled(t, path)
	conn := must(dial(path, "mode=rw&_cache_size=1"))(t)
	defer conn.Close()
	must(conn.Exec("BEGIN; DELETE FROM measurement WHERE seq > 5"))(t)
	left := saved(t, must(os.ReadFile(path))(t))
	check(t, copyFile(path+"-journal", left+"-journal"))
	before := snapshot(t, left)
	same(t, 100*gridWidth, must(empty(t).Merge(left))(t).Measurements)
	if !cmp.Equal(before, snapshot(t, left), cmp.Comparer(bytes.Equal)) {
		t.Error("the source has changed")
	}
}

// FuzzMerge holds that whatever is merged can be loaded and exported.
func FuzzMerge(f *testing.F) {
	f.Add(string(must(os.ReadFile("testdata/everything1.jsonl"))(f)))
	f.Add(string(must(os.ReadFile("testdata/everything1.jsonl"))(f)))
	d := empty(f)
	f.Fuzz(func(t *testing.T, text string) {
		must(d.sql.Exec("DELETE FROM problem; DELETE FROM host"))(t)
		if _, err := d.Merge(saved(t, []byte(text))); err != nil {
			if errors.Is(err, ErrCorrupt) || count(t, d, "problem") > 0 {
				t.Fatalf("after %v, something is stored", err)
			}
			return
		}
		sound(t, d)
		for _, s := range must(d.Problems())(t) {
			must(d.Load(s.Problem, s.Host))(t)
		}
		exported(t, d, Filter{})
	})
}
