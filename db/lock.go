package db

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrLocked is wrapped by the error of [Lock] when another run has the lock.
var ErrLocked = errors.New("in use")

// Lock takes the run lock of the database at path, which need not exist yet,
// and returns the function that releases it. The system releases it too when
// the process dies. If the lock is taken, Lock fails at once and says by whom;
// command is how this process is described to others. Readers need no lock.
func Lock(path, command string) (unlock func() error, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, fmt.Errorf("cannot make a folder for the database: %w", err)
	}
	// NFS grants an exclusive lock only on a file that is open for writing.
	lock := flock.New(resolve(path)+".lock", flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	switch ok, err := lock.TryLock(); {
	case errors.Is(err, errors.ErrUnsupported):
		return nil, fmt.Errorf("cannot lock database %s: its file system has no locks (Lustre needs the mount option flock); keep the database elsewhere", path)
	case err != nil:
		return nil, fmt.Errorf("cannot lock database %s: %w", path, err)
	case !ok:
		return nil, fmt.Errorf("database %s is %w by %s: wait for it, or use another database", path, ErrLocked, holder(path))
	}
	machine, _ := os.Hostname() // only for the description
	description := fmt.Sprintf("%q (process %d on %s, since %s)", command, os.Getpid(), machine, time.Now().Format(time.DateTime))
	note := holderFile(path)
	if err := os.WriteFile(note, []byte(description), 0o666); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot lock database %s: %w", path, err), lock.Unlock())
	}
	return func() error {
		_ = os.Remove(note) // the next holder overwrites it anyway
		return lock.Unlock()
	}, nil
}

// holderFile is not the lock file itself: Windows lets nobody read that, and
// on NFS closing it would release the lock.
func holderFile(path string) string { return resolve(path) + ".holder" }

func holder(path string) string {
	for range 5 { // the holder may be just about to write it
		if b, err := os.ReadFile(holderFile(path)); err == nil && len(b) > 0 {
			return string(b)
		}
		time.Sleep(10 * time.Millisecond)
	}
	return "another process"
}
