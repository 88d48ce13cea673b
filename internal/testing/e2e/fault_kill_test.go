//go:build e2e && linux

package e2e_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/model"
)

// mostLost is the age from which a finished measurement must survive a kill.
const mostLost = 2 * time.Second

// killed kills each activity once, or ATTUNE_SOAK times in all. A kill comes at a
// random part of the time that the activity takes.
func (l lab) killed(t *testing.T) {
	activities := []struct {
		name string
		kill func(s site, part float64)
	}{
		{"measuring", func(s site, part float64) { killMeasuring(s, "quick", part) }},
		{"measuring slowly", func(s site, part float64) { killMeasuring(s, "slow", part) }},
		{"running a program", killProgram},
		{"creating", l.killCreating(t)},
		{"merging", l.killMerging(t)},
		{"generating", l.killGenerating(t)},
	}
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("ATTUNE_SOAK"), strconv.Itoa(len(activities))))
	if err != nil {
		t.Fatal("ATTUNE_SOAK:", err)
	}
	for i := range kills {
		activity, part := activities[i%len(activities)], rand.Float64()
		if kills == len(activities) && strings.HasPrefix(activity.name, "measuring") {
			part = 0.75 + part/4 // late enough for there to be something to lose
		}
		t.Run(fmt.Sprintf("%s at %.3f", activity.name, part), func(t *testing.T) {
			t.Parallel()
			s := l.copy(t)
			activity.kill(s, part)
			s.run("go", "build", "./...")
			before := s.stored("crossover").Measurements
			s.succeeds("measure", "--budget", "20s", "--no-search", "--inputs", strconv.Itoa(s.stored("crossover").Inputs+5))
			if after := s.stored("crossover").Measurements; after <= before {
				t.Errorf("the next run went from %d measurements to %d", before, after)
			}
		})
	}
}

// kill sends SIGKILL after a wait, to the one process, and checks that nothing
// lives on and that the database is sound. It returns when the signal was sent.
func (l *launch) kill(after time.Duration) time.Time {
	l.Helper()
	time.Sleep(after)
	at := time.Now()
	_ = l.cmd.Process.Kill() // it may have been quicker this time
	l.await("its processes to end", 20*time.Millisecond, func() bool { return len(l.processes()) == 0 })
	<-l.ended
	l.checkIntegrity()
	return at
}

// checkIntegrity asks SQLite itself. It works on a copy, so that the next run
// still meets whatever the kill left.
func (s site) checkIntegrity() {
	s.Helper()
	dir := s.TempDir()
	if err := os.CopyFS(dir, os.DirFS(s.file(".attune"))); err != nil {
		s.Fatal(err)
	}
	conn, err := sql.Open("sqlite3", filepath.Join(dir, "attune.db"))
	if err != nil {
		s.Fatal(err)
	}
	defer conn.Close()
	var verdict string
	var orphans int
	err = conn.QueryRow("SELECT integrity_check, (SELECT count(*) FROM pragma_foreign_key_check) FROM pragma_integrity_check").Scan(&verdict, &orphans)
	if err != nil || verdict != "ok" || orphans > 0 {
		s.Errorf("integrity %q, %d rows without their parent, error %v", verdict, orphans, err)
	}
}

// stored returns what status says of a problem.
func (s site) stored(problem string) db.Summary {
	s.Helper()
	for _, stored := range decode[status](s.T, s.succeeds("status", "--json")).Stored {
		if stored.Problem == problem {
			return stored
		}
	}
	return db.Summary{}
}

// dataset returns what the database holds of a problem.
func (s site) dataset(problem string) *db.Dataset {
	s.Helper()
	d, err := db.OpenReadOnly(s.file(siteDatabase))
	if err != nil {
		s.Fatal(err)
	}
	defer d.Close()
	data, err := d.Load(problem, hostinfo.Probe().Fingerprint)
	if err != nil {
		s.Fatal(err)
	}
	return data
}

func (s site) exists(name string) func() bool {
	return func() bool {
		_, err := os.Stat(s.file(name))
		return err == nil
	}
}

func share(part float64, of time.Duration) time.Duration { return time.Duration(part * float64(of)) }

// killMeasuring compares the database with the problem's own log of its runs.
func killMeasuring(s site, problem string, part float64) {
	l := s.start("install", "--problems", problem, "--budget", "10m")
	l.await("a run", 5*time.Millisecond, s.exists("runs.log"))
	at := l.kill(share(part, 2*mostLost))

	data := s.dataset(problem)
	stored := map[uint64]int{}
	for _, m := range data.Measurements {
		stored[data.Inputs[m.Input].Seed]++
	}
	// The first run of a quick problem only shows that it is quick, and is no measurement.
	runs := slices.Collect(strings.Lines(s.read("runs.log")))
	if problem == "quick" && len(runs) > 0 {
		runs = runs[1:]
	}
	for _, line := range runs {
		var seed uint64
		var ended int64
		if _, err := fmt.Sscan(line, &seed, &ended); err != nil {
			s.Fatal(err)
		}
		stored[seed]--
		if stored[seed] < 0 && at.Sub(time.Unix(0, ended)) > mostLost {
			s.Fatalf("a measurement that ended %v before the kill is lost", at.Sub(time.Unix(0, ended)))
		}
	}
}

