//go:build unix && !linux

package process

import (
	"os"
	"runtime"
	"syscall"
)

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// watchMemory returns a function that gives the peak once the command is over.
func (group) watchMemory() func(*os.ProcessState) int64 {
	return func(state *os.ProcessState) int64 {
		if runtime.GOOS == "darwin" {
			return maxRSS(state)
		}
		return maxRSS(state) << 10
	}
}
