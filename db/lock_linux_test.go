package db

import (
	"os"
	"path/filepath"
	"testing"
)

// NFS refuses an exclusive lock on a file that is only open for reading.
func TestLockIsOpenForWriting(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	unlock, err := Lock(path, "test")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unlock() }()
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		// The link has the permissions that the file was opened with.
		if info, err := os.Lstat(descriptor); err == nil && target == resolve(path)+".lock" && info.Mode()&0o200 != 0 {
			return
		}
	}
	t.Error("the lock file is not open for writing")
}
