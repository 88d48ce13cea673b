// Package home finds where a run's files belong: the database, the model file
// and the generated predictors.
package home

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/attune/attune/codegen"
)

// Module is Attune's own module path.
const Module = "github.com/attune/attune"

// A Place is the module around a folder.
type Place struct {
	// Root is the module's root, or the folder itself outside any module.
	Root string
	// Module is the module's path, or "" outside any.
	Module string
}

// Find returns the place of the current folder.
func Find() (Place, error) { return Around(".") }

// Around returns the place of any folder, which need not exist.
func Around(folder string) (Place, error) {
	start, err := filepath.Abs(folder)
	if err != nil {
		return Place{}, err
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
		switch {
		case err == nil:
			return Place{Root: dir, Module: modfile.ModulePath(data)}, nil
		case !errors.Is(err, fs.ErrNotExist):
			return Place{}, err
		case dir == filepath.Dir(dir):
			return Place{Root: start}, nil
		}
	}
}

// Database returns the default path of the database.
func (p Place) Database() string { return filepath.Join(p.Root, ".attune", "attune.db") }

// Columns returns the folder beside a database that holds users' columns.
func Columns(database string) string { return beside(database, ".columns") }

// ModelFile returns the path of the model file beside a database.
func ModelFile(database string) string { return beside(database, ".model.json") }

// Report returns the path of the report beside a database.
func Report(database string) string { return beside(database, ".report.html") }

// Cache returns the folder beside a database that holds models learned from it.
func Cache(database string) string { return beside(database, ".cache") }

// Arrays returns the folder beside a database that holds those of Slurm job arrays.
func Arrays(database string) string { return beside(database, ".slurm") }

func beside(database, suffix string) string {
	return strings.TrimSuffix(database, filepath.Ext(database)) + suffix
}

// Prepare makes the folder of a database. One called .attune is ours alone, and
// ignores itself in git.
func Prepare(database string) error {
	dir := filepath.Dir(database)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	ignore := filepath.Join(dir, ".gitignore")
	if _, err := os.Stat(ignore); err == nil || filepath.Base(dir) != ".attune" {
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o666)
}

// Predictors returns the folder for a problem's generated code and how to
// generate it, or "" if there is no module to put it in. Out, if set, names the
// folder. A library problem's predictor registers itself with palgo.
func (p Place) Predictors(out string, library bool) (string, codegen.Options, error) {
	palgo := filepath.Join(p.Root, "palgo")
	switch {
	case out != "":
	case p.Module == "":
		return "", codegen.Options{}, nil
	case !library:
		out = "."
	case p.Module == Module:
		out = palgo
	default:
		out = filepath.Join(p.Root, "attuned")
	}
	dir, err := filepath.Abs(out)
	if err != nil {
		return "", codegen.Options{}, err
	}
	options := codegen.Options{Package: "palgo"}
	if library {
		options.Register = &codegen.Registration{Func: "Register"}
	}
	if p.Module == Module && dir == palgo {
		return dir, options, nil
	}
	if library {
		options.Register.Import = Module + "/palgo"
	}
	options.Package, err = packageName(dir)
	return dir, options, err
}

// packageName returns the name of the package in dir, or else one made from the
// folder's name.
func packageName(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the folder for the predictors: %w", err)
	}
	for _, e := range entries {
		if name := e.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			if f, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.PackageClauseOnly); err == nil {
				return f.Name.Name, nil
			}
		}
	}
	if name := strings.ToLower(filepath.Base(dir)); token.IsIdentifier(name) && name != "_" && name != "main" {
		return name, nil
	}
	return "attuned", nil
}

// Writable returns why files cannot be made in a folder, or nil. If the folder does
// not exist, the one in which it would be made counts. It leaves nothing behind.
func Writable(dir string) error {
	// The go command ignores this name, and codegen removes one that a kill left.
	probe, err := os.MkdirTemp(dir, ".attune-")
	var failed *fs.PathError
	switch parent := filepath.Dir(dir); {
	case err == nil:
		return os.Remove(probe)
	case errors.Is(err, fs.ErrNotExist) && parent != dir && !exists(dir):
		return Writable(parent)
	case errors.As(err, &failed):
		return fmt.Errorf("%s: %w", dir, failed.Err)
	}
	return err
}

// exists is true of a link that leads nowhere, too.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
