// Package emit writes learned models where they are used: as generated code, and
// as the model file.
package emit

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/codegen"
	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/outfile"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// A Destination says where predictors go.
type Destination struct {
	Place home.Place
	// Out is the folder that the user named, if any.
	Out string
	// Language is Go if it is empty.
	Language codegen.Language
	// Database is the user's, beside which the model file lies.
	Database string
	// Flags are those of a generated package's go:generate line.
	Flags []string
}

// A Predictor is a problem's model for one kind of host. Library says that the
// problem is one of palgo's.
type Predictor struct {
	Model   *model.Model
	Library bool
}

// Written lists the files that were written, and what the user should know.
type Written struct{ Files, Notes []string }

// Check finds out whether the problems' predictors can be written, and writes nothing.
func Check(to Destination, problems []*problem.Problem) error {
	if err := to.checkModelFile(); err != nil {
		return err
	}
	for _, p := range problems {
		dir, _, err := to.Place.Predictors(to.Out, library.Has(p))
		if err != nil {
			return err
		}
		if dir == "" {
			continue
		}
		if err := home.Writable(dir); err != nil {
			return fmt.Errorf("the predictors cannot be written: %w; name another folder with --out", err)
		}
		if err := outfile.CheckGenerated(filepath.Join(dir, codegen.FileName(p.Name)), p.Name); err != nil {
			return err
		}
	}
	return nil
}

func (to Destination) inGo() bool { return to.Language == "" || to.Language == codegen.Go }

// folder returns where the predictors of palgo's problems or of others go, and how
// to generate them. Only Go needs a module.
func (to Destination) folder(library bool) (string, codegen.Options, error) {
	if to.inGo() {
		return to.Place.Predictors(to.Out, library)
	}
	dir, err := filepath.Abs(to.Out)
	return dir, codegen.Options{Language: to.Language}, err
}

// Write writes the predictors, each folder's all at once, and the model file. They
// were learned from d, which may be a temporary database.
func Write(ctx context.Context, to Destination, d *db.DB, predictors []Predictor) (Written, error) {
	if err := to.checkModelFile(); err != nil {
		return Written{}, err
	}
	kinds, err := deploy.Kinds(d)
	if err != nil {
		return Written{}, err
	}
	w := &writer{Destination: to, db: d, kinds: kinds, predictors: predictors}
	var library, own []*model.Model
	for _, p := range predictors {
		switch {
		case p.Library && to.inGo():
			library = append(library, p.Model)
		case deploy.Nearest(w.models(), p.Model.Problem) == p.Model:
			// Code that imports nothing cannot tell hosts apart.
			own = append(own, p.Model)
		}
	}
	if err := w.writeFolder(ctx, library, true); err != nil {
		return w.Written, err
	}
	if err := w.writeFolder(ctx, own, false); err != nil {
		return w.Written, err
	}
	err = w.saveModels()
	return w.Written, err
}

type writer struct {
	Destination
	Written
	db         *db.DB
	kinds      []*deploy.Kind
	predictors []Predictor
}

func (w *writer) note(format string, args ...any) {
	w.Notes = append(w.Notes, fmt.Sprintf(format, args...))
}

func (w *writer) models() []*model.Model {
	return lists.Map(w.predictors, func(p Predictor) *model.Model { return p.Model })
}

// writeFolder writes the predictors of palgo's problems, or of others.
func (w *writer) writeFolder(ctx context.Context, models []*model.Model, library bool) error {
	if len(models) == 0 {
		return nil
	}
	dir, options, err := w.folder(library)
	if err != nil {
		return err
	}
	if dir == "" {
		remedy := "for Go source, give --out FOLDER"
		if library {
			remedy = fmt.Sprintf("to use it, set ATTUNE_MODEL=%s, or give that path to palgo.LoadModel", home.ModelFile(w.Database))
		}
		w.note("outside a Go module, only the model file is written; %s", remedy)
		return nil
	}
	var files []codegen.File
	var superseded []string
	for _, m := range models {
		options.PerHost = library && len(w.kindsOf(m.Problem)) > 1
		file, err := codegen.Generate(m, options)
		if err != nil {
			return fmt.Errorf("generating %s: %w", m.Problem, err)
		}
		files = append(files, file)
		for _, old := range deploy.Predictors(dir, m.Problem) {
			if library && old.Host == m.Provenance.Fingerprint && filepath.Base(old.Path) != file.Name {
				superseded = append(superseded, old.Path)
			}
		}
	}
	if library && options.Register.Import != "" {
		err = w.writePackage(ctx, dir, options.Package, files)
	} else {
		err = w.writeFiles(ctx, dir, files)
	}
	for _, path := range superseded {
		// In a clone, go generate has yet to open the file. The host's new one
		// registers after it, and the next run without go generate removes it.
		if pending := os.Getenv("GOFILE") != "" && options.Register.Import == "" && options.PerHost; err == nil && !pending {
			err = os.Remove(path)
		}
	}
	return err
}

