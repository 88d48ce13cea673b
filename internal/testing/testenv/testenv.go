// Package testenv finds what tests need from outside their own package.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// Root returns the folder that holds the module's go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			t.Skip("not run inside the module")
		}
		dir = parent
	}
}

// Shared returns the path of name in the folder "shared" beside the checkout,
// which holds the public data. It skips the test where that is missing.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs the public data in ../shared/%s", name)
	}
	return path
}

// Program returns the path of a program, and skips the test without it.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("needs %s on the PATH", name)
	}
	return path
}

// PoolsLeak reports whether sync.Pool drops items on purpose, as it does under the race
// detector. Memory that is lent again and again is then allocated again too.
func PoolsLeak() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
