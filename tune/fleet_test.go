package tune

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
)

// A site is a database and a folder for generated code, outside any module.
type site struct {
	*testing.T
	Options
	problems []*problem.Problem
}

func newSite(t *testing.T, ours bool) site {
	dir, p := t.TempDir(), synthetic.Crossover()
	if ours {
		library.Add(p, nil)
	}
	return site{t, Options{DB: filepath.Join(dir, "a.db"), Out: filepath.Join(dir, "attuned")}, []*problem.Problem{p}}
}

// measuredBy fills the database as if a host had measured.
func (s site) measuredBy(host hostinfo.Host, seed uint64) site {
	o := s.Options
	o.Inputs, o.Seed, o.Learners, o.NoSearch, o.Budget = 40, seed, []string{"costtree"}, true, time.Minute
	log := newLog(nil)
	req, err := newRequest(s.problems, nil, o, measuring, log)
	s.check(err)
	req.host = host
	_, err = withRunner(s.Context(), req, "measure", log, func(run *runner, subjects []*subject) (*Result, error) {
		return new(Result), measureAll(s.Context(), run, subjects, req.limit(1), log)
	})
	s.check(err)
	return s
}

func (s site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) merge(others ...site) site {
	d, err := db.Open(s.DB)
	s.check(err)
	defer d.Close()
	for _, other := range others {
		_, err := d.Merge(other.DB)
		s.check(err)
	}
	return s
}

func (s site) generate() *Result {
	s.Helper()
	r, err := Generate(s.Context(), s.problems, s.Options)
	s.check(err)
	return r
}

func (s site) files() map[string]string {
	files := map[string]string{}
	names, err := fs.Glob(os.DirFS(s.Out), "*")
	s.check(err)
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(s.Out, name))
		s.check(err)
		files[name] = string(data)
	}
	return files
}

func (s site) modelFile() []byte {
	data, err := os.ReadFile(strings.TrimSuffix(s.DB, ".db") + ".model.json")
	s.check(err)
	return data
}

func largerHost() hostinfo.Host {
	h := hostinfo.Probe()
	h.CPU, h.LogicalCores = "A larger processor", 4*h.LogicalCores
	h.Fingerprint = h.Digest()
	return h
}

func TestMergedHostsEachGetTheirOwnPredictor(t *testing.T) {
	t.Parallel()
	here, there := hostinfo.Probe(), largerHost()
	a, b := newSite(t, true).measuredBy(here, 1), newSite(t, true).measuredBy(there, 2)
	ab, ba := newSite(t, true).merge(a, b), newSite(t, true).merge(b, a)
	own, foreign := a.generate().Problems[0], b.generate().Problems[0]
	r := ab.generate()
	ba.generate()
	if !maps.Equal(ab.files(), ba.files()) || !bytes.Equal(ab.modelFile(), ba.modelFile()) || len(ab.files()) != 4 {
		t.Errorf("the order of merging shows in %q", slices.Sorted(maps.Keys(ab.files())))
	}
	models, err := model.Load(bytes.NewReader(ab.modelFile()))
	ab.check(err)
	trees := map[string]string{}
	for _, m := range models {
		trees[m.Provenance.Fingerprint] = m.Text()
	}
	if want := map[string]string{here.Fingerprint: own.Predictor, there.Fingerprint: foreign.Predictor}; !maps.Equal(trees, want) || own.Predictor == foreign.Predictor {
		t.Errorf("got %q, want %q", trees, want)
	}
	if r.Problems[0].Predictor != own.Predictor || deploy.Nearest(models, "crossover").Provenance.Fingerprint != here.Fingerprint {
		t.Error("this host does not get its own")
	}

	// A teammate on this host installs into the other's package, without its database.
	mate := newSite(t, true)
	mate.Out, mate.Inputs, mate.Learners = b.Out, 40, []string{"costtree"}
	_, err = Install(t.Context(), mate.problems, mate.Options)
	mate.check(err)
	installed := mate.files()
	if theirs := "predict_crossover_on" + there.Fingerprint + ".go"; len(installed) != 4 || installed[theirs] != ab.files()[theirs] {
		t.Errorf("the other host's predictor is not kept among %q", slices.Sorted(maps.Keys(installed)))
	}
	mate.Inputs, mate.Learners = 0, nil
	mate.generate()
	if !maps.Equal(mate.files(), installed) {
		t.Error("generating after an install changed the package")
	}

	// A fresh checkout has the export alone.
	fresh := newSite(t, true)
	fresh.check(os.Mkdir(fresh.Out, 0o777))
	fresh.check(os.WriteFile(deploy.ExportFile(fresh.Out), []byte(installed[deploy.ExportFile("")]), 0o666))
	fresh.generate()
	if !maps.Equal(fresh.files(), installed) {
		t.Error("the export does not reproduce the package")
	}

	// Other code can use none of it, and changes nothing.
	fresh.problems[0].Revision = func(problem.Configuration) int { return 9 }
	if _, err := Generate(t.Context(), fresh.problems, fresh.Options); !errors.Is(err, ErrNoMeasurements) || !maps.Equal(fresh.files(), installed) {
		t.Errorf("error %v, or the package changed", err)
	}
}

