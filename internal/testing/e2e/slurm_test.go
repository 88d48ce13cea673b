//go:build e2e && unix

package e2e_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/measure/slurm/slurmtest"
	"github.com/attune/attune/tune"
)

// A login is a folder from which attune submits job arrays.
type login struct {
	folder
	attune string
}

// A submission is a run of attune that was started there.
type submission struct {
	login
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
}

func (l login) submit(args ...string) *submission {
	l.Helper()
	s := &submission{login: l, cmd: l.command(slices.Concat([]string{l.attune}, args, []string{"--slurm", "--db", "a.db", "--json"})...)}
	s.cmd.Stdout, s.cmd.Stderr = &s.stdout, &s.stderr
	if err := s.cmd.Start(); err != nil {
		l.Fatal(err)
	}
	l.Cleanup(func() { _ = s.cmd.Process.Kill() }) // it has ended, unless the test failed
	return s
}

// end waits for an exit status, and returns the result if one was printed.
func (s *submission) end(status int) (r tune.SlurmResult) {
	s.Helper()
	if err := s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != status {
		s.Fatalf("%q: %v, want status %d\n%s%s", s.cmd.Args, err, status, &s.stdout, &s.stderr)
	}
	if err := json.Unmarshal(s.stdout.Bytes(), &r); err != nil && s.stdout.Len() > 0 {
		s.Fatal(err)
	}
	return r
}

// files lists those of the arrays that match a pattern.
func (l login) files(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(l.path), "a.slurm/*/"+pattern) // the pattern is well formed
	return names
}

// awaitWork waits until a task has saved a second's work.
func (l login) awaitWork(task string) {
	l.Helper()
	slurmtest.Await(l.T, "task "+task+" to save its work", func() bool {
		var state tune.SlurmTask
		files := l.files("task-" + task + ".json")
		return len(files) == 1 && json.Unmarshal([]byte(l.read(files[0])), &state) == nil && state.Seconds > 1
	})
}

func (l login) load(name, host string) *db.Dataset {
	l.Helper()
	d, err := db.OpenReadOnly(filepath.Join(l.path, "a.db"))
	if err != nil {
		l.Fatal(err)
	}
	defer d.Close()
	data, err := d.Load(name, host)
	if err != nil {
		l.Fatal(err)
	}
	return data
}

// inputsByRun returns the seed of the input of each measurement, by run.
func inputsByRun(data *db.Dataset) map[string][]uint64 {
	seeds := map[string][]uint64{}
	for _, m := range data.Measurements {
		seeds[data.Runs[m.Run].ID] = append(seeds[data.Runs[m.Run].ID], data.Inputs[m.Input].Seed)
	}
	return seeds
}

func TestSlurm(t *testing.T) {
	// Jobs with UNLIKE=yes find n2 to be another kind of host.
	prolog := filepath.Join(t.TempDir(), "prolog")
	if err := os.WriteFile(prolog, []byte("#!/bin/sh\n[ \"$SLURMD_NODENAME$UNLIKE\" != n2yes ] || echo export GODEBUG=cpu.avx2=off\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	slurmtest.Start(t, "TaskProlog="+prolog)
	attune := checkout(t).build("./cmd/attune")
	for _, c := range []struct {
		name string
		test func(login)
	}{
		{"a killed task is made up for", killedTask},
		{"unlike nodes get predictors of their own", unlikeNodes},
		{"a program's array outlives its submitter", programOnSlurm},
		{"tasks share a search and its runs", sharedSearch},
		{"a user's problem under go run", ownProblemOnSlurm},
		{"Ctrl-C cancels the tasks", interruptedArray},
		{"mistakes submit nothing", slurmMistakes},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := login{folder{T: t, path: filepath.Join(t.TempDir(), `it's "100%a" #1 $HOME`)}, attune}
			l.write("sleep.toml", sleepSpec)
			c.test(l)
			if queue := slurmtest.Run(t, "squeue", "--noheader"); queue != "" {
				t.Errorf("left in the queue:\n%s", queue)
			}
		})
	}
}

