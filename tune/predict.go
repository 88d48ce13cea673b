package tune

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/deploy"
	"github.com/attune/attune/internal/home"
	"github.com/attune/attune/internal/program"
	"github.com/attune/attune/internal/program/spec"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// PredictOptions say where a [Predictor] comes from.
type PredictOptions struct {
	// Problem may be empty where the spec or the model file leaves no choice.
	Problem string
	// DB is the database, as in [Options]. It is not needed if Model is set.
	DB string
	// Model is a model file.
	Model string
	// Spec is a program's spec, in place of the one in the database. It gives the
	// attributes of input files, and constraints on attributes.
	Spec string
}

// A Predictor answers queries on one problem. It is not safe for concurrent use.
type Predictor struct {
	model   *model.Model
	program *program.Describer // nil unless the problem is a program whose spec is known
}

// OpenPredictor returns the predictor in a model file, or else the one that
// [Generate] would learn from the database. That one is kept beside the database
// until the database changes, so only the first call waits for the learning.
func OpenPredictor(ctx context.Context, problems []*problem.Problem, o PredictOptions) (p *Predictor, err error) {
	p = new(Predictor)
	if o.Spec != "" {
		described, err := program.Read(o.Spec)
		if err != nil {
			return nil, err
		}
		if o.Problem != "" && o.Problem != described.Name {
			return nil, &OptionError{fmt.Errorf("%s describes %q, not %q", o.Spec, described.Name, o.Problem)}
		}
		o.Problem, p.program = described.Name, described.Describer()
	}
	switch {
	case o.Model != "":
		p.model, err = modelIn(o.Model, o.Problem)
	case o.Problem == "":
		err = &OptionError{errors.New("a prediction needs a problem's name or a model file")}
	default:
		err = p.learn(ctx, problems, o)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// modelIn returns a file's model of the named problem, or else of its only one,
// for the kind of host that is nearest to this one.
func modelIn(file, name string) (*model.Model, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	models, err := model.Load(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var names []string
	for _, m := range models {
		names = append(names, m.Problem)
	}
	if names = slices.Compact(slices.Sorted(slices.Values(names))); name == "" && len(names) == 1 {
		name = names[0]
	}
	if m := deploy.Nearest(models, name); m != nil {
		return m, nil
	}
	if name == "" {
		return nil, &OptionError{fmt.Errorf("%s holds the problems %q; name one", file, names)}
	}
	return nil, &OptionError{fmt.Errorf("%s has no problem %q%s", file, name, spec.Suggest(name, names))}
}

// learn takes the model, and a program's spec, from the database.
func (p *Predictor) learn(ctx context.Context, problems []*problem.Problem, o PredictOptions) error {
	database, err := databaseOf(Options{DB: o.DB})
	if err != nil {
		return err
	}
	host := hostinfo.Probe()
	if err := withLastRun(database, o.Problem, host, func(_ *db.DB, last db.Run) error {
		stored := last.Settings.Program
		if stored == nil || p.program != nil {
			return nil
		}
		described, err := program.Parse(stored.Path, stored.Text)
		if err == nil {
			p.program = described.Describer()
		}
		return err
	}); err != nil {
		return err
	}
	cache := cacheFor(database, o.Problem, host)
	if p.model, err = modelIn(cache.file, o.Problem); err == nil {
		return nil
	}
	var group []string
	for _, q := range problems {
		if q.Group == o.Problem || o.Problem == "all" {
			group = append(group, q.Name)
		}
	}
	problems = slices.DeleteFunc(slices.Clone(problems), func(q *problem.Problem) bool { return q.Name != o.Problem })
	if len(problems) == 0 && len(group) > 0 {
		return &OptionError{fmt.Errorf("%q stands for the problems %q; name one", o.Problem, group)}
	}
	result, err := Learn(ctx, problems, Options{DB: database, Problems: []string{o.Problem}})
	if err != nil {
		return err
	}
	p.model = result.Problems[0].Model
	cache.save(p.model)
	return nil
}

// Close ends what the predictor started.
func (p *Predictor) Close() {
	if p.program != nil {
		p.program.Close()
	}
}

// Model returns the model that the predictor answers from.
func (p *Predictor) Model() *model.Model { return p.model }

// Predict returns the configuration for an input, given by the texts of its
// attributes. Those that the model does not ask for may be left out, and "?"
// stands for a value that is unknown. For a program, "input" names a file whose
// attributes are found as in tuning.
func (p *Predictor) Predict(ctx context.Context, query map[string]string) (problem.Configuration, error) {
	attributes, err := p.attributes(ctx, query)
	if err != nil {
		return problem.Configuration{}, err
	}
	var lacking []string
	_, fromFile := query[spec.Input]
	ranking := p.model.Choose(func(column int) float64 {
		f := fieldOf(p.model.Attributes[column])
		_, given := query[f.Name]
		unknown := fromFile && p.program != nil && slices.Contains(p.program.Printed(), f.Name)
		if attributes.Get(f.Name).Kind() != 0 {
			return f.Number(attributes.Get(f.Name))
		} else if !given && !unknown && !slices.Contains(lacking, f.Name) {
			lacking = append(lacking, f.Name)
		}
		return math.NaN()
	})
	if lacking != nil {
		return problem.Configuration{}, &OptionError{fmt.Errorf("the predictor needs %s=VALUE (or ? for a value that is unknown)", strings.Join(lacking, "=VALUE "))}
	}
	for _, i := range p.model.Rankings[ranking] {
		c, err := p.configuration(p.model.Configurations[i])
		if err != nil || p.program == nil || p.program.Allows(attributes, c) {
			return c, err
		}
	}
	return problem.Configuration{}, fmt.Errorf("the constraints allow none of the predictor's configurations for %v", attributes)
}

// attributes reads a query. What it states counts before what its file gives.
func (p *Predictor) attributes(ctx context.Context, query map[string]string) (problem.Values, error) {
	var names []string
	for _, a := range p.model.Attributes {
		names = append(names, a.Name)
	}
	var stated problem.Values
	for _, name := range slices.Sorted(maps.Keys(query)) {
		i := slices.Index(names, name)
		if i < 0 && name == spec.Input {
			continue
		} else if i < 0 {
			return stated, &OptionError{fmt.Errorf("%q has no attribute %q%s", p.model.Problem, name, spec.Suggest(name, slices.Compact(names)))}
		}
		v, err := spec.ParseValue(fieldOf(p.model.Attributes[i]), query[name])
		if err != nil {
			return stated, &OptionError{err}
		}
		stated = stated.With(name, v)
	}
	file, ok := query[spec.Input]
	if !ok || slices.Contains(names, spec.Input) {
		return stated, nil
	}
	if p.program == nil {
		return stated, &OptionError{errors.New("the attributes of a file come from a program's spec, and none is known; name it, or give the attributes")}
	}
	all, err := p.program.Attributes(ctx, file, stated)
	for name, v := range stated.All() {
		all = all.With(name, v)
	}
	return all, err
}

var kindsOf = map[model.Kind]problem.Kind{model.Int: problem.Int, model.Float: problem.Float, model.Bool: problem.Bool, model.Enum: problem.Enum}

func fieldOf(a model.Attribute) problem.Field {
	return problem.Field{Name: a.Name, Kind: kindsOf[a.Kind], Values: a.Values}
}

// configuration returns a model's configuration with values of their kinds.
func (p *Predictor) configuration(stored model.Configuration) (problem.Configuration, error) {
	var c problem.Configuration
	for _, s := range stored.Settings {
		i := slices.IndexFunc(p.model.Parameters, func(q model.Parameter) bool { return q.Name == s.Name })
		v, err := spec.ParseValue(problem.Field{Name: s.Name, Kind: kindsOf[p.model.Parameters[i].Kind], Values: []string{s.Value}}, s.Value)
		if err != nil {
			return c, err
		}
		c = c.With(s.Name, v)
	}
	return c, nil
}

// A modelCache is the file for the model of one problem, as this program learns
// it on this host from the database in its present state.
type modelCache struct{ file, prefix string }

func cacheFor(database, name string, host hostinfo.Host) modelCache {
	state := sha256.New()
	fmt.Fprintln(state, host.Fingerprint, host.VectorOff)
	self, _ := os.Executable() // without it, the database alone decides
	for _, file := range []string{database, database + "-wal", self} {
		if info, err := os.Stat(file); err == nil && info.Size() > 0 {
			fmt.Fprintln(state, info.Size(), info.ModTime().UnixNano())
		}
	}
	dir := strings.TrimSuffix(database, filepath.Ext(database)) + ".cache"
	prefix := fmt.Sprintf("%.8x-", sha256.Sum256([]byte(name)))
	return modelCache{filepath.Join(dir, fmt.Sprintf("%s%.8x.json", prefix, state.Sum(nil))), prefix}
}

// save replaces the problem's model. Where that fails, it is learned again.
func (c modelCache) save(m *model.Model) {
	dir := filepath.Dir(c.file)
	var text bytes.Buffer
	if model.Save(&text, m) != nil || os.MkdirAll(dir, 0o755) != nil {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), c.prefix) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	_ = home.WriteFile(c.file, text.Bytes())
}
