package contract

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testenv"
)

const module = "github.com/attune/attune"

var update = flag.Bool("update", false, "rewrite api.txt")

// publicPackages returns the packages that another module can import.
func publicPackages(t *testing.T) []*types.Package {
	list := func(args ...string) []string {
		cmd := exec.Command(testenv.Program(t, "go"), append([]string{"list"}, args...)...)
		cmd.Dir, cmd.Stderr = testenv.Root(t), os.Stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
	}
	paths := slices.DeleteFunc(list("-f", `{{if ne .Name "main"}}{{if .GoFiles}}{{.ImportPath}}{{end}}{{end}}`, "./..."), func(path string) bool {
		return isInternal(path) || strings.HasPrefix(path, module+"/examples")
	})
	compiled := map[string]string{}
	for _, line := range list(append([]string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...) {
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

func isInternal(path string) bool {
	return strings.HasPrefix(path, module+"/") && strings.Contains(path, "/internal/")
}

// A listing has a line for each exported name, field and method. It includes the
// internal types that those lead to, since users can reach their fields too.
type listing struct {
	lines []string
	seen  map[types.Object]bool
}

func short(p *types.Package) string { return strings.TrimPrefix(p.Path(), module+"/") }

func (l *listing) add(o types.Object) {
	if l.seen[o] {
		return
	}
	l.seen[o] = true
	qualify := func(p *types.Package) string {
		if p == o.Pkg() {
			return ""
		}
		return short(p)
	}
	line := func(text string) { l.lines = append(l.lines, short(o.Pkg())+": "+text) }
	named, isNamed := o.Type().(*types.Named)
	if _, isType := o.(*types.TypeName); !isType || !isNamed {
		text := types.ObjectString(o, qualify)
		if c, ok := o.(*types.Const); ok {
			text += " = " + c.Val().ExactString()
		}
		line(text)
		l.follow(o.Type())
		return
	}
	name := types.TypeString(named, qualify)
	if s, ok := named.Underlying().(*types.Struct); ok {
		line("type " + name + " struct")
		for i := range s.NumFields() {
			if f := s.Field(i); f.Exported() {
				line(strings.TrimSpace(fmt.Sprintf("type %s struct, %s %s %s", name, f.Name(), types.TypeString(f.Type(), qualify), s.Tag(i))))
			}
		}
	} else {
		line("type " + name + " " + types.TypeString(named.Underlying(), qualify))
	}
	l.follow(named.Underlying())
	for m := range named.Methods() {
		if m.Exported() {
			l.add(m)
		}
	}
}

// follow adds the internal types that t leads to.
func (l *listing) follow(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if o := t.Origin().Obj(); o.Pkg() != nil && isInternal(o.Pkg().Path()) {
			l.add(o)
		}
	case *types.Struct:
		for f := range t.Fields() {
			if f.Exported() {
				l.follow(f.Type())
			}
		}
	case *types.Signature:
		for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			l.follow(v.Type())
		}
	case interface{ Elem() types.Type }:
		l.follow(t.Elem())
	}
}

func TestAPI(t *testing.T) {
	l := &listing{seen: map[types.Object]bool{}}
	for _, p := range publicPackages(t) {
		for _, name := range p.Scope().Names() {
			if token.IsExported(name) {
				l.add(p.Scope().Lookup(name))
			}
		}
	}
	slices.Sort(l.lines)
	if *update {
		if err := os.WriteFile("api.txt", []byte(strings.Join(l.lines, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile("api.txt")
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range listed {
		if !slices.Contains(l.lines, line) {
			t.Errorf("gone or changed, which breaks users: %s", line)
		}
	}
	for _, line := range l.lines {
		if !slices.Contains(listed, line) {
			t.Errorf("not in api.txt (if it is meant for users, run with -update): %s", line)
		}
	}
}