const sleepSpec = `name = "Sleep"
command = ["sleep", "{pause}"]
[attributes]
size = { min = 1, max = 1000 }
[parameters]
pause = { values = ["0.03", "0.001"] }
`

func killedTask(l login) {
	args := []string{"measure", "--problems", "cluster", "--tasks", "3", "--budget", "4s", "--partition", "p", "--sbatch", "--cpus-per-task 1"}
	first := l.submit(args...)
	l.awaitWork("1")
	job := strings.Fields(slurmtest.Run(l.T, "squeue", "--noheader", "--format=%F"))[0]
	slurmtest.Run(l.T, "scancel", "--signal=KILL", "--full", job+"_1")
	r := first.end(1)
	l.contains(first.stderr.String(), "1 of 3 tasks did not finish")
	if !r.Tasks[0].Finished || r.Tasks[1].Finished || !r.Tasks[2].Finished {
		l.Fatalf("tasks: %+v", r.Tasks)
	}
	before := inputsByRun(l.load("cluster", r.Host.Fingerprint))

	second := l.submit(args...)
	again := second.end(0)
	l.contains(second.stderr.String(), "with 1 of 3 tasks")
	if again.Tasks[0] != r.Tasks[0] || !again.Tasks[1].Finished || again.Tasks[2] != r.Tasks[2] || len(l.files("*")) > 0 {
		l.Errorf("tasks: %+v; files left: %q", again.Tasks, l.files("*"))
	}
	data := l.load("cluster", r.Host.Fingerprint)
	after, owner := inputsByRun(data), map[uint64]string{}
	for run, seeds := range after {
		if old, ok := before[run]; ok && !slices.Equal(old, seeds) {
			l.Errorf("run %s had %d measurements, and now has %d", run, len(old), len(seeds))
		}
		for _, seed := range seeds {
			if other, ok := owner[seed]; ok && other != run {
				l.Fatalf("the input with the seed %d was measured twice", seed)
			}
			owner[seed] = run
		}
	}
	if p := again.Problems[0]; len(data.Runs) != 4 || p.Inputs != len(data.Inputs) || p.Inputs <= r.Problems[0].Inputs || len(p.Failures) > 0 {
		l.Errorf("%d runs; %d inputs of %d stored, after %d; failures %v", len(data.Runs), p.Inputs, len(data.Inputs), r.Problems[0].Inputs, p.Failures)
	}
}

func unlikeNodes(l login) {
	if !cpu.X86.HasAVX2 {
		l.Skip("needs AVX2, to switch it off on one node")
	}
	l.Setenv("UNLIKE", "yes")
	l.write("sizes.txt", strings.Repeat("3\n14\n15\n9\n26\n", 2000))
	r := l.submit("install", "--problems", "binpack", "--data", "sizes.txt", "--tasks", "2", "--inputs", "25", "--budget", "20s", "--no-search", "--learners", "id3", "--algorithms", "nextfit,firstfit", "--no-shipped", "--out", "tuned").end(0)
	if len(r.OtherHosts) != 1 || r.Tasks[0].Host == r.Tasks[1].Host {
		l.Fatalf("tasks: %+v", r.Tasks)
	}
	for _, host := range []*tune.Result{&r.Result, r.OtherHosts[0]} {
		if p := host.Problems[0]; p.Inputs < 25 || p.Inputs > 30 || p.Validation == nil {
			l.Errorf("a kind of node has %d inputs, where its task measured 25; validation %v", p.Inputs, p.Validation)
		}
	}
	if files, _ := fs.Glob(os.DirFS(l.path), "tuned/predict_binpack*.go"); len(files) != 2 {
		l.Errorf("predictors: %q", files)
	}
}

