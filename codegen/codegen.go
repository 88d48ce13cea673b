// Package codegen turns a model into source code, and puts that in place safely.
//
// A problem's predictor is one self-contained file in Go, C or Python that makes
// exactly the model's choices. In Go it imports at most math and the package that
// it registers with, and allocates nothing. For a problem "zip" with a parameter
// "level" it declares
//
//	func predict_Zip_for(in predict_Zip_attributes) (predict_Zip_parameters, bool)
//	func predict_Zip_Level(attributes…) int // and so on, for each parameter
//	func predict_Zip(attributes…) int       // an index into predict_Zip_rankings
//
// and helpers whose names start with predict_Zip_ and a lower-case letter. One that
// registers itself has only predict_Zip, which takes the attributes as one function.
package codegen

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"go/format"
	"go/token"
	"strings"
	"text/template"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/model"
)

// Options say where the generated file will live. All but Language are for Go alone.
type Options struct {
	// Language is Go if it is empty.
	Language Language
	// Package is the name in the file's package clause.
	Package string
	// Register is nil if the file is not to register itself.
	Register *Registration
	// PerHost adds the model's fingerprint to the names of the file and of what
	// it declares, so that a package can hold a problem's predictors for several hosts.
	PerHost bool
}

// Registration makes a file's init function call Func(Predictor{…}), where
// Predictor is a struct with the fields of palgo.Predictor. Without a Func, the file
// declares that value as a variable named after the problem, such as Sort.
type Registration struct {
	Import string // path of the package that declares both; empty for the file's own
	Func   string // such as "Register"
}

// File is a generated source file.
type File struct {
	Name   string // such as "predict_sort.go"
	Source []byte
}

// Generate returns a model's predictor. The same model and options give the same bytes.
func Generate(m *model.Model, o Options) (File, error) {
	o.Language = cmp.Or(o.Language, Go)
	if err := cmp.Or(o.Language.Check(), m.Validate()); err != nil {
		return File{}, err
	}
	g := newGenerator(m, o)
	source, err := g.source()
	if err != nil {
		return File{}, fmt.Errorf("predictor of %q: %w", m.Problem, err)
	}
	return File{g.fileName, source}, nil
}

// A generator writes one file. Its exported fields and methods are for the templates.
type generator struct {
	*model.Model
	Options
	syntax
	fileName string
	// Name is that of the main function, with which the other names start.
	Name string
	// Used lists the columns that the model refers to. Generated code numbers
	// them in this order, so that it does not depend on the others.
	Used []int
	// Inputs and Outputs name the attributes and the parameters in the language.
	Inputs, Outputs []field
	// Lookups holds the lists of numbers that the values of enums stand for.
	Lookups [][]float64

	inputOf []int           // for each column, its index in Inputs
	fetched []int           // the columns that are in variables
	needed  map[string]bool // helpers and imports
}

func newGenerator(m *model.Model, o Options) *generator {
	if o.Language != Go {
		o = Options{Language: o.Language}
	}
	g := &generator{Model: m, Options: o, syntax: syntaxes[o.Language], Used: m.Columns(), needed: map[string]bool{}}
	g.Name = "predict_" + fileStem(m.Problem)
	g.fileName = g.Name + g.extension
	if o.Language == Go {
		g.Name, g.fileName = funcName(m.Problem), FileName(m.Problem)
	}
	if o.PerHost {
		host := hostSuffix(m.Provenance.Fingerprint)
		g.Name, g.fileName = g.Name+host, strings.TrimSuffix(g.fileName, ".go")+host+".go"
	}
	g.nameFields()
	return g
}

//go:embed templates
var templates embed.FS

func (g *generator) source() ([]byte, error) {
	if err := g.checkNames(); err != nil {
		return nil, err
	}
	name := string(g.Language) + ".tmpl"
	t, err := template.New(name).Funcs(template.FuncMap{
		"number": number, "numbers": g.numbers, "ints": g.ints, "quote": g.quote, "remark": g.remark,
		"need": g.need, "needs": func(helper string) bool { return g.needed[helper] },
	}).ParseFS(templates, "templates/"+name)
	if err != nil {
		return nil, err
	}
	// The first pass finds out which helpers and imports the second has to write.
	var source bytes.Buffer
	for range 2 {
		source.Reset()
		if err := t.Execute(&source, g); err != nil {
			return nil, err
		}
	}
	if g.Language == Go {
		return format.Source(source.Bytes())
	}
	return source.Bytes(), nil
}

func (g *generator) checkNames() error {
	if g.Language != Go {
		return nil
	}
	names := []string{g.Package}
	if g.Register != nil {
		names = append(names, cmp.Or(g.Register.Func, g.Variable()))
		for _, column := range g.Used {
			a := g.Attributes[column]
			if strings.ContainsAny(a.Name, "@:") || strings.Contains(strings.Join(a.Values, ""), ",") {
				return fmt.Errorf("attribute %q cannot be registered: its name has an @ or a colon, or a value has a comma", a.Name)
			}
		}
	}
	for _, name := range names {
		if !token.IsIdentifier(name) || name == "_" {
			return fmt.Errorf("%q is not a Go identifier", name)
		}
	}
	return nil
}

// Variable returns the name of the variable that holds the predictor.
func (g *generator) Variable() string {
	return strings.TrimPrefix(g.Name, "predict_")
}

// need notes that the file needs a helper or an import, and returns its name.
func (g *generator) need(name string) string {
	g.needed[name] = true
	return name
}

// Header returns the comment that opens the file.
func (g *generator) Header() string {
	p, cv := g.Provenance, g.Provenance.CrossValidation
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, g.comment+" "+fmt.Sprintf(format, args...)) }
	add("Code generated by attune. DO NOT EDIT.\n")
	add("Problem:  %s", g.remark(g.Problem))
	add("Learner:  %s, trained on %s", g.remark(p.Learner), phrase.Count(p.Inputs, "input"))
	if p.Host != "" || p.Fingerprint != "" {
		add("Host:     %s (%s)", g.remark(p.Host), g.remark(p.Fingerprint))
	}
	if p.Revision != "" {
		add("Revision: %s", g.remark(p.Revision))
	}
	if cv.Folds == 0 {
		add("Not cross-validated.")
		return strings.Join(lines, "\n")
	}
	add("Accuracy: %.1f%% ± %.1f%% in %d-fold cross-validation; %.1f%% of choices within 3%% of the best",
		100*cv.Accuracy, 100*cv.CI95, cv.Folds, 100*cv.NearAccuracy)
	loss := fmt.Sprintf("%.4g ± %.2g", cv.Loss, cv.LossCI95)
	if cv.Relative {
		loss = fmt.Sprintf("%.2f%% ± %.2f%%", 100*cv.Loss, 100*cv.LossCI95)
	}
	add("Loss:     %s against the best, attributes and prediction included", loss)
	if cv.Satisfaction < 1 {
		add("Goal:     met on %.1f%% of inputs", 100*cv.Satisfaction)
	}
	return strings.Join(lines, "\n")
}
