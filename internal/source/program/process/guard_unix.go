//go:build unix

package process

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

// guardName is the name under which a copy of this program is the guard. Its
// one argument is the runner's folder.
const guardName = "attune-guard"

// groupFile holds the id of the process group that is running, or 0. A file,
// unlike a message, does not wake the guard while a command is timed.
const groupFile = "group"

// The guard takes over before main, so that no program has to provide for it.
func init() {
	if len(os.Args) != 2 || os.Args[0] != guardName {
		return
	}
	// A signal for the whole session must leave the guard time to do its work.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	_, _ = io.Copy(io.Discard, os.Stdin) // returns once the parent is gone
	if id, err := os.ReadFile(filepath.Join(os.Args[1], groupFile)); err == nil && len(id) == 4 {
		group{id: int(binary.LittleEndian.Uint32(id))}.kill()
		// A process that is being killed can still add a file.
		if os.RemoveAll(os.Args[1]) != nil {
			time.Sleep(time.Second)
			_ = os.RemoveAll(os.Args[1])
		}
	}
	os.Exit(0)
}

// A guard is a process that outlives this one, to end the running command and
// remove the runner's folder if this one is killed.
type guard struct {
	cmd     *exec.Cmd
	alive   io.Closer
	current *os.File
}

func startGuard(dir string) (*guard, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	g := &guard{cmd: &exec.Cmd{Path: self, Args: []string{guardName, dir}, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}}
	g.current, err = os.Create(filepath.Join(dir, groupFile))
	if err != nil {
		return nil, err
	}
	err = g.note(0)
	if err == nil {
		g.alive, err = g.cmd.StdinPipe()
	}
	if err == nil {
		err = g.cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, g.current.Close())
	}
	return g, nil
}

func (g *guard) stop() {
	_, _ = g.cmd.Process.Kill(), g.cmd.Wait() // its status says nothing
	g.alive.Close()
	g.current.Close()
}

func (g *guard) note(id int) error {
	_, err := g.current.WriteAt(binary.LittleEndian.AppendUint32(nil, uint32(id)), 0)
	return err
}

// A group is a command's process and all that it starts.
type group struct {
	id    int
	guard *guard
}

func (g *guard) adopt(p *os.Process) (group, error) { return group{p.Pid, g}, g.note(p.Pid) }

func (g group) kill() {
	if g.id > 1 {
		_ = syscall.Kill(-g.id, syscall.SIGKILL) // it may be empty by now
	}
}

func (g group) release() { _ = g.guard.note(0) } // the same bytes were just written

func (group) cpu(state *os.ProcessState) time.Duration { return state.UserTime() + state.SystemTime() }

// maxRSS returns the peak memory that the system reports, in its own unit.
func maxRSS(state *os.ProcessState) int64 {
	if state == nil {
		return 0
	}
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // it has 32 bits on some systems
}
