//go:build unix

// Package slurmtest starts a real Slurm on loopback, for tests.
package slurmtest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/attune/attune/internal/testing/testenv"
)

const configuration = `ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=%[2]d
SlurmUser=root
SlurmdUser=root
AuthInfo=socket=%[1]s/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=%[1]s/state
SlurmdSpoolDir=%[1]s/%%n
TmpFS=%[1]s/%%n
SlurmctldPidFile=%[1]s/ctld.pid
SlurmdPidFile=%[1]s/%%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
MailProg=/bin/true
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=%[3]d CPUs=2 Features=alpha
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=%[4]d CPUs=2 Features=beta
PartitionName=p Nodes=ALL Default=YES State=UP
`

// Start starts a cluster of the nodes n1 and n2, with the features alpha and beta
// and two processors each, in the partition p. The settings are added to its
// slurm.conf. It sets SLURM_CONF for the test, at whose end it cancels all jobs
// and stops the cluster. It skips the test without Slurm, munge or root.
func Start(t *testing.T, settings ...string) {
	t.Helper()
	for _, name := range strings.Fields("mungekey munged slurmctld slurmd sbatch sinfo") {
		testenv.Program(t, name)
	}
	if os.Getuid() != 0 {
		t.Skip("needs root, to start Slurm")
	}
	// Not t.TempDir: a socket's path must be short, and munge wants it open to all.
	dir, err := os.MkdirTemp("/tmp", "slurm")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	in := func(name string) string { return filepath.Join(dir, name) }
	ports := freePorts(t, 3)
	text := fmt.Sprintf(configuration, dir, ports[0], ports[1], ports[2]) + strings.Join(settings, "\n") + "\n"
	if err := errors.Join(
		os.Chmod(dir, 0o755), os.Mkdir(in("state"), 0o755), os.Mkdir(in("n1"), 0o755), os.Mkdir(in("n2"), 0o755),
		os.WriteFile(in("slurm.conf"), []byte(text), 0o644),
		os.WriteFile(in("cgroup.conf"), []byte("CgroupPlugin=cgroup/v1\nCgroupAutomount=no\n"), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SLURM_CONF", in("slurm.conf"))

	Run(t, "mungekey", "-c", "-k", in("munge.key"))
	daemon(t, dir, "munged", "-F", "--key-file="+in("munge.key"), "--socket="+in("munge.sock"), "--pid-file="+in("munge.pid"), "--seed-file="+in("seed"))
	Await(t, "munged to start", func() bool {
		_, err := os.Stat(in("munge.sock"))
		return err == nil
	})
	daemon(t, dir, "slurmctld", "-D")
	daemon(t, dir, "slurmd", "-D", "-N", "n1")
	daemon(t, dir, "slurmd", "-D", "-N", "n2")
	Await(t, "the nodes to come up", func() bool {
		out, _ := exec.Command("sinfo", "--noheader", "--Node", "--format=%t").Output()
		return string(out) == "idle\nidle\n"
	})
	t.Cleanup(func() {
		Run(t, "scancel", "--partition=p")
		Await(t, "the jobs to end", func() bool { return Run(t, "squeue", "--noheader") == "" })
	})
}

// Run returns what a command prints, and fails the test if the command does.
func Run(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

// Await waits until done says yes, and fails the test after 30 s.
func Await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			t.Fatal("waited in vain for " + what)
		}
	}
}

func freePorts(t *testing.T, n int) (ports []int) {
	for range n {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer l.Close()
		ports = append(ports, l.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// daemon runs a program until the test ends, and shows its output if that failed.
func daemon(t *testing.T, dir, name string, args ...string) {
	log, err := os.CreateTemp(dir, name+"-*.log")
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have died
		kill := time.AfterFunc(5*time.Second, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		kill.Stop()
		if out, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s %q ended with:\n%s", name, args, out[max(0, len(out)-600):])
		}
	})
}
