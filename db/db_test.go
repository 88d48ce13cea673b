//go:build cgo

package db

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// snapshot returns the content of every file in the folder of path.
func snapshot(t *testing.T, path string) map[string][]byte {
	files := map[string][]byte{}
	for _, entry := range must(os.ReadDir(filepath.Dir(path)))(t) {
		files[entry.Name()] = must(os.ReadFile(filepath.Join(filepath.Dir(path), entry.Name())))(t)
	}
	return files
}

func execOn(t *testing.T, path, statements string) {
	conn := must(dial(path, "mode=rwc"))(t)
	must(conn.Exec(statements))(t)
	check(t, conn.Close())
}

// filled makes a closed database with some thousand measurements.
func filled(t *testing.T, path string) {
	d, run := started(t, path)
	check(t, d.Add(run, grid(0, 100)...))
	check(t, d.Close())
}

func TestOddPaths(t *testing.T) {
	for _, name := range []string{"a?mode=memory", "b#c%41 é", ":memory:"} {
		path := filepath.Join(t.TempDir(), "new folder", name)
		filled(t, path)
		if files := snapshot(t, path); len(files) != 1 || len(files[name]) == 0 {
			t.Errorf("%q: want just that file, got %d files", name, len(files))
		}
	}
}

func TestRefusedAndUnchanged(t *testing.T) {
	target, _ := fresh(t)
	merging := func(path string) (*DB, error) {
		_, err := target.Merge(path)
		return nil, err
	}
	damage := func(change func([]byte) []byte) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			filled(t, path)
			check(t, os.WriteFile(path, change(must(os.ReadFile(path))(t)), 0o666))
		}
	}
	for name, c := range map[string]struct {
		make func(t *testing.T, path string)
		want error
	}{
		"text":           {damage(func([]byte) []byte { return bytes.Repeat([]byte("a,b\n"), 999) }), ErrForeign},
		"one byte":       {damage(func([]byte) []byte { return []byte("x") }), ErrForeign},
		"foreign":        {func(t *testing.T, p string) { execOn(t, p, "CREATE TABLE host (a)") }, ErrForeign},
		"foreign in WAL": {func(t *testing.T, p string) { execOn(t, p, "PRAGMA journal_mode = WAL; CREATE TABLE t (a)") }, ErrForeign},
		"truncated":      {damage(func(b []byte) []byte { return b[:len(b)/2] }), ErrCorrupt},
		"a bad page":     {damage(func(b []byte) []byte { clear(b[len(b)-4096:]); return b }), ErrCorrupt},
		"newer": {func(t *testing.T, p string) {
			filled(t, p)
			execOn(t, p, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)")
		}, ErrNewer},
	} {
		path := filepath.Join(t.TempDir(), "a.db")
		c.make(t, path)
		before := snapshot(t, path)
		for _, open := range []func(string) (*DB, error){Open, OpenReadOnly, merging} {
			if _, err := open(path); !errors.Is(err, c.want) || !strings.Contains(err.Error(), path) {
				t.Errorf("%s: got %v, want %v", name, err, c.want)
			}
		}
		if !cmp.Equal(before, snapshot(t, path), cmp.Comparer(bytes.Equal)) {
			t.Errorf("%s: the folder has changed", name)
		}
	}
	_, err := Open(t.TempDir())
	wantError(t, err, "not a folder")
}

func TestReadOnly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	if _, err := OpenReadOnly(path); !errors.Is(err, ErrNotFound) || len(snapshot(t, path)) > 0 {
		t.Fatalf("with no file: %v", err)
	}
	filled(t, path)
	before := snapshot(t, path)
	reader := must(OpenReadOnly(path))(t)
	defer reader.Close()
	count := len(load(t, reader).Measurements)
	if reader.Define(testSpec()) == nil || !cmp.Equal(before, snapshot(t, path), cmp.Comparer(bytes.Equal)) {
		t.Error("a reader has written")
	}

	d, run := started(t, path)
	check(t, d.writeRun(run, func(w *runWriter) error {
		check(t, w.add(slices.Values(grid(100, 101))))
		if got := len(load(t, must(OpenReadOnly(path))(t)).Measurements); got != count {
			t.Errorf("during a write: %d measurements, want %d", got, count)
		}
		return nil
	}))
	if got := len(load(t, reader).Measurements); got != count+gridWidth {
		t.Errorf("after a write: %d measurements, want %d", got, count+gridWidth)
	}
}

