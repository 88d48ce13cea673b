//go:build mpi && linux

package training

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/internal/measure/slurm/slurmtest"
	"github.com/attune/attune/internal/run/mpi/mpitest"
	"github.com/attune/attune/problem"
)

// trainWith runs every baseline of both problems on 2 and 4 ranks, and then calls
// idle while the jobs still live.
func trainWith(t *testing.T, launcher string, idle func(*pool)) {
	t.Helper()
	jobs, env := new(pool), env
	env.Launcher, env.Ranks = strings.Fields(launcher), []int{2, 4}
	stop, err := jobs.start(t.Context(), env)
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	for _, p := range []*problem.Problem{sortProblem(jobs), productProblem(jobs)} {
		for _, ranks := range env.Ranks {
			d := problem.Draw{Env: env, Rand: rand.New(rand.NewPCG(1, 1)), Size: 1 << 15}
			d.Ranks = []int{ranks}
			b := load(t, p, problem.Input{Recipe: p.Draw(d), Size: d.Size})
			transport, _ := b.Attribute(problem.Reading{Attribute: 0}, 1)
			if got, _ := b.Attribute(problem.Reading{Attribute: 1}, 1); int(got) != ranks || p.Attributes[0].Value(transport).Enum() != "mpi" {
				t.Errorf("%s ran on %v ranks of transport %v, want %d of MPI", p.Name, got, transport, ranks)
			}
			for _, c := range p.Baselines() {
				if o := b.Execute(t.Context(), c, 0); o.Status != problem.OK {
					t.Errorf("%v on %d ranks: %+v", c, ranks, o)
				}
			}
		}
	}
	idle(jobs)
}

// ranksAlive returns how many ranks of this program there are, and the clock ticks
// that they have used.
func ranksAlive() (ranks, ticks int) {
	program, _ := os.Executable()
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		command, _ := os.ReadFile(folder + "/cmdline")
		stat, _ := os.ReadFile(folder + "/stat")
		fields := strings.Fields(string(stat))
		if strings.HasPrefix(string(command), program+"\x00"+serveArgument) && len(fields) > 14 {
			user, _ := strconv.Atoi(fields[13])
			system, _ := strconv.Atoi(fields[14])
			ranks, ticks = ranks+1, ticks+user+system
		}
	}
	return ranks, ticks
}

func TestMPIJobsRestAndEnd(t *testing.T) {
	if !mpitest.Enclosed(t) {
		return
	}
	trainWith(t, mpitest.Launcher, func(*pool) {
		_, before := ranksAlive()
		time.Sleep(time.Second) // in which one busy processor makes 100 ticks
		if ranks, after := ranksAlive(); ranks != 6 || after-before > 15 {
			t.Errorf("%d idle ranks used %d ticks", ranks, after-before)
		}
	})
	if ranks, _ := ranksAlive(); ranks != 0 {
		t.Errorf("%d ranks are left", ranks)
	}
}

func TestMPILauncherMustStartTheRanksAskedFor(t *testing.T) {
	if !mpitest.Enclosed(t) {
		return
	}
	env := problem.Env{Launcher: strings.Fields("mpirun --oversubscribe -np 3"), Ranks: []int{2}}
	if _, err := new(pool).start(t.Context(), env); err == nil || !strings.Contains(err.Error(), "the job has 3 ranks") {
		t.Errorf("got %v", err)
	}
}

// The cluster has four processors, so the job of two ranks must wait for ever.
func TestMPIThroughSrun(t *testing.T) {
	if !mpitest.Enclosed(t) {
		return
	}
	slurmtest.Start(t)
	t.Setenv("OMPI_MCA_btl", "self,tcp")
	t.Setenv("OMPI_MCA_btl_tcp_if_include", "lo")
	trainWith(t, "srun --mpi=pmix -n {ranks}", func(jobs *pool) {
		if states := slurmtest.Run(t, "squeue", "--noheader", "--format=%T"); states != "RUNNING\n" || jobs.host[2] != 4 {
			t.Errorf("the queue holds %q, and the hosts are %v", states, jobs.host)
		}
	})
	slurmtest.Await(t, "the job to end", func() bool { return slurmtest.Run(t, "squeue", "--noheader") == "" })

	env := problem.Env{Launcher: strings.Fields("srun --mpi=none -n {ranks}"), Ranks: []int{2}}
	if _, err := new(pool).start(t.Context(), env); err == nil {
		t.Error("ranks that do not know of each other were accepted")
	}
}
