//go:build unix && !aix && !solaris

package record

import (
	"errors"
	"os"
	"syscall"
)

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