func programOnSlurm(l login) {
	args := []string{"tune", "sleep.toml", "--tasks", "2", "--budget", "4s", "--constraint", "alpha|beta", "--out", "fast"}
	first := l.submit(args...)
	l.awaitWork("0")
	rival := l.submit(args...)
	rival.end(1)
	l.contains(rival.stderr.String(), "already waiting")
	if err := first.cmd.Process.Kill(); err != nil {
		l.Fatal(err)
	}
	first.end(-1)

	second := l.submit(args...)
	r := second.end(0)
	if strings.Contains(second.stderr.String(), "submitted job") || len(r.Tasks) != 2 || r.Problems[0].Validation == nil {
		l.Errorf("%s%s", &second.stdout, &second.stderr)
	}
	l.contains(l.read("fast/predict_sleep.go"), "0.001")
	l.contains(l.run(l.attune, "predict", "--db", "a.db", "--problem", "Sleep", "size=5"), "pause=0.001")
}

func sharedSearch(l login) {
	l.write("bowl.toml", `name = "Bowl"
command = ["sh", "-c", "echo $0 >> starts; sleep 1; echo cost=$(( ($0-11)*($0-11) + 1 ))", "{x}"]
fitness = "cost"
[parameters]
x = { min = 1, max = 16, default = 1 }
`)
	r := l.submit("tune", "bowl.toml", "--tasks", "2", "--runs", "17").end(0)
	starts := strings.Fields(l.read("starts"))
	if f := r.Problems[0].Findings; len(starts) != 17 || f.Runs != 17 || f.Best != "x=11" {
		l.Errorf("after the starts %v: %+v", starts, f)
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(starts))); len(distinct) < 13 {
		l.Errorf("the tasks repeat each other: %v", starts)
	}
	l.Log(starts)
}

func ownProblemOnSlurm(l login) {
	run := checkout(l.T).command("go", "run", "./examples/membership", "install", "--slurm", "--tasks", "2", "--budget", "3s",
		"--db", filepath.Join(l.path, "a.db"), "--out", filepath.Join(l.path, "lookup"))
	out, err := run.CombinedOutput()
	if err != nil || strings.Count(string(out), "  finished") != 2 {
		l.Fatalf("%v\n%s", err, out)
	}
	l.contains(l.read("lookup/predict_membership.go"), "func predict_Membership")
}

func interruptedArray(l login) {
	s := l.submit("tune", "sleep.toml", "--tasks", "5", "--budget", "10m", "--constraint", "beta", "--sbatch", `--comment="it's #1"`)
	l.awaitWork("0")
	l.contains(slurmtest.Run(l.T, "squeue", "--noheader", "--format=%N %k"), "n2 it's #1")
	if err := s.cmd.Process.Signal(os.Interrupt); err != nil {
		l.Fatal(err)
	}
	s.end(130)
	var r tune.Result
	if err := json.Unmarshal([]byte(l.run(l.attune, "learn", "--db", "a.db", "--problem", "Sleep", "--json")), &r); err != nil {
		l.Fatal(err)
	}
	if p := r.Problems[0]; p.Measurements == 0 || len(p.Failures)+len(p.FailedInputs) > 0 {
		l.Errorf("%d measurements were kept, with failures %v and %v", p.Measurements, p.Failures, p.FailedInputs)
	}
}

func slurmMistakes(l login) {
	script := l.run(l.attune, "install", "--slurm", "--dry-run", "--tasks", "8", "--db", "a.db")
	l.contains(script, "#SBATCH --array=0-7\n")
	l.contains(script, " install --slurm --tasks 8 --db a.db\n")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"measure", "--problems", "srot"}, 2, `no problem "srot"`},
		{[]string{"measure", "--tasks", "1001"}, 2, "from 1 to 1000"},
		{[]string{"measure", "--sbatch", "--array=1-3"}, 2, "--array cannot be given"},
		{[]string{"measure", "--data", "missing.csv"}, 1, "missing.csv"},
		{[]string{"measure", "--partition", "nowhere"}, 1, "nvalid partition"},
	} {
		s := l.submit(c.args...)
		s.end(c.status)
		l.contains(s.stderr.String(), c.want)
	}
	if left := l.files("*"); len(left) > 0 {
		l.Errorf("left behind: %q", left)
	}
}
