package codegen

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/internal/output/outfile"
)

// Write puts files in dir, which it creates if need be. It changes nothing
// unless the package compiles with all Go files in place of their old versions,
// so damaged old versions do not stand in the way. Each file is then replaced
// in one step. A file that Attune did not generate for the same problem is an error.
//
// Without a go command, outside a module, or in one that cannot yet import what
// they need, the files are type-checked against the rest of the package instead;
// what they use of other packages is taken on trust.
func Write(ctx context.Context, dir string, files ...File) (err error) {
	for i, f := range files {
		if f.Name != filepath.Base(f.Name) || !slices.Contains([]string{".go", ".h", ".py"}, filepath.Ext(f.Name)) {
			return fmt.Errorf("%q is not the name of a source file", f.Name)
		}
		if slices.ContainsFunc(files[:i], func(other File) bool { return other.Name == f.Name }) {
			return fmt.Errorf("two predictors would both be written to %s: rename one problem", f.Name)
		}
		if err := outfile.CheckGenerated(filepath.Join(dir, f.Name), outfile.ProblemOf(f.Source)); err != nil {
			return err
		}
	}
	if len(files) == 0 {
		return nil
	}
	if _, statErr := os.Stat(dir); errors.Is(statErr, fs.ErrNotExist) {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		defer func() {
			if err != nil {
				os.Remove(dir)
			}
		}()
	}
	home, err := filepath.Abs(dir)
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	if err != nil {
		return err
	}
	err = checkPackage(ctx, home, slices.DeleteFunc(slices.Clone(files), func(f File) bool { return filepath.Ext(f.Name) != ".go" }))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("%s is unchanged, as it does not compile with the new predictors: %w", dir, err)
	}
	for _, f := range files {
		if err := outfile.Write(filepath.Join(home, f.Name), f.Source); err != nil {
			return err
		}
	}
	return nil
}

// checkPackage returns an error unless the package in dir compiles with some Go files in place.
func checkPackage(ctx context.Context, dir string, files []File) error {
	if len(files) == 0 {
		return nil
	}
	if !inModule(ctx, dir) || !canImport(ctx, dir, files) {
		return typeCheck(dir, files)
	}
	stage, err := newStage(dir)
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	for _, f := range files {
		if err := os.WriteFile(filepath.Join(stage, f.Name), f.Source, 0o666); err != nil {
			return err
		}
	}
	return compile(ctx, dir, stage, files)
}

// newStage makes a folder in dir that the go command and git ignore. It removes
// those that killed runs left behind.
func newStage(dir string) (string, error) {
	const prefix, abandoned = ".attune-", 10 * time.Minute
	entries, _ := os.ReadDir(dir) // making the folder reports what is wrong
	for _, e := range entries {
		number, ours := strings.CutPrefix(e.Name(), prefix)
		if info, err := e.Info(); ours && number != "" && strings.Trim(number, "0123456789") == "" && err == nil && time.Since(info.ModTime()) > abandoned {
			os.RemoveAll(filepath.Join(dir, e.Name()))
		}
	}
	stage, err := os.MkdirTemp(dir, prefix)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(stage, ".gitignore"), []byte("*\n"), 0o666); err != nil {
		return "", errors.Join(err, os.RemoveAll(stage))
	}
	return stage, nil
}

func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	return cmd
}

// inModule reports whether there is a go command, and it finds a module around dir.
func inModule(ctx context.Context, dir string) bool {
	out, err := goCommand(ctx, dir, "env", "GOMOD").Output()
	path := strings.TrimSpace(string(out))
	return err == nil && path != "" && path != os.DevNull
}

// canImport reports whether the module around dir provides what the files import.
func canImport(ctx context.Context, dir string, files []File) bool {
	paths := []string{"math"}
	for _, file := range files {
		if f, err := parser.ParseFile(token.NewFileSet(), file.Name, file.Source, parser.ImportsOnly); err == nil {
			for _, spec := range f.Imports {
				if path := strings.Trim(spec.Path.Value, "\"`"); !slices.Contains(paths, path) {
					paths = append(paths, path)
				}
			}
		}
	}
	return len(paths) == 1 || goCommand(ctx, dir, append([]string{"list", "-deps", "--"}, paths...)...).Run() == nil
}

// compile builds the package in dir as if the staged files were in it.
func compile(ctx context.Context, dir, stage string, files []File) error {
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for _, f := range files {
		overlay.Replace[filepath.Join(dir, f.Name)] = filepath.Join(stage, f.Name)
	}
	text, err := json.Marshal(overlay)
	if err != nil {
		return err
	}
	path := filepath.Join(stage, "overlay.json")
	if err := os.WriteFile(path, text, 0o666); err != nil {
		return err
	}
	// Listing with -export compiles without linking, even a main package.
	out, err := goCommand(ctx, dir, "list", "-export", "-buildvcs=false", "-f", "{{if false}}{{end}}", "-overlay", path, ".").CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, bytes.TrimSpace(bytes.ReplaceAll(out, []byte(filepath.Base(stage)+string(filepath.Separator)), nil)))
	}
	return nil
}

// typeCheck returns the first error in the new files that shows without their imports.
func typeCheck(dir string, files []File) error {
	isNew := func(name string) bool {
		return slices.ContainsFunc(files, func(f File) bool { return f.Name == name })
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	positions := token.NewFileSet()
	var parsed []*ast.File
	for _, entry := range entries {
		name := entry.Name()
		if isNew(name) || filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if built, err := build.Default.MatchFile(dir, name); err != nil || !built {
			continue
		}
		f, err := parser.ParseFile(positions, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		parsed = append(parsed, f)
	}
	// The new files come last, so that a clash of names is laid at their door.
	imports := map[token.Pos]bool{}
	for _, file := range files {
		f, err := parser.ParseFile(positions, file.Name, file.Source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, spec := range f.Imports {
			imports[spec.Path.Pos()] = true
		}
		parsed = append(parsed, f)
	}
	var first error
	config := types.Config{Error: func(err error) {
		var e types.Error
		if first == nil && errors.As(err, &e) && !imports[e.Pos] && isNew(positions.Position(e.Pos).Filename) {
			first = err
		}
	}}
	// Check's own result is the first error anywhere, which is a missing import.
	_, _ = config.Check(dir, positions, parsed, nil)
	return first
}
