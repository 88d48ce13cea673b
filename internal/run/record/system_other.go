//go:build !unix || aix || solaris

package record

import (
	"os"
	"path/filepath"
)

const canLock = false

func tryLock(*os.File, bool) bool { return true }

// isAt does not look, since without a lock its answer would not last.
func isAt(*os.File, string) bool { return true }

func modeOf(path string) (os.FileMode, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return info.Mode(), nil
}

func rename(from, to string) error { return os.Rename(from, to) }

func resolve(path string) (string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return filepath.Abs(path)
}
