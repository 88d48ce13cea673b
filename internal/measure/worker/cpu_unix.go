//go:build unix

package worker

import (
	"syscall"
	"time"
)

// countsChildren says that childrenTime is known, and takes over from livingChildren.
const countsChildren = true

// processTime returns how long the processors have worked for this process.
func processTime() time.Duration { return usage(syscall.RUSAGE_SELF) }

// childrenTime returns the same for its children that have ended.
func childrenTime() time.Duration { return usage(syscall.RUSAGE_CHILDREN) }

func usage(who int) time.Duration {
	var u syscall.Rusage
	_ = syscall.Getrusage(who, &u) // it fails only on wrong arguments
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}