func TestNoLogOnANetwork(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	for network, want := range map[bool]string{true: "delete", false: "wal"} {
		d := must(open(path, func(string) bool { return network }))(t)
		var mode string
		check(t, d.sql.Get(&mode, "PRAGMA journal_mode"))
		check(t, d.Close())
		if mode != want {
			t.Errorf("network %v: journal %s, want %s", network, mode, want)
		}
	}
}

func TestHalfMadeFilesAreFinished(t *testing.T) {
	for _, statement := range []string{"SELECT 1", fmt.Sprint("PRAGMA application_id = ", applicationID)} {
		path := filepath.Join(t.TempDir(), "a.db")
		execOn(t, path, statement)
		if _, err := OpenReadOnly(path); !errors.Is(err, ErrNotFound) {
			t.Errorf("after %s: %v", statement, err)
		}
		filled(t, path)
	}
}

func TestWritersAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			d, err := Open(path)
			if err != nil {
				t.Error(err)
				return
			}
			errDefine := d.Define(testSpec())
			run, errStart := d.StartRun("sort", testHost, Settings{})
			if err := errors.Join(errDefine, errStart, d.Add(run, grid(i, i+2)...), d.Close()); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if data := load(t, opened(t, path)); len(data.Inputs) != 5 || len(data.Measurements) != 8*gridWidth {
		t.Errorf("%d inputs, %d measurements", len(data.Inputs), len(data.Measurements))
	}
}

func TestFullDisk(t *testing.T) {
	d, run := started(t, filepath.Join(t.TempDir(), "a.db"))
	check(t, d.Add(run, grid(0, 1)...))
	must(d.sql.Exec("PRAGMA max_page_count = 1"))(t) // no page beyond those in use
	wantError(t, d.Add(run, grid(1, 100)...), "the disk is full")
	if got := len(load(t, d).Measurements); got != gridWidth {
		t.Errorf("%d measurements are left, want %d", got, gridWidth)
	}
}

// TestKilledWriter runs itself as a child that takes the lock and adds batches
// until it is killed.
func TestKilledWriter(t *testing.T) {
	const variable, batch = "ATTUNE_TEST_WRITE_TO", 10
	if path := os.Getenv(variable); path != "" {
		defer must(Lock(path, "attune install"))(t)() //nolint:errcheck // it keeps the lock alive
		d, run := started(t, path)
		for i := range 10_000 {
			check(t, d.Add(run, grid(i*batch, (i+1)*batch)...))
			fmt.Println("added")
		}
		return
	}
	path := filepath.Join(t.TempDir(), "a.db")
	child := exec.Command(os.Args[0], "-test.run=^TestKilledWriter$")
	child.Env = append(os.Environ(), variable+"="+path)
	out := bufio.NewReader(must(child.StdoutPipe())(t))
	check(t, child.Start())
	for range 3 {
		must(out.ReadString('\n'))(t)
	}
	_, errLock := Lock(path, "second")
	reader, errRead := OpenReadOnly(path)
	check(t, child.Process.Kill())
	confirmed := 3 + bytes.Count(must(io.ReadAll(out))(t), []byte("added"))
	_ = child.Wait() // it reports the kill

	check(t, errRead)
	check(t, reader.Close())
	if !errors.Is(errLock, ErrLocked) {
		t.Errorf("a second lock: %v", errLock)
	}
	wantError(t, errLock, fmt.Sprintf(`"attune install" (process %d`, child.Process.Pid))
	for range 2 {
		check(t, must(Lock(path, "next"))(t)())
	}
	if got, size := len(load(t, opened(t, path)).Measurements), batch*gridWidth; got%size != 0 || got < confirmed*size {
		t.Errorf("%d measurements after %d confirmed batches of %d", got, confirmed, size)
	}
}
