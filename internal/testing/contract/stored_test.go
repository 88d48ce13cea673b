package contract

import (
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/source/builtin"
	"github.com/attune/attune/internal/source/columns"
	"github.com/attune/attune/tune/cli"
)

// The first release wrote all of testdata, in one importer's module: an install with
// a column, a program whose best n is its size, and a table. These are the counts
// that its "attune list" gave.
var storedMeasurements = map[string]int{"Steps": 2224, "Table": 28, "sort": 2780, "sortfunc": 200, "sortkeys": 154, "sortstrings": 314}

// password is in that program's [env], and in what its failed runs printed.
const password = "hunter2"

func attune(t *testing.T, line string) string {
	t.Helper()
	var out strings.Builder
	if status := cli.Run(t.Context(), strings.Fields(line), &out, &out, builtin.Problems()...); status != 0 {
		t.Fatalf("attune %s: %s", line, &out)
	}
	return out.String()
}

func unpack(t *testing.T, path string) []byte {
	t.Helper()
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	r, err := gzip.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func measurementsIn(t *testing.T, path string) map[string]int {
	t.Helper()
	d, err := db.OpenReadOnly(path)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	problems, err := d.Problems()
	counts := map[string]int{}
	for _, p := range problems {
		data, errLoad := d.Load(p.Problem, p.Host)
		if err := errors.Join(err, errLoad); err != nil {
			t.Fatal(err)
		}
		counts[p.Problem] = len(data.Measurements)
	}
	return counts
}

func TestStoredDataOpensWhole(t *testing.T) {
	database, export := unpack(t, "testdata/schema2.db.gz"), unpack(t, "testdata/export1.jsonl.gz")
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("old.db", database, 0o666), os.WriteFile("old.jsonl", export, 0o666)); err != nil {
		t.Fatal(err)
	}
	attune(t, "merge --db merged.db old.jsonl")
	attune(t, "export --db old.db --out new.jsonl.gz")
	attune(t, "merge --db handed.db new.jsonl.gz")
	for _, path := range []string{"old.db", "merged.db", "handed.db"} {
		if got := measurementsIn(t, path); !maps.Equal(got, storedMeasurements) {
			t.Errorf("%s holds %v", path, got)
		}
		// The program was measured on one kind of host, whose predictor serves on any.
		attune(t, "generate --db "+path+" --problems Steps,Table --lang c --out "+path+".out")
		for query, want := range map[string]string{"Steps size=4": "mode=plain\nn=4\n", "Table size=4": "variant=small\n", "Table size=4096": "variant=large\n"} {
			if got := attune(t, "predict --model "+home.ModelFile(path)+" --problem "+query); got != want {
				t.Errorf("%s answers %s with %q", path, query, got)
			}
		}
	}
	handedOn := map[string]string{"the export": string(unpack(t, "new.jsonl.gz")), "the table": attune(t, "export --db old.db --problem Steps")}
	for what, text := range handedOn {
		if strings.Contains(text, password) || strings.Contains(text, "/srv/") {
			t.Errorf("%s holds a secret", what)
		}
	}
	if !strings.Contains(attune(t, "export --db old.db --problem Steps --private"), password) {
		t.Error("a private table lacks the messages")
	}
}

func TestAStoredTableCanBeAddedTo(t *testing.T) {
	database := unpack(t, "testdata/schema2.db.gz")
	t.Chdir(t.TempDir())
	more := "size,variant,time\n2,small,2e-06\n2,tiny,1e-06\n" // the first is stored
	if err := errors.Join(os.WriteFile("old.db", database, 0o666), os.WriteFile("more.csv", []byte(more), 0o666)); err != nil {
		t.Fatal(err)
	}
	const line = "import --db old.db more.csv --attributes size --parameters variant --fitness time --problem "
	attune(t, line+"Table")
	for _, measured := range []string{"Steps", "Steps --replace", "sort --replace"} {
		if cli.Run(t.Context(), strings.Fields(line+measured), io.Discard, io.Discard) == 0 {
			t.Errorf("an import took the name of %s", measured)
		}
	}
	want := maps.Clone(storedMeasurements)
	want["Table"]++
	if got := measurementsIn(t, "old.db"); !maps.Equal(got, want) {
		t.Errorf("the database holds %v, want %v", got, want)
	}
}

func TestStoredColumnsOpen(t *testing.T) {
	const folder = "testdata/columns"
	for id, want := range map[string]int{"7aa4eb3f7ff5e8d9689156aa": 1000, "800cc2d7b8f596486f09f260": 2000} {
		if c, err := columns.Load(filepath.FromSlash(folder), id); err != nil || len(c.Ints) != want {
			t.Errorf("column %s: %v, or not %d numbers", id, err, want)
		}
	}
}
