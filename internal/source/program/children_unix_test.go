//go:build unix

package program_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/attune/attune/problem"
)

func (f folder) eventually(what string, holds func() bool) {
	f.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			f.Fatal("this never happened:", what)
		}
	}
}

// grandchild waits for the process that the helper spawns, and returns a
// function that reports whether it has ended.
func (f folder) grandchild() (ended func() bool) {
	var pid int
	f.eventually("the program starts a child", func() bool {
		text, _ := os.ReadFile(f.path("pid"))
		pid, _ = strconv.Atoi(string(text))
		return pid > 0
	})
	return func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // in a container, nobody may reap it
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	}
}

func TestChildrenEndWithTheirCommand(t *testing.T) {
	t.Parallel()
	for nap, want := range map[string]problem.Status{"0s": problem.OK, "1m": problem.Hung} {
		f := newFolder(t)
		p := f.problem("command = ['helper', 'spawn', 'pid', 'sleep', '{nap}']\ntimeout = 1\nparameters.nap = ['0s', '1m']")
		if got := execute(p, fmt.Sprintf("nap=%q", nap), 0); got.Status != want {
			t.Errorf("sleeping %s: got %+v, want %v", nap, got, want)
		}
		f.eventually("the child ends", f.grandchild())
	}
}

func TestNothingOutlivesAttune(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: -1} {
		f, tmp := newFolder(t), t.TempDir()
		f.write("spec.toml", "name = 'Slow'\ncommand = ['helper', 'spawn', 'pid', 'sleep', '{nap}']\nparameters.nap = ['1m']")
		cmd := f.command("tune", "spec.toml", "--budget", "1h")
		cmd.Env = append(cmd.Env, "TMPDIR="+tmp)
		must(0, cmd.Start())
		ended := f.grandchild()
		if ended() {
			t.Error("the child ended too soon")
		}
		must(0, cmd.Process.Signal(signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != status {
			t.Errorf("after %v: %v, want status %d", signal, err, status)
		}
		f.eventually("the child ends after "+signal.String(), ended)
		f.eventually("the temporary folder goes", func() bool { return len(must(os.ReadDir(tmp))) == 0 })
	}
}
