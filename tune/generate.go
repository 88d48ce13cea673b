package tune

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/codegen"
	"github.com/attune/attune/internal/home"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// Generate learns, and writes the predictors and the model file. It runs no
// benchmark, and the same database gives the same bytes.
func Generate(ctx context.Context, problems []*problem.Problem, o Options) (*Result, error) {
	return run(ctx, problems, o, reading, "generate", func(s *session) error { return s.learnAndGenerate(ctx) })
}

func (s *session) learnAndGenerate(ctx context.Context) error {
	if err := s.learn(ctx); err != nil || s.NoGenerate {
		return err
	}
	return s.generate(ctx)
}

// generate writes the predictors, each folder's all at once, and the model file.
func (s *session) generate(ctx context.Context) error {
	s.report("generating", "", 0)
	var models []*model.Model
	var dirs []string
	files := map[string][]codegen.File{}
	for _, j := range s.jobs {
		if j.result.Model == nil {
			continue
		}
		models = append(models, j.result.Model)
		dir, options, err := s.place.Predictors(s.Out, j.problem != nil && j.problem.Library)
		if err != nil {
			return err
		}
		if dir == "" {
			s.note("this is not inside a Go module, so only the model file was written")
			continue
		}
		file, err := codegen.Generate(j.result.Model, options)
		if err != nil {
			return fmt.Errorf("generating %s: %w", j.result.Name, err)
		}
		if files[dir] = append(files[dir], file); len(files[dir]) == 1 {
			dirs = append(dirs, dir)
		}
		if options.Register != nil && options.Register.Import != "" {
			s.note("to use the predictors, import the package in %s for its side effects", dir)
		}
	}
	s.result.Files = nil
	for _, dir := range dirs {
		if err := codegen.Write(ctx, dir, files[dir]...); err != nil {
			return err
		}
		for _, file := range files[dir] {
			s.result.Files = append(s.result.Files, filepath.Join(dir, file.Name))
		}
	}
	return s.saveModels(models)
}

// saveModels writes the model file. Models of other problems stay in it.
func (s *session) saveModels(models []*model.Model) error {
	path := home.ModelFile(s.DB)
	if old, err := os.ReadFile(path); err == nil {
		others, _ := model.Load(bytes.NewReader(old)) // a damaged file is replaced
		models = append(models, slices.DeleteFunc(others, func(other *model.Model) bool {
			return slices.ContainsFunc(models, func(m *model.Model) bool { return m.Problem == other.Problem })
		})...)
	}
	slices.SortFunc(models, func(a, b *model.Model) int { return strings.Compare(a.Problem, b.Problem) })
	var file bytes.Buffer
	if err := model.Save(&file, models...); err != nil {
		return err
	}
	s.result.Files = append(s.result.Files, path)
	return home.WriteFile(path, file.Bytes())
}
