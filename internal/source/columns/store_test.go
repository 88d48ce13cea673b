package columns

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/problem"
)

func TestStoreRoundTrip(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	sameBits := cmp.Comparer(func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) })
	for _, c := range []problem.Column{
		{Name: "a\nb", Ints: []int64{math.MinInt64, 0, 10}},
		{Floats: []float64{math.Float64frombits(0xfff8000000000123), math.Copysign(0, -1), math.Inf(1)}},
		{Name: "s", Strings: []string{"", "a\x00\n", strings.Repeat("é", 200), ""}},
	} {
		id, err := Save(dir, &c)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Load(dir, id); err != nil || !cmp.Equal(&c, got, sameBits) {
			t.Errorf("saved %v, loaded %v, %v", c, got, err)
		}
		c.Name = "another name"
		if again, err := Save(dir, &c); again != id || err != nil {
			t.Errorf("id %s, then %s, %v", id, again, err)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != 3 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestStoreRefuses(t *testing.T) {
	dir := t.TempDir()
	id, err := Save(dir, &problem.Column{Name: "n", Strings: []string{"one", "two"}})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, id+extension)
	good, _ := os.ReadFile(path)
	if want := "attune column 1\n\"n\"\ns\x03one\x03two"; string(good) != want {
		t.Errorf("the format has changed: %q", good)
	}
	for content, want := range map[string]string{
		"": "damaged", string(good[:len(good)-4]): "damaged",
		string(bytes.Replace(good, []byte("two"), []byte("too"), 1)): "damaged",
		string(bytes.Replace(good, []byte(" 1"), []byte(" 2"), 1)):   `has format "2"`,
	} {
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(dir, id); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
	if _, err := Load(t.TempDir(), id); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing column: %v", err)
	}
	if _, err := Load(dir, "../"+id); err == nil || !strings.Contains(err.Error(), "not the id") {
		t.Errorf("a path for an id: %v", err)
	}
	for _, c := range []problem.Column{{}, {Ints: []int64{1}, Floats: []float64{1}}} {
		if _, err := Save(dir, &c); err == nil {
			t.Errorf("%v is saved", c)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("s\x03one\x00"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if c, ok := decode(content); ok {
			if _, err := encode(c); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestRowsAreStoredWithTheirWidth(t *testing.T) {
	rows, ok := Rows("dir/points.csv", []problem.Column{
		{Ints: []int64{1, 2, 3}}, {Strings: []string{"a", "b", "c"}}, {Floats: []float64{0.5, math.NaN(), 2.5}}, {Ints: []int64{7, 8}},
	})
	dir := t.TempDir()
	id, err := Save(dir, &rows)
	if err != nil || !ok {
		t.Fatal(ok, err)
	}
	want := &problem.Column{Name: "points.csv", Width: 2, Floats: []float64{1, 0.5, 3, 2.5}}
	if got, err := Load(dir, id); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, ok := Rows("words.txt", []problem.Column{{Strings: []string{"a"}}}); ok {
		t.Error("text has made rows")
	}
}
