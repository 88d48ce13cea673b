package record

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"
)

const (
	// A file is compacted once it has grown to twice its size and by leastGrowth.
	// One that cannot be is not added to beyond mostBytes.
	leastGrowth = 128 << 10
	mostBytes   = 16 << 20
)

var (
	errBusy    = errors.New("another process is compacting it")
	errForeign = errors.New("it holds something other than a workload of this version")
	errFull    = errors.New("it has grown too large, and cannot be replaced by a compacted one")
)

// A file is a path that many processes add to. It is open only during a write.
type file struct {
	path      string
	compacted int64 // its size after this process last tried
	warn      func(error)
}

// Open returns a writer for [Start] that adds to the file at a path. The first
// write that fails is passed to warn, and later ones are tried all the same.
func Open(path string, warn func(error)) (io.Writer, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0) // a pipe or a terminal
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f := &file{path: path, warn: warn}
	if _, err := f.add(nil); err != nil && !errors.Is(err, errBusy) {
		return nil, err
	}
	return f, nil
}

func (f *file) Write(lines []byte) (int, error) {
	size, err := f.add(lines)
	for tries := 0; errors.Is(err, errBusy) && tries < 4; tries++ {
		time.Sleep(time.Millisecond / 2)
		size, err = f.add(lines)
	}
	if size > 2*f.compacted+leastGrowth {
		// Another writer is soon out of the way. After any other failure it is not tried again soon.
		if failure := f.compact(); failure != nil && !errors.Is(failure, errBusy) {
			f.compacted = size
		}
	}
	if err == nil {
		return len(lines), nil
	}
	if !errors.Is(err, errBusy) && f.warn != nil {
		f.warn(err)
		f.warn = nil
	}
	return 0, err
}

// open opens the file with a lock, which closing releases, and checks that it is ours.
func (f *file) open(exclusive bool) (*os.File, os.FileInfo, error) {
	opened, err := os.OpenFile(f.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.hold(opened, exclusive)
	if err != nil {
		opened.Close()
	}
	return opened, info, err
}

func (f *file) hold(opened *os.File, exclusive bool) (os.FileInfo, error) {
	if !tryLock(opened, exclusive) {
		return nil, errBusy
	}
	info, err := opened.Stat()
	if err != nil {
		return nil, err
	}
	if now, err := os.Stat(f.path); err != nil || !os.SameFile(info, now) {
		return nil, errBusy // it was replaced after it was opened
	}
	var start [len(Header) - 1]byte
	n, _ := opened.ReadAt(start[:], 0) // a short read is compared as it is
	if info.Size() > 0 && string(start[:n]) != Header[:len(start)] {
		return nil, errForeign
	}
	return info, nil
}

// add appends lines in one write, and returns the size of the file.
func (f *file) add(lines []byte) (int64, error) {
	opened, info, err := f.open(false)
	if err != nil {
		return 0, err
	}
	defer opened.Close()
	switch size := info.Size(); {
	case size > mostBytes && len(lines) > 0:
		return size, errFull
	case size == 0:
		lines = append([]byte(Header), lines...)
	}
	n, err := opened.Write(lines)
	if err != nil && info.Size() == 0 && n < len(Header) {
		_ = os.Truncate(f.path, 0) // half a header would make it foreign
	}
	return info.Size() + int64(n), err
}

// compact replaces the file, in one step, by one in which its lines are added up.
func (f *file) compact() error {
	opened, info, err := f.open(true)
	if err != nil {
		return err
	}
	defer opened.Close()
	text := make([]byte, info.Size())
	if _, err := opened.ReadAt(text, 0); err != nil {
		return err
	}
	text = compact(string(text))
	next := f.path + ".attune-new"
	if err := os.WriteFile(next, text, info.Mode()); err != nil {
		return errors.Join(err, os.Remove(next))
	}
	_ = os.Chmod(next, info.Mode()) // in spite of the umask
	if !canLock {
		opened.Close() // Windows replaces no file that a process has open
	}
	if err := os.Rename(next, f.path); err != nil {
		return errors.Join(err, os.Remove(next))
	}
	f.compacted = int64(len(text))
	return nil
}
