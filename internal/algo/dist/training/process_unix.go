//go:build unix

package training

import (
	"os"
	"os/exec"
	"syscall"
)

// detach keeps Ctrl-C from a job, whose end would look like a configuration's crash.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// terminate lets a launcher end its ranks. It and kill fail only if it is gone.
func terminate(p *os.Process) { _ = p.Signal(syscall.SIGTERM) }

func kill(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
