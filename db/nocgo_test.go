//go:build !cgo

package db

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestWithoutCgo(t *testing.T) {
	for _, open := range []func(string) (*DB, error){Open, OpenReadOnly} {
		if _, err := open(filepath.Join(t.TempDir(), "a.db")); err == nil || !strings.Contains(err.Error(), "install a C compiler") {
			t.Errorf("got %v", err)
		}
	}
}
