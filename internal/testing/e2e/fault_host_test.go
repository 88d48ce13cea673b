//go:build e2e && linux

package e2e_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/model"
	"github.com/attune/attune/tune"
)

func (s site) shows(page, text string) {
	s.Helper()
	if !strings.Contains(s.read(page), text) {
		s.Errorf("no %q in %s", text, page)
	}
}

func (l lab) twoInstalls(t *testing.T) {
	s := l.copy(t)
	first := s.start("install", "--problems", "quick", "--budget", "1h")
	first.await("measurements", 200*time.Millisecond, func() bool { return s.stored("quick").Measurements > 0 })

	s.refuses(fmt.Sprintf(`"attune install" (process %d`, first.cmd.Process.Pid), "install")
	s.contains(s.succeeds("status"), "quick")
	s.succeeds("report", "--out", "meanwhile.html")
	s.shows("meanwhile.html", "<h2>quick ")

	seen := s.stored("quick").Measurements
	first.await("more measurements", 200*time.Millisecond, func() bool { return s.stored("quick").Measurements > seen })
	if err := first.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	first.ends(130)
	s.checkIntegrity()
}

func (l lab) unrulyVariants(t *testing.T) {
	s := l.copy(t).withMemory(512)
	result := decode[tune.Result](t, s.succeeds("install", "--problems", "unruly", "--budget", "25s", "--inputs", "5", "--json"))
	shown := map[string]string{}
	for _, f := range result.Problems[0].Failures {
		shown[f.Configuration] = f.Status + ": " + f.Message
	}
	for algorithm, why := range map[string]string{"wrong": "off by one", "panics": "out of luck", "exits": "exit status 3", "hangs": "no answer", "eats": "memory"} {
		if got := shown["algorithm="+algorithm]; !strings.Contains(got, why) {
			t.Errorf("%s is shown as %q, want %q", algorithm, got, why)
		}
		status, message, _ := strings.Cut(shown["algorithm="+algorithm], ": ")
		s.shows(siteReport, "algorithm="+algorithm+"<td>"+status)
		if strings.Contains(s.read(siteReport), message) {
			t.Errorf("the report holds the message %q", message)
		}
	}
	later := decode[tune.Result](t, s.succeeds("learn", "--problems", "unruly", "--json"))
	if stored := later.Problems[0].Failures; len(stored) != len(shown) {
		t.Errorf("the install showed %v, and stored %v", shown, stored)
	}
	models, err := model.Load(strings.NewReader(s.read(siteModels)))
	if err != nil {
		t.Fatal(err)
	}
	ranked := models[slices.IndexFunc(models, func(m *model.Model) bool { return m.Problem == "unruly" })].Configurations
	if len(ranked) != 1 || ranked[0].Text != "algorithm=sound" {
		t.Errorf("the predictor ranks %v", ranked)
	}
}

// TestOtherLoad keeps every processor busy: for all of an install, and for a part of one.
func TestOtherLoad(t *testing.T) {
	s := newSite(t, checkout(t).build(faulty))
	timed := []string{"install", "--problems", "unruly", "--algorithms", "sound", "--json", "--budget"}
	s.succeeds(append(timed, "2s")...)
	s.binary = checkout(t).build(faulty, "-ldflags=-s") // it watches the load
	busy, cancel := context.WithCancel(t.Context())
	defer cancel()
	for range 2 * runtime.NumCPU() {
		go func() {
			for busy.Err() == nil {
			}
		}()
	}
	stored := func() int {
		return decode[tune.Result](t, s.succeeds("learn", "--problems", "unruly", "--json")).Problems[0].Measurements
	}
	measurements, models := stored(), s.read(siteModels)
	install := s.start(append(timed, "3s")...)
	install.ends(1)
	s.contains(install.errors(), "keep the processors busy")
	if stored() != measurements || s.read(siteModels) != models {
		t.Error("times that were taken under load were kept")
	}
	s.succeeds("install", "--problems", "crossover", "--budget", "3s") // its fitness is computed

	install = s.start(append(timed, "8s")...)
	time.AfterFunc(2*time.Second, cancel)
	if result := decode[tune.Result](t, install.ends(0)); result.Disturbed < 0.1 || stored() == measurements {
		t.Errorf("%.0f%% of the measuring counts as disturbed, or nothing was measured after it", 100*result.Disturbed)
	}
}

