//go:build !unix

package training

import (
	"os"
	"os/exec"
)

func detach(*exec.Cmd) {}

func terminate(p *os.Process) { kill(p) }

// kill fails only if the process is gone.
func kill(p *os.Process) { _ = p.Kill() }