// HasOwnFile reports whether a problem's predictor for a kind of host is in dir
// under the name that it has among several.
func HasOwnFile(dir, problem, host string) bool {
	return slices.ContainsFunc(deploy.Predictors(dir, problem), func(p deploy.Predictor) bool {
		return p.Host == host && filepath.Base(p.Path) != codegen.FileName(problem)
	})
}

// kindsOf returns the keys of the kinds of host that have runs of a problem.
func (w *writer) kindsOf(problem string) (keys []string) {
	for _, k := range w.kinds {
		if slices.Contains(k.Problems, problem) {
			keys = append(keys, k.Key)
		}
	}
	return keys
}

func (w *writer) writeFiles(ctx context.Context, dir string, files []codegen.File) error {
	if err := codegen.Write(ctx, dir, files...); err != nil {
		return err
	}
	for _, file := range files {
		w.Files = append(w.Files, filepath.Join(dir, file.Name))
	}
	return nil
}

// writePackage writes predictors that register with palgo from outside it, with
// the measurements and the go:generate line that reproduce them.
func (w *writer) writePackage(ctx context.Context, dir, name string, files []codegen.File) error {
	p, err := deploy.Open(ctx, dir, name)
	if err != nil {
		return err
	}
	if note := p.Require(ctx); note != "" {
		w.Notes = append(w.Notes, note)
	}
	// Validation adds rows that change no predictor, and should not change the package.
	_, err = os.Stat(deploy.ExportFile(dir))
	changed := err != nil || slices.ContainsFunc(files, func(f codegen.File) bool {
		old, _ := os.ReadFile(filepath.Join(dir, f.Name))
		return !bytes.Equal(old, f.Source)
	})
	if changed {
		// The export comes first: from it, go generate completes a run that was killed.
		if err := w.writeExport(dir); err != nil {
			return err
		}
	}
	if err := w.writeFiles(ctx, dir, append([]codegen.File{p.Directive(w.Flags)}, files...)); err != nil {
		return err
	}
	if line := p.Import(); line != "" {
		w.note("to use the predictors, commit %s and add this line to your main package: %s", filepath.Base(dir), line)
	} else {
		w.note("to use the predictors, move %s into your module and import it for its side effects", dir)
	}
	return nil
}

// writeExport writes the measurements of the problems that have predictors in dir.
func (w *writer) writeExport(dir string) error {
	var filter db.Filter
	for _, k := range w.kinds {
		for _, name := range k.Problems {
			if len(deploy.Predictors(dir, name)) > 0 || slices.ContainsFunc(w.predictors, func(p Predictor) bool { return p.Library && p.Model.Problem == name }) {
				filter.Problems = append(filter.Problems, name)
			}
		}
	}
	var export bytes.Buffer
	filter.Problems = lists.Distinct(filter.Problems)
	if err := w.db.Export(&export, filter); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	w.Files = append(w.Files, deploy.ExportFile(dir))
	return outfile.Replace(deploy.ExportFile(dir), export.Bytes(), "an export", db.IsExport)
}

// checkModelFile lets pass one that is damaged, as long as it starts as ours do.
func (to Destination) checkModelFile() error {
	return outfile.Check(home.ModelFile(to.Database), "a model file", modelFileStart.Match)
}

var modelFileStart = regexp.MustCompile(`^\s*\{\s*"format"\s*:\s*"attune-model"`)

// saveModels writes the model file. Its models of other problems stay in it, and
// so do those of the database's other hosts.
func (w *writer) saveModels() error {
	models, path := w.models(), home.ModelFile(w.Database)
	if old, err := os.ReadFile(path); err == nil {
		others, _ := model.Load(bytes.NewReader(old)) // a damaged file is replaced
		models = append(models, slices.DeleteFunc(others, func(other *model.Model) bool {
			host := other.Provenance.Fingerprint
			return slices.ContainsFunc(models, func(m *model.Model) bool {
				return m.Problem == other.Problem && (m.Provenance.Fingerprint == host || !slices.Contains(w.kindsOf(m.Problem), host))
			})
		})...)
	}
	slices.SortFunc(models, func(a, b *model.Model) int {
		return cmp.Or(strings.Compare(a.Problem, b.Problem), strings.Compare(a.Provenance.Fingerprint, b.Provenance.Fingerprint))
	})
	var file bytes.Buffer
	if err := model.Save(&file, models...); err != nil {
		return err
	}
	if err := home.Prepare(w.Database); err != nil {
		return err
	}
	w.Files = append(w.Files, path)
	return outfile.Write(path, file.Bytes())
}