// installOnSmallMachine installs built-in problems on one core, in 512 MiB and
// without AVX2. The install must keep to half the memory, which nothing enforces,
// so the test reads the peaks of its processes.
func installOnSmallMachine(t *testing.T, flags ...string) site {
	const memory = 512
	const half = memory << 20 / 2
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		t.Fatal(err)
	}
	core := 0
	for !allowed.IsSet(core) {
		core++
	}
	s := newSite(t, checkout(t).build("./cmd/attune")).withMemory(memory).under(testenv.Program(t, "taskset"), "-c", fmt.Sprint(core), "env", "GODEBUG=cpu.avx2=off")
	run := s.start(append([]string{"install", "--json"}, flags...)...)
	peak := run.peak()
	result := decode[tune.Result](t, run.ends(0))
	t.Logf("%.1f s, at most %d MiB", result.Seconds, peak>>20)
	h := result.Host
	if h.UsableCores != 1 || h.AvailableMemory > memory<<20 || slices.Contains(h.Vector, "avx2") && !slices.Contains(h.VectorOff, "avx2") {
		t.Errorf("the install took the host for:\n%v", h)
	}
	if peak == 0 || peak > half {
		t.Errorf("the install and its workers held %d MiB", peak>>20)
	}
	learnedAll(t, result)
	return s
}

func TestSmallMachine(t *testing.T) { installOnSmallMachine(t, "--budget", "12s") }

// A short budget ends before the inputs that take the memory. With one
// algorithm and no time limit, every size is reached.
func TestLargeInputsOnASmallMachine(t *testing.T) {
	t.Parallel()
	s := installOnSmallMachine(t, "--budget", "1h", "--inputs", "14", "--problems", "sort", "--algorithms", "sample", "--no-search", "--no-active")
	largest := int64(0)
	for _, in := range s.dataset("sort").Inputs {
		largest = max(largest, in.Size)
	}
	if largest < 1e6 {
		t.Errorf("the largest input has %d keys, which shows nothing of the memory", largest)
	}
}

func learnedAll(t *testing.T, result tune.Result) {
	t.Helper()
	if len(result.Problems) == 0 {
		t.Error("no problem was tuned")
	}
	for _, p := range result.Problems {
		if p.Chosen == "" || p.Inputs == 0 || len(p.Failures) > 0 {
			t.Errorf("%s: learner %q, %d inputs, failures %v", p.Name, p.Chosen, p.Inputs, p.Failures)
		}
	}
}

// TestInstallOnArm64 runs a short install under qemu. The installer starts copies
// of itself, so the kernel is told, in a namespace of the test's own, how to run them.
func TestInstallOnArm64(t *testing.T) {
	if os.Getenv("ATTUNE_ARM64") == "" {
		t.Skip("it compiles SQLite for arm64, and so runs only under ATTUNE_ARM64=1")
	}
	const arm64 = `\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00:` +
		`\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff`
	s := newSite(t, checkout(t).with("GOARCH=arm64", "CGO_ENABLED=1", "CC=aarch64-linux-gnu-gcc", "CGO_CFLAGS=-O0").build("./cmd/attune"))
	s = s.confined(`mkdir formats && mount -t binfmt_misc none formats
		printf %s ':arm64:M::` + arm64 + `:'"$(command -v qemu-aarch64):" >formats/register
		QEMU_LD_PREFIX=/usr/aarch64-linux-gnu exec "$@"`)
	result := decode[tune.Result](t, s.succeeds("install", "--budget", "30s", "--problems", "sort,matmul", "--no-shipped", "--no-generate", "--json"))
	if result.Host.Arch != "arm64" {
		t.Errorf("the install ran on %s", result.Host.Arch)
	}
	learnedAll(t, result)
}
