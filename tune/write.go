package tune

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/codegen"
	"github.com/attune/attune/db"
	train "github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/outfile"
	"github.com/attune/attune/model"
)

// checkFolders finds out before measuring whether the predictors can be written.
func (s *session) checkFolders() error {
	if s.NoGenerate {
		return nil
	}
	for _, j := range s.jobs {
		dir, _, err := s.place.Predictors(s.Out, j.problem.Library)
		if err != nil {
			return err
		}
		if dir == "" {
			continue
		}
		if err := home.Writable(dir); err != nil {
			return fmt.Errorf("the predictors cannot be written: %w; name another folder with --out", err)
		}
		if err := outfile.CheckGenerated(filepath.Join(dir, codegen.FileName(j.problem.Name)), j.problem.Name); err != nil {
			return err
		}
	}
	return nil
}

// write writes the predictors, each folder's all at once, and the model file.
func (g *generation) write(ctx context.Context) error {
	g.progress("generating", "", 0)
	g.result.Files = nil
	var library, own []*model.Model
	for _, r := range g.learned {
		from := r.Model.Provenance
		switch {
		case r.library:
			library = append(library, r.Model)
		case deploy.Nearest(g.models(), r.Name) == r.Model:
			// Code that imports nothing cannot tell hosts apart.
			own = append(own, r.Model)
		}
		if from.Fingerprint != "" && from.Fingerprint != train.HostKey(g.host) {
			g.note("there are predictors for the host %s (%s)", from.Fingerprint, from.Host)
		}
	}
	if err := g.writeFolder(ctx, library, true); err != nil {
		return err
	}
	if err := g.writeFolder(ctx, own, false); err != nil {
		return err
	}
	return g.saveModels()
}

// writeFolder writes the predictors of palgo's problems, or of others.
func (g *generation) writeFolder(ctx context.Context, models []*model.Model, library bool) error {
	if len(models) == 0 {
		return nil
	}
	dir, options, err := g.place.Predictors(g.Out, library)
	if err != nil {
		return err
	}
	if dir == "" {
		g.note("this is not inside a Go module, so only the model file was written")
		if library {
			g.note("to use it, set ATTUNE_MODEL=%s, or give that path to palgo.LoadModel", home.ModelFile(g.database))
		}
		return nil
	}
	var files []codegen.File
	var superseded []string
	for _, m := range models {
		options.PerHost = library && len(g.kindsOf(m.Problem)) > 1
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
		err = g.writePackage(ctx, dir, options.Package, files)
	} else {
		err = g.writeFiles(ctx, dir, files)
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

// hasOwnFile reports whether a problem's predictor for a kind of host is in dir
// under the name that it has among several.
func hasOwnFile(dir, problem, host string) bool {
	return slices.ContainsFunc(deploy.Predictors(dir, problem), func(p deploy.Predictor) bool {
		return p.Host == host && filepath.Base(p.Path) != codegen.FileName(problem)
	})
}

// kindsOf returns the keys of the kinds of host that have runs of a problem.
func (g *generation) kindsOf(problem string) (keys []string) {
	for _, k := range g.kinds {
		if slices.Contains(k.Problems, problem) {
			keys = append(keys, k.Key)
		}
	}
	return keys
}

func (g *generation) writeFiles(ctx context.Context, dir string, files []codegen.File) error {
	if err := codegen.Write(ctx, dir, files...); err != nil {
		return err
	}
	for _, file := range files {
		g.result.Files = append(g.result.Files, filepath.Join(dir, file.Name))
	}
	return nil
}

// writePackage writes predictors that register with palgo from outside it, with
// the measurements and the go:generate line that reproduce them.
func (g *generation) writePackage(ctx context.Context, dir, name string, files []codegen.File) error {
	p, err := deploy.Open(ctx, dir, name)
	if err != nil {
		return err
	}
	if note := p.Require(ctx); note != "" {
		g.note("%s", note)
	}
	// Validation adds rows that change no predictor, and should not change the package.
	_, err = os.Stat(deploy.ExportFile(dir))
	changed := err != nil || slices.ContainsFunc(files, func(f codegen.File) bool {
		old, _ := os.ReadFile(filepath.Join(dir, f.Name))
		return !bytes.Equal(old, f.Source)
	})
	if changed {
		// The export comes first: from it, go generate completes a run that was killed.
		if err := g.writeExport(dir); err != nil {
			return err
		}
	}
	if err := g.writeFiles(ctx, dir, append([]codegen.File{p.Directive(g.flags)}, files...)); err != nil {
		return err
	}
	if line := p.Import(); line != "" {
		g.note("to use the predictors, commit %s and add this line to your main package: %s", filepath.Base(dir), line)
	} else {
		g.note("to use the predictors, move %s into your module and import it for its side effects", dir)
	}
	return nil
}

// writeExport writes the measurements of the problems that have predictors in dir.
func (g *generation) writeExport(dir string) error {
	var filter db.Filter
	for _, k := range g.kinds {
		for _, name := range k.Problems {
			if len(deploy.Predictors(dir, name)) > 0 || slices.ContainsFunc(g.learned, func(r learned) bool { return r.library && r.Name == name }) {
				filter.Problems = append(filter.Problems, name)
			}
		}
	}
	var export bytes.Buffer
	filter.Problems = slices.Compact(slices.Sorted(slices.Values(filter.Problems)))
	if err := g.db.Export(&export, filter); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	g.result.Files = append(g.result.Files, deploy.ExportFile(dir))
	return outfile.Replace(deploy.ExportFile(dir), export.Bytes(), "an export", db.IsExport)
}

// saveModels writes the model file. Its models of other problems stay in it, and
// so do those of the database's other hosts.
func (g *generation) saveModels() error {
	models, path := g.models(), home.ModelFile(g.database)
	if old, err := os.ReadFile(path); err == nil {
		others, _ := model.Load(bytes.NewReader(old)) // a damaged file is replaced
		models = append(models, slices.DeleteFunc(others, func(other *model.Model) bool {
			host := other.Provenance.Fingerprint
			return slices.ContainsFunc(models, func(m *model.Model) bool {
				return m.Problem == other.Problem && (m.Provenance.Fingerprint == host || !slices.Contains(g.kindsOf(m.Problem), host))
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
	if err := home.Prepare(g.database); err != nil {
		return err
	}
	g.result.Files = append(g.result.Files, path)
	return outfile.Write(path, file.Bytes())
}
