package contract

import (
	"go/ast"
	"go/doc"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testing/testenv"
)

const module = "github.com/attune/attune"

func isInternal(path string) bool {
	return strings.HasPrefix(path, module+"/") && strings.Contains(path+"/", "/internal/")
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "go"), append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Stderr = testenv.Root(t), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return linesOf(string(out))
}

// publicPackages returns the packages that are for other modules to import.
func publicPackages(t *testing.T) []*types.Package {
	t.Helper()
	paths := slices.DeleteFunc(goList(t, "-f", `{{if ne .Name "main"}}{{if .GoFiles}}{{.ImportPath}}{{end}}{{end}}`, "./..."), func(path string) bool {
		return isInternal(path) || strings.HasPrefix(path, module+"/examples")
	})
	compiled := map[string]string{}
	for _, line := range goList(t, append([]string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...) {
		path, file, _ := strings.Cut(line, " ")
		compiled[path] = file
	}
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	var packages []*types.Package
	for _, path := range paths {
		p, err := imports.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, p)
	}
	return packages
}

// sourceOf parses the Go files of one of the module's packages, tests included.
func sourceOf(t *testing.T, path string) (*token.FileSet, []*ast.File) {
	t.Helper()
	dir := filepath.Join(testenv.Root(t), strings.TrimPrefix(path, module))
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".go" {
			file, err := parser.ParseFile(positions, filepath.Join(dir, entry.Name()), nil, parser.ParseComments)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, file)
		}
	}
	return positions, files
}

func TestAPI(t *testing.T) {
	packages := publicPackages(t)
	a := apiOf(packages...)
	t.Run("is as listed", func(t *testing.T) { checkListing(t, "api.txt", a.lines) })
	t.Run("has only types that users can name", func(t *testing.T) {
		for _, name := range a.leaks {
			t.Errorf("users can reach %s, which would freeze it unlisted", name)
		}
	})
	t.Run("has doc comments and examples", func(t *testing.T) {
		for _, p := range packages {
			positions, files := sourceOf(t, p.Path())
			checked := slices.ContainsFunc(doc.Examples(files...), func(e *doc.Example) bool { return e.Output != "" })
			if !checked && slices.ContainsFunc(p.Scope().Names(), token.IsExported) {
				t.Errorf("%s has no example with checked output", p.Path())
			}
			if d, err := doc.NewFromFiles(positions, files, p.Path()); err != nil || !strings.HasPrefix(d.Doc, "Package "+p.Name()+" ") {
				t.Errorf("%s has no doc comment that starts with its name (%v)", p.Path(), err)
			}
		}
	})
}
