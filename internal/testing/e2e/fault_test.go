//go:build e2e && linux

package e2e_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/attune/attune/internal/testing/testenv"
)

// faulty is the command for synthetic problems.
const faulty = "./internal/testing/e2e/testdata/faulty"

// The files of a site.
const (
	siteDatabase  = ".attune/attune.db"
	siteModels    = ".attune/attune.model.json"
	siteReport    = ".attune/attune.report.html"
	sitePredictor = "predict_crossover.go"
)

// A site is a small module in which a binary is run.
type site struct {
	folder
	binary string
	// wrapper is a command that runs the rest of its arguments under some fault.
	wrapper []string
}

// A lab holds what the fault tests share: the real command, and a site at which
// the command for synthetic problems has been installed.
type lab struct {
	attune    string
	installed site
}

// TestFaults tries the faults of docs/tuning/faults.md on built commands. The small disk
// is a tmpfs and the small memory a substitute for /proc/meminfo, both mounted in a user
// namespace. Root runs the read-only tests without its right to ignore permissions.
func TestFaults(t *testing.T) {
	l := lab{attune: checkout(t).build("./cmd/attune"), installed: newSite(t, checkout(t).build(faulty))}
	l.installed.succeeds("install", "--budget", "10s", "--inputs", "300")

	for name, test := range map[string]func(*testing.T){
		"SIGKILL": l.killed, "FullDisk": l.fullDisk, "ReadOnly": l.readOnly, "NoCompiler": l.noCompiler,
		"UnusableDatabase": l.unusableDatabase, "TwoInstalls": l.twoInstalls, "UnrulyVariants": l.unrulyVariants, "Limits": l.limits,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func newSite(t *testing.T, binary string) site {
	s := site{folder: newFolder(t), binary: binary}
	s.write("go.mod", "module example.com/site\n\ngo 1.26\n")
	s.write("site.go", "package site\n")
	return s
}

// copy returns a site of the test's own, with what the install left.
func (l lab) copy(t *testing.T) site {
	s := site{folder: newFolder(t), binary: l.installed.binary}
	if err := os.CopyFS(s.path, os.DirFS(l.installed.path)); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s site) file(name string) string { return filepath.Join(s.path, name) }

func (s site) under(wrapper ...string) site {
	s.wrapper = slices.Concat(s.wrapper, wrapper)
	return s
}

// confined runs a shell script before the binary, with mounts of their own.
func (s site) confined(script string) site {
	s.Helper()
	if out, err := exec.Command(testenv.Program(s, "unshare"), "-Urm", "mount", "-t", "tmpfs", "none", s.path).CombinedOutput(); err != nil {
		s.Skipf("needs user namespaces, to mount a file system: %s", out)
	}
	return s.under("unshare", "-Urm", "sh", "-ec", script, "sh")
}

// withMemory makes the machine seem to have so many MiB.
func (s site) withMemory(mebibytes int) site {
	s.write("meminfo", fmt.Sprintf("MemTotal: %[1]d kB\nMemFree: %[1]d kB\nMemAvailable: %[1]d kB\n", mebibytes<<10))
	return s.confined(`mount --bind meminfo /proc/meminfo; exec "$@"`)
}

// A launch is a run of the binary, in a session of its own.
type launch struct {
	site
	cmd    *exec.Cmd
	stdout bytes.Buffer
	mutex  sync.Mutex
	stderr []string
	ended  chan struct{}
}

func (s site) start(args ...string) *launch {
	s.Helper()
	line := slices.Concat(s.wrapper, []string{s.binary}, args)
	l := &launch{site: s, cmd: exec.Command(line[0], line[1:]...), ended: make(chan struct{})}
	l.cmd.Dir, l.cmd.Stdout, l.cmd.SysProcAttr = s.path, &l.stdout, &syscall.SysProcAttr{Setsid: true}
	stderr, err := l.cmd.StderrPipe()
	if err == nil {
		err = l.cmd.Start()
	}
	if err != nil {
		s.Fatal(err)
	}
	go func() {
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			l.mutex.Lock()
			l.stderr = append(l.stderr, lines.Text())
			l.mutex.Unlock()
		}
		_ = l.cmd.Wait() // ProcessState tells how
		close(l.ended)
	}()
	s.Cleanup(func() {
		for pid := range l.processes() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		<-l.ended
	})
	return l
}

func (l *launch) errors() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return strings.Join(l.stderr, "\n")
}

func (l *launch) running() bool {
	select {
	case <-l.ended:
		return false
	default:
		return true
	}
}

// processes returns the most bytes that each living process of the session has had resident.
func (l *launch) processes() map[int]int {
	found := map[int]int{}
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + e.Name() + "/stat") // it may have ended
		const state, session = 0, 3
		if f := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(f) > session && f[session] == strconv.Itoa(l.cmd.Process.Pid) && f[state] != "Z" {
			details, _ := os.ReadFile("/proc/" + e.Name() + "/status")
			_, rest, _ := strings.Cut(string(details), "VmHWM:")
			var kibibytes int
			_, _ = fmt.Sscan(rest, &kibibytes) // a process that is ending has none
			found[pid] = kibibytes << 10
		}
	}
	return found
}

// peak waits for the end, and returns a bound on the bytes that the processes held
// together: the greatest sum of the high-water marks of those alive at one time.
// The kernel keeps the marks, so a rise between two looks counts too.
func (l *launch) peak() (most int) {
	for ; l.running(); time.Sleep(20 * time.Millisecond) {
		total := 0
		for _, mark := range l.processes() {
			total += mark
		}
		most = max(most, total)
	}
	return most
}

// await polls until something holds.
func (l *launch) await(what string, every time.Duration, holds func() bool) {
	l.Helper()
	for end := time.Now().Add(30 * time.Second); !holds(); time.Sleep(every) {
		if time.Now().After(end) {
			l.Fatalf("%q: waited in vain for %s\n%s", l.cmd.Args, what, l.errors())
		}
	}
}

// ends waits for an exit status, and returns the output.
func (l *launch) ends(status int) string {
	l.Helper()
	<-l.ended
	if l.cmd.ProcessState.ExitCode() != status {
		l.Fatalf("%q: %v, want status %d\n%s%s", l.cmd.Args, l.cmd.ProcessState, status, &l.stdout, l.errors())
	}
	return l.stdout.String()
}

func (s site) succeeds(args ...string) string {
	s.Helper()
	return s.start(args...).ends(0)
}

// refuses wants a failure with no result, and one line after the progress, which has the text.
func (s site) refuses(text string, args ...string) {
	s.Helper()
	l := s.start(args...)
	l.ends(1)
	if _, message, _ := strings.Cut(l.errors(), "attune: "); !strings.Contains(message, text) || strings.Contains(message, "\n") || l.stdout.Len() > 0 {
		s.Errorf("%q: want one message with %q, got:\n%s", args, text, l.errors())
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

// keeps returns a function that fails the test if one of the files has changed.
func (s site) keeps(names ...string) func() {
	var before []string
	for _, name := range names {
		before = append(before, s.read(name))
	}
	return func() {
		s.Helper()
		for i, name := range names {
			if s.read(name) != before[i] {
				s.Errorf("%s has changed", name)
			}
		}
	}
}