func TestOwnProblemGetsTheNearestHostsCode(t *testing.T) {
	t.Parallel()
	here, there := hostinfo.Probe(), largerHost()
	s := newSite(t, false).measuredBy(there, 1)
	for _, want := range []string{there.Fingerprint, here.Fingerprint} {
		s.generate()
		if found := deploy.Predictors(s.Out, "crossover"); len(s.files()) != 1 || found[0].Host != want {
			t.Errorf("got %v, want the host %s", found, want)
		}
		s.measuredBy(here, 2)
	}
}

func TestOtherInstructionsAreNotCalledUnused(t *testing.T) {
	t.Parallel()
	plain := hostinfo.Probe()
	plain.VectorOff = append(plain.VectorOff, "other")
	s := newSite(t, true).measuredBy(hostinfo.Probe(), 1).measuredBy(plain, 2)
	if notes := strings.Join(s.generate().Notes, "\n"); strings.Contains(notes, "not used") || len(deploy.Predictors(s.Out, "crossover")) != 2 {
		t.Errorf("predictors %v, and the notes:\n%s", deploy.Predictors(s.Out, "crossover"), notes)
	}
	s.problems[0].Revision = func(problem.Configuration) int { return 9 }
	if notes := strings.Join(s.measuredBy(hostinfo.Probe(), 3).generate().Notes, "\n"); !strings.Contains(notes, "not used") {
		t.Errorf("nothing is said of other code:\n%s", notes)
	}
}

func TestWhatIsRemovedDoesNotComeBackFromThePackage(t *testing.T) {
	there := largerHost()
	s := newSite(t, true)
	root := filepath.Dir(s.Out)
	t.Chdir(root)
	s.DB = filepath.Join(root, ".attune", "attune.db")
	s.measuredBy(hostinfo.Probe(), 1).measuredBy(there, 2)
	s.check(os.WriteFile("go.mod", []byte("module example.com/m\n\ngo 1.26\n"), 0o666))
	remove := func(database string) []string {
		change, err := stored.Selection{DB: database, Hosts: []string{there.Fingerprint[:6]}}.Remove(s.Context())
		s.check(err)
		return change.Notes
	}
	s.generate()
	before := s.files()
	if notes := remove(newSite(t, true).merge(s).DB); notes != nil || !maps.Equal(s.files(), before) {
		t.Errorf("removing from another database changes the package: %q", notes)
	}
	if notes := remove(s.DB); len(notes) != 1 || !strings.Contains(notes[0], deploy.ExportFile(s.Out)) {
		t.Errorf("the notes are %q", notes)
	}
	s.check(os.Remove(s.DB))
	if s.generate().Problems[0].Inputs == 0 || bytes.Contains(s.modelFile(), []byte(there.Fingerprint)) {
		t.Error("this host is gone, or the other is back")
	}
}
