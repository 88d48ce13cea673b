//go:build unix && !aix && !solaris

package record

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// This file calls package syscall where package os would make an os.FileInfo. That
// links the parsing and formatting of times, 0.2 MB, into every program with palgo.

const canLock = true

// tryLock reports false if another process holds a lock that is in the way. A
// file system without locks has none in the way.
func tryLock(f *os.File, exclusive bool) bool {
	how := syscall.LOCK_SH
	if exclusive {
		how = syscall.LOCK_EX
	}
	return !errors.Is(syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// isAt reports whether the path still leads to f.
func isAt(f *os.File, path string) bool {
	var opened, named syscall.Stat_t
	return syscall.Fstat(int(f.Fd()), &opened) == nil && syscall.Stat(path, &named) == nil &&
		opened.Dev == named.Dev && opened.Ino == named.Ino
}

// modeOf returns a file's permissions, and some type bit unless it is regular.
func modeOf(path string) (os.FileMode, error) {
	var status syscall.Stat_t
	err := syscall.Stat(path, &status)
	mode := os.FileMode(status.Mode).Perm()
	if status.Mode&syscall.S_IFMT != syscall.S_IFREG {
		mode |= os.ModeIrregular
	}
	return mode, err
}

func rename(from, to string) error { return syscall.Rename(from, to) }

// resolve returns an absolute path to the same file that does not end in a link.
func resolve(path string) (string, error) {
	if !filepath.IsAbs(path) {
		folder, err := syscall.Getwd()
		if err != nil {
			return "", os.NewSyscallError("getwd", err)
		}
		path = folder + "/" + path
	}
	const mostLinks = 40 // a circle of them fails when it is opened
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = folder + target
		}
		path = target
	}
	return path, nil
}
