package worker

import (
	"time"

	"golang.org/x/sys/windows"
)

const countsChildren = false

func processTime() time.Duration {
	var created, ended, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &ended, &kernel, &user) // our own handle is valid
	ticks := func(t windows.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return time.Duration(ticks(kernel)+ticks(user)) * 100
}

func childrenTime() time.Duration { return 0 }
