//go:build unix

package outfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestModes(t *testing.T) {
	for mask, want := range map[int]fs.FileMode{0o077: 0o600, 0o022: 0o644, 0o002: 0o664} {
		fresh, old := filepath.Join(t.TempDir(), "fresh"), filepath.Join(t.TempDir(), "old")
		must(t, errors.Join(os.WriteFile(old, nil, 0o600), os.Chmod(old, 0o640)))
		before := syscall.Umask(mask)
		err := errors.Join(Write(fresh, []byte("x")), Write(old, []byte("x")))
		syscall.Umask(before)
		must(t, err)
		for path, want := range map[string]fs.FileMode{fresh: want, old: 0o640} {
			if info, _ := os.Stat(path); info.Mode() != want {
				t.Errorf("under umask %o, %s has the mode %v, want %v", mask, filepath.Base(path), info.Mode(), want)
			}
		}
	}
}

func TestLinksStay(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	must(t, os.Symlink("target", link))
	for _, text := range []string{"through a link that leads nowhere", "through one that leads to a file"} {
		must(t, Write(link, []byte(text)))
		holds(t, filepath.Join(dir, "target"), text)
		if target, err := os.Readlink(link); target != "target" {
			t.Fatalf("%s: the link is gone: %v", text, err)
		}
	}
}

func TestReplaceOnlyOurs(t *testing.T) {
	ours := func(old []byte) bool { return bytes.HasPrefix(old, []byte("ours")) }
	for old, replaced := range map[string]bool{"ours, older": true, "": true, "package main": false} {
		path := filepath.Join(t.TempDir(), "file")
		must(t, os.WriteFile(path, []byte(old), 0o666))
		err := Replace(path, []byte("ours"), "a report", ours)
		if replaced {
			must(t, err)
			holds(t, path, "ours")
			continue
		}
		if !errors.Is(err, ErrNotOurs) {
			t.Errorf("over %q: got %v", old, err)
		}
		holds(t, path, old)
	}
	if err := Replace(t.TempDir(), nil, "a report", ours); !errors.Is(err, ErrNotOurs) {
		t.Errorf("over a folder: got %v", err)
	}
}
