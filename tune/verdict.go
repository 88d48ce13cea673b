package tune

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/internal/table/verdict"
	"github.com/attune/attune/model"
)

// shippedLearner is named in a generated predictor that is the shipped one, kept.
const shippedLearner = "shipped"

// A standing is the latest verdict on a subject.
type standing struct {
	*db.Verdict
	model *model.Model
	since time.Time
}

// runsOn returns a problem's runs on a kind of host, the latest first.
func runsOn(d *db.DB, name string, host hostinfo.Host) ([]db.Run, error) {
	runs, err := d.Runs()
	slices.Reverse(runs)
	return slices.DeleteFunc(runs, func(r db.Run) bool {
		return r.Problem != name || r.Host != host.Fingerprint || !slices.Equal(r.Environment.VectorOff, host.VectorOff)
	}), err
}

// standingIn returns the latest verdict among runs. It returns nil if there is none,
// or if the settings ask for other configurations than its own did.
func standingIn(runs []db.Run, now db.Settings) *standing {
	i := slices.IndexFunc(runs, func(r db.Run) bool { return r.Settings.Verdict != nil })
	if i < 0 {
		return nil
	}
	then := runs[i].Settings
	m := modelIn(then.Verdict.Model)
	if m == nil || isDictated(now) && (!slices.Equal(then.Algorithms, now.Algorithms) || !then.Fixed.Equal(now.Fixed) || then.FromScratch != now.FromScratch) {
		return nil
	}
	return &standing{then.Verdict, m, runs[i].Started}
}

// isDictated reports whether the user has said what a predictor may be made of, so
// that no part of the one in use can stay.
func isDictated(s db.Settings) bool {
	return len(s.Algorithms) > 0 || s.Fixed.Len() > 0 || s.FromScratch
}

// modelIn returns the first model of a file, or nil if this version cannot read one.
func modelIn(file []byte) *model.Model {
	models, err := model.Load(bytes.NewReader(file))
	if err != nil || len(models) == 0 {
		return nil
	}
	return models[0]
}

// predictor returns the model to use: that of the standing verdict, or else the learned one.
func (l *learned) predictor() *model.Model {
	if l.Model == nil || l.standing == nil || l.ranksFailure(l.standing.model) {
		return l.Model
	}
	return l.standing.model
}

// ranksFailure reports whether a model ranks a configuration that has failed here.
func (s *subject) ranksFailure(m *model.Model) bool {
	return slices.ContainsFunc(s.history.Space.Ranked(m), s.history.RuledOut)
}

// gain returns that of the standing verdict, or nil.
func (l *learned) gain() *db.Gain {
	if l.Model == nil || l.predictor() == l.Model {
		return nil
	}
	return l.standing.Gain
}

// inUse returns the predictor that calls use here today, as far as the files tell:
// a generated one, or else the shipped one. It returns nil if there is neither.
func inUse(req *request, s *subject) *model.Model {
	var models []*model.Model
	if dir, _, _ := req.place.Predictors(req.Out, true); dir == "" || len(deploy.Predictors(dir, s.name)) > 0 {
		models = generatedModels(req.DB, s.standing)
	}
	if shipped := modelIn(library.Model(s.problem)); shipped != nil {
		shipped.Provenance.Learner = shippedLearner
		models = append(models, shipped)
	}
	models = slices.DeleteFunc(models, func(m *model.Model) bool { return m.Problem != s.name || !s.history.Space.CanUse(m) })
	if i := slices.IndexFunc(models, func(m *model.Model) bool { return m.Provenance.Fingerprint == table.HostKey(s.host) }); i >= 0 {
		return models[i]
	}
	return deploy.Nearest(models, s.name)
}

// generatedModels returns the models that generated code may hold, the likeliest
// first. The model file is written with that code, but a teammate's later verdict
// comes with the code alone.
func generatedModels(database string, latest *standing) []*model.Model {
	path := home.ModelFile(database)
	file, _ := os.ReadFile(path) // one that is missing or damaged holds none
	models, _ := model.Load(bytes.NewReader(file))
	if latest == nil {
		return models
	}
	if info, err := os.Stat(path); err == nil && info.ModTime().After(latest.since) {
		return append(models, latest.model)
	}
	return append([]*model.Model{latest.model}, models...)
}

// stamp returns a model as that of a subject's host and of today's code.
func (s *subject) stamp(m *model.Model) *model.Model {
	stamped := *m
	from := &stamped.Provenance
	from.Fingerprint, from.Host, from.Hardware = table.HostKey(s.host), s.host.CPU, deploy.Hardware(s.host)
	from.Revision = table.ModelRevision(s.problem, m)
	return &stamped
}

// pronounce stores a verdict, as a run of its own.
func (s *subject) pronounce(d *db.DB, m *model.Model, gain *db.Gain) error {
	settings := s.settings
	settings.Verdict = &db.Verdict{Trained: len(s.history.Training), Gain: gain, Workload: s.workload}
	rules := slices.DeleteFunc(slices.Clone(s.rules), func(r verdict.Rule) bool { return s.history.RuledOut(s.history.Space.Configuration(r.Configuration)) })
	if tree := verdict.TreeOf(m, &s.problem.Spec); tree != nil && len(rules) > 0 {
		stored, err := json.Marshal(rules)
		if err != nil {
			return err
		}
		m, settings.Verdict.Rules = tree.With(rules).Model(), stored
	}
	var file bytes.Buffer
	if err := model.Save(&file, s.stamp(m)); err != nil {
		return err
	}
	settings.Verdict.Model = file.Bytes()
	run, err := d.StartRun(s.name, s.host, settings)
	s.standing = standingIn([]db.Run{run}, s.settings)
	return err
}

// holdPredictors finds the predictors in use, and stores that they stay. So whenever
// the install ends before its race does, generating changes no call.
func holdPredictors(req *request, d *db.DB, subjects []*subject) error {
	for _, s := range subjects {
		if !isLibrary(s.problem) {
			continue
		}
		runs, err := runsOn(d, s.name, s.host)
		if err != nil {
			return err
		}
		s.standing = standingIn(runs, db.Settings{})
		s.before = inUse(req, s)
		if s.before == nil || isDictated(s.settings) {
			s.standing = nil
			continue
		}
		s.keepRules()
		if err := s.pronounce(d, s.before, nil); err != nil {
			return err
		}
	}
	return nil
}

// keepRules takes over those of the standing verdict that are in use, and are of today's code.
func (s *subject) keepRules() {
	tree := verdict.TreeOf(s.before, &s.problem.Spec)
	var rules []verdict.Rule
	if s.standing == nil || tree == nil || json.Unmarshal(s.standing.Rules, &rules) != nil {
		return
	}
	s.rules = slices.DeleteFunc(rules, func(r verdict.Rule) bool {
		return !tree.Obeys(&r) || r.Revision != table.Revision(s.problem, []string{r.Configuration.String()})
	})
	if len(s.rules) > 0 {
		s.workload = s.standing.Workload
	}
}
