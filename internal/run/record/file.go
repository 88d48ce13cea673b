package record

import (
	"errors"
	"io"
	"os"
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
	if mode, err := modeOf(path); err == nil && !mode.IsRegular() {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0) // a pipe or a terminal
	}
	path, err := resolve(path)
	if err != nil {
		return nil, err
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
func (f *file) open(exclusive bool) (opened *os.File, size int64, err error) {
	opened, err = os.OpenFile(f.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return nil, 0, err
	}
	size, err = f.hold(opened, exclusive)
	if err != nil {
		opened.Close()
	}
	return opened, size, err
}

func (f *file) hold(opened *os.File, exclusive bool) (size int64, err error) {
	// The file may have been replaced after it was opened.
	if !tryLock(opened, exclusive) || !isAt(opened, f.path) {
		return 0, errBusy
	}
	size, err = opened.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	var start [len(Header) - 1]byte
	n, _ := opened.ReadAt(start[:], 0) // a short read is compared as it is
	if size > 0 && string(start[:n]) != Header[:len(start)] {
		return 0, errForeign
	}
	return size, nil
}

// add appends lines in one write, and returns the size of the file.
func (f *file) add(lines []byte) (int64, error) {
	opened, size, err := f.open(false)
	if err != nil {
		return 0, err
	}
	defer opened.Close()
	switch {
	case size > mostBytes && len(lines) > 0:
		return size, errFull
	case size == 0:
		lines = append([]byte(Header), lines...)
	}
	n, err := opened.Write(lines)
	if err != nil && size == 0 && n < len(Header) {
		_ = os.Truncate(f.path, 0) // half a header would make it foreign
	}
	return size + int64(n), err
}

// compact replaces the file, in one step, by one in which its lines are added up.
func (f *file) compact() error {
	opened, size, err := f.open(true)
	if err != nil {
		return err
	}
	defer opened.Close()
	text := make([]byte, size)
	if _, err := opened.ReadAt(text, 0); err != nil {
		return err
	}
	text = compact(string(text))
	mode, err := modeOf(f.path)
	if err != nil {
		return err
	}
	next := f.path + ".attune-new"
	if err := os.WriteFile(next, text, mode); err != nil {
		return errors.Join(err, os.Remove(next))
	}
	_ = os.Chmod(next, mode) // in spite of the umask
	if !canLock {
		opened.Close() // Windows replaces no file that a process has open
	}
	if err := rename(next, f.path); err != nil {
		return errors.Join(err, os.Remove(next))
	}
	f.compacted = int64(len(text))
	return nil
}
