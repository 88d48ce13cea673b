package tune

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/source/program"
	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
	"github.com/attune/attune/tune/internal/usage"
)

// PredictOptions say where a [Predictor] comes from.
type PredictOptions struct {
	// Problem may be empty where the spec, the model file or the database leaves no choice.
	Problem string
	// DB is the database, as in [Options]. It is not needed if Model is set.
	DB string
	// Model is a model file.
	Model string
	// Spec is a program's spec, in place of the one in the database. It gives the
	// attributes of input files, and any constraints that are newer than the model.
	Spec string
}

// A Predictor answers queries on one problem. It is not safe for concurrent use.
type Predictor struct {
	problem string
	// columns holds the attribute behind each column that rank may ask for, and then
	// any others that a query may state.
	columns []problem.Field
	// versions names the numbers among them that may be versions.
	versions []string
	rank     func(value func(column int) float64) []problem.Configuration
	shipped  bool
	program  *program.Describer // nil unless the problem is a program whose spec is known
}

// OpenPredictor returns the predictor in a model file, or else the one that
// [Generate] would learn from the database. That one is kept beside the database
// until the database changes, so only the first call waits for the learning.
// One of palgo's problems that has no measurements gets its shipped predictor.
func OpenPredictor(ctx context.Context, problems []*problem.Problem, o PredictOptions) (p *Predictor, err error) {
	p = new(Predictor)
	if o.Spec != "" {
		described, err := program.Read(o.Spec)
		if err != nil {
			return nil, err
		}
		if o.Problem != "" && o.Problem != described.Name {
			return nil, usage.Errorf("%s describes %q, not %q", o.Spec, described.Name, o.Problem)
		}
		o.Problem, p.program = described.Name, described.Describer()
	}
	switch {
	case o.Model != "":
		err = p.load(o.Model, o.Problem)
	default:
		if o.Problem, err = nameToPredict(problems, o); err != nil {
			return nil, err
		}
		if err = p.learn(ctx, problems, o); errors.Is(err, ErrNoMeasurements) && p.useShipped(problems, o.Problem) {
			err = nil
		}
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// nameToPredict returns the problem's name, which by default is the only stored one.
func nameToPredict(problems []*problem.Problem, o PredictOptions) (string, error) {
	if o.Problem != "" {
		return o.Problem, nil
	}
	database, err := stored.Path(o.DB)
	if err != nil {
		return "", err
	}
	names, err := storedNames(database, problems)
	switch {
	case err != nil:
		return "", err
	case len(names) == 0:
		return "", usage.Errorf("nothing is stored in %s, so a prediction needs a problem's name or a model file", database)
	case len(names) > 1:
		return "", usage.Errorf("%s holds the problems %q; name one", database, names)
	}
	return names[0], nil
}

// load uses a file's model of the named problem, or else of its only one,
// for the kind of host that is nearest to this one.
func (p *Predictor) load(file, name string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	models, err := model.Load(f)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	var names []string
	for _, m := range models {
		names = append(names, m.Problem)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	if m := deploy.Nearest(models, name); m != nil {
		return p.use(m)
	}
	if name == "" {
		return usage.Errorf("%s holds the problems %q; name one", file, names)
	}
	return usage.Errorf("%s has no problem %q%s", file, name, spec.Suggest(name, names))
}

// learn takes the model, and a program's spec, from the database.
func (p *Predictor) learn(ctx context.Context, problems []*problem.Problem, o PredictOptions) error {
	database, err := stored.Path(o.DB)
	if err != nil {
		return err
	}
	host := hostinfo.Probe()
	if err := stored.WithLastRun(database, o.Problem, host, func(_ *db.DB, last db.Run) error {
		tuned := last.Settings.Program
		if tuned == nil || p.program != nil {
			return nil
		}
		described, err := program.Parse(tuned.Path, tuned.Text)
		if err == nil {
			p.program = described.Describer()
		}
		return err
	}); err != nil {
		return err
	}
	cache := cacheFor(database, o.Problem, host)
	if p.load(cache.file, o.Problem) == nil {
		return nil
	}
	if i := slices.IndexFunc(problems, func(q *problem.Problem) bool { return q.Name == o.Problem }); i >= 0 {
		problems = problems[i : i+1] // without the rest of a group of that name
	} else if isAmong(problems, o.Problem) {
		return usage.Errorf("%q stands for several problems; name one", o.Problem)
	}
	result, err := Learn(ctx, problems, Options{DB: database, Problems: []string{o.Problem}})
	if err != nil {
		return err
	}
	cache.save(result.Problems[0].Model)
	return p.use(result.Problems[0].Model)
}

var kindsOf = map[model.Kind]problem.Kind{model.Int: problem.Int, model.Float: problem.Float, model.Bool: problem.Bool, model.Enum: problem.Enum}

func (p *Predictor) use(m *model.Model) error {
	configurations := make([]problem.Configuration, len(m.Configurations))
	for i, c := range m.Configurations {
		for _, s := range c.Settings {
			kind := m.Parameters[slices.IndexFunc(m.Parameters, func(q model.Parameter) bool { return q.Name == s.Name })].Kind
			v, err := spec.ParseValue(problem.Field{Name: s.Name, Kind: kindsOf[kind], Values: []string{s.Value}}, s.Value)
			if err != nil {
				return err
			}
			configurations[i] = configurations[i].With(s.Name, v)
		}
	}
	p.problem, p.rank = m.Problem, ranker(m.Choose, m.Rankings, configurations)
	for _, a := range m.Attributes {
		p.columns = append(p.columns, problem.Field{Name: a.Name, Kind: kindsOf[a.Kind], Values: a.Values})
		if a.MayBeVersion {
			p.versions = append(p.versions, a.Name)
		}
	}
	return nil
}

// useShipped reports whether the named problem has a shipped predictor that fits its code.
func (p *Predictor) useShipped(problems []*problem.Problem, name string) bool {
	i := slices.IndexFunc(problems, func(q *problem.Problem) bool { return q.Name == name && library.Has(q) })
	shipped, ok := registry.ShippedOf(name)
	if i < 0 || !ok {
		return false
	}
	var fields []problem.Field
	for _, a := range problems[i].Attributes {
		fields = append(fields, a.Field)
	}
	columns := make([]problem.Field, len(shipped.Attributes))
	for column, text := range shipped.Attributes {
		text, values, _ := strings.Cut(text, ":")
		attribute, _, _ := strings.Cut(text, "@")
		if j := slices.IndexFunc(fields, func(f problem.Field) bool { return f.Name == attribute }); j >= 0 {
			columns[column] = problem.Field{Name: attribute, Kind: fields[j].Kind, Values: strings.Split(values, ",")}
		} else if attribute != "" {
			return false
		}
	}
	configurations := make([]problem.Configuration, len(shipped.Configurations))
	for j, text := range shipped.Configurations {
		var err error
		if configurations[j], err = problem.ParseValues(text); err != nil {
			return false
		}
	}
	p.problem, p.columns, p.shipped = name, append(columns, fields...), true
	p.rank = ranker(shipped.Choose, shipped.Rankings, configurations)
	return true
}

func ranker[I int | uint16](choose func(func(int) float64) int, rankings [][]I, all []problem.Configuration) func(func(int) float64) []problem.Configuration {
	return func(value func(int) float64) (ranked []problem.Configuration) {
		choice := choose(value)
		if choice < 0 {
			return nil
		}
		for _, i := range rankings[choice] {
			ranked = append(ranked, all[i])
		}
		return ranked
	}
}

// Close ends what the predictor started.
func (p *Predictor) Close() {
	if p.program != nil {
		p.program.Close()
	}
}

// Problem returns the name of the predictor's problem.
func (p *Predictor) Problem() string { return p.problem }

// Attributes returns the names that a query may state.
func (p *Predictor) Attributes() (names []string) {
	for _, f := range p.columns {
		if f.Name != "" && !slices.Contains(names, f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}

// Shipped reports whether the predictor is the one that palgo comes with.
func (p *Predictor) Shipped() bool { return p.shipped }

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
	ranking := p.rank(func(column int) float64 {
		f := p.columns[column]
		_, given := query[f.Name]
		unknown := fromFile && p.program != nil && slices.Contains(p.program.Printed(), f.Name)
		if attributes.Get(f.Name).Kind() != 0 {
			return f.Number(attributes.Get(f.Name))
		} else if !given && !unknown && !slices.Contains(lacking, wanted(f)) {
			lacking = append(lacking, wanted(f))
		}
		return math.NaN()
	})
	if lacking != nil {
		return problem.Configuration{}, usage.Errorf("the predictor needs %s (or ? for a value that is unknown)", strings.Join(lacking, " "))
	}
	// The model keeps its own constraints. The spec's may be newer.
	for _, c := range ranking {
		if p.program == nil || p.program.Allows(attributes, c) {
			return c, nil
		}
	}
	return problem.Configuration{}, fmt.Errorf("the constraints allow none of the predictor's configurations for %v", attributes)
}

// wanted shows how to state an attribute.
func wanted(f problem.Field) string {
	const mostListed = 8
	switch {
	case f.Kind == problem.Bool:
		return f.Name + "=true|false"
	case f.Kind != problem.Enum:
		return f.Name + "=NUMBER"
	case len(f.Values) <= mostListed:
		return f.Name + "=" + strings.Join(f.Values, "|")
	}
	return f.Name + "=VALUE"
}

// attributes reads a query. What it states counts before what its file gives.
func (p *Predictor) attributes(ctx context.Context, query map[string]string) (problem.Values, error) {
	names := p.Attributes()
	var stated problem.Values
	for _, name := range slices.Sorted(maps.Keys(query)) {
		i := slices.IndexFunc(p.columns, func(f problem.Field) bool { return f.Name == name && name != "" })
		if i < 0 && name == spec.Input {
			continue
		} else if i < 0 {
			return stated, usage.Errorf("%q has no attribute %q%s", p.problem, name, spec.Suggest(name, names))
		}
		v, err := spec.ParseValue(p.columns[i], query[name])
		if err != nil {
			return stated, usage.Mark(err)
		}
		if v.Kind() != problem.Enum && written.IsCode(query[name]) {
			return stated, usage.Errorf("%q was learned as a number, and %s may be a code: for the number, write it without its leading zeros", name, query[name])
		}
		if slices.Contains(p.versions, name) && written.MayBeName(query[name]) {
			return stated, usage.Errorf("%q was learned as a number, and %s may be a version that was not measured: for the number, write %s", name, query[name], written.Text(v))
		}
		stated = stated.With(name, v)
	}
	file, ok := query[spec.Input]
	if !ok || slices.Contains(names, spec.Input) {
		return stated, nil
	}
	if p.program == nil {
		return stated, usage.Errorf("the attributes of a file come from a program's spec, and none is known; name it, or give the attributes")
	}
	all, err := p.program.Attributes(ctx, file, stated)
	for name, v := range stated.All() {
		all = all.With(name, v)
	}
	return all, err
}
