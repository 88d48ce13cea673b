//go:build unix

package program

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestGlob(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a[1]")
	for _, name := range strings.Fields("x.txt [y].txt .hidden.txt data/a.txt data/b.csv data/deep/c.txt data/.git/d.txt ../up.txt") {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"data/cycle": "..", "data/link.txt": "a.txt", "linked": "data/deep"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	for pattern, want := range map[string]string{
		"*.txt": "[y].txt x.txt", "[y].txt": "[y].txt", ".*.txt": ".hidden.txt", "./data/?.csv": "data/b.csv", "../*.txt": "../up.txt",
		"data/": "data/a.txt data/b.csv data/deep/c.txt data/link.txt", "data/**/[a-d].txt": "data/a.txt data/deep/c.txt",
		"*/c.txt": "linked/c.txt", "linked": "linked/c.txt", "none/*": "", filepath.Dir(dir) + "/u*": filepath.Dir(dir) + "/up.txt",
	} {
		got, err := glob(dir, pattern, 9)
		slices.Sort(got)
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %q, %v; want %s", pattern, got, err, want)
		}
	}
	if _, err := glob(dir, "data", 3); err == nil {
		t.Error("too many files are accepted")
	}
}