// killProgram kills the tuner while a user's program, and a child of that, run.
func killProgram(s site, part float64) {
	s.write("nap.toml", `name = "Nap"
command = ["sh", "-c", "touch started; sleep 100{n} & wait"]
[parameters]
n = { values = [1, 2] }
`)
	l := s.start("tune", "nap.toml", "--budget", "1h")
	l.await("the program", 5*time.Millisecond, s.exists("started"))
	l.kill(share(part, 200*time.Millisecond))
}

// The lock's holder is named just before the database is opened, and until it
// is closed.
const siteHolder = siteDatabase + ".holder"

// whileLocked returns how long a command holds the lock.
func (s site) whileLocked(args ...string) time.Duration {
	l := s.start(args...)
	l.awaitLock()
	start := time.Now()
	l.ends(0)
	return time.Since(start)
}

func (l *launch) awaitLock() {
	l.await("the lock", 100*time.Microsecond, func() bool { return l.exists(siteHolder)() || !l.running() })
}

// killCreating starts from no database.
func (l lab) killCreating(t *testing.T) func(site, float64) {
	prepare := func(s site) {
		if err := os.Remove(s.file(siteDatabase)); err != nil {
			s.Fatal(err)
		}
	}
	// Merging an empty database does little but open ours.
	empty := filepath.Join(t.TempDir(), "empty.db")
	if d, err := db.Open(empty); err != nil || d.Close() != nil {
		t.Fatal(err)
	}
	whole := l.copy(t)
	prepare(whole)
	took := whole.whileLocked("merge", empty)
	want := fmt.Sprint(decode[status](t, whole.succeeds("status", "--json")).Stored)
	return func(s site, part float64) {
		prepare(s)
		first := s.start("merge", empty)
		first.awaitLock()
		first.kill(share(part, took))
		s.succeeds("merge", empty)
		if got := fmt.Sprint(decode[status](s.T, s.succeeds("status", "--json")).Stored); got != want {
			s.Errorf("the database holds\n%s\nand without the kill\n%s", got, want)
		}
	}
}

// killMerging wants a merge to be all or nothing.
func (l lab) killMerging(t *testing.T) func(site, float64) {
	other, whole := newSite(t, l.installed.binary), l.copy(t)
	other.succeeds("measure", "--budget", "3s", "--seed", "7", "--inputs", "1000", "--no-search", "--no-active")
	nothing := whole.stored("crossover").Measurements
	took := whole.whileLocked("merge", other.file(siteDatabase))
	all := whole.stored("crossover").Measurements
	if all <= nothing {
		t.Fatalf("a merge went from %d measurements to %d", nothing, all)
	}
	return func(s site, part float64) {
		first := s.start("merge", other.file(siteDatabase))
		first.awaitLock()
		first.kill(share(part, took))
		if n := s.stored("crossover").Measurements; n != nothing && n != all {
			s.Errorf("%d measurements, want %d or %d", n, nothing, all)
		}
		s.succeeds("merge", other.file(siteDatabase))
		if n := s.stored("crossover").Measurements; n != all {
			s.Errorf("%d measurements after another merge, want %d", n, all)
		}
	}
}

// killGenerating wants each file to be the old one or the new one.
func (l lab) killGenerating(t *testing.T) func(site, float64) {
	generate := func(s site) *launch {
		run := s.start("generate", "--learners", "bayes")
		run.await("generating", 200*time.Microsecond, func() bool { return strings.Contains(run.errors(), "generating") })
		return run
	}
	whole := l.copy(t)
	run, start := generate(whole), time.Now()
	run.ends(0)
	took := time.Since(start)
	return func(s site, part float64) {
		generate(s).kill(share(part, took))
		for _, name := range []string{sitePredictor, siteModels} {
			if got := s.read(name); got != l.installed.read(name) && got != whole.read(name) {
				s.Errorf("%s is neither the old file nor the new one", name)
			}
		}
		if _, err := model.Load(strings.NewReader(s.read(siteModels))); err != nil {
			s.Error(err)
		}
		generate(s).ends(0)
		if s.read(sitePredictor) != whole.read(sitePredictor) {
			s.Error("generating again gave another predictor")
		}
	}
}
