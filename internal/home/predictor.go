package home

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/attune/attune/codegen"
	"github.com/attune/attune/model"
)

// A Predictor is what a generated file says of itself.
type Predictor struct {
	Path string
	// Damaged says that the file is not what the generator wrote.
	Damaged bool
	// Host is the key of the machine that measured, and CPU its processor.
	Host, CPU      string
	Revision       string
	Configurations []string
}

// FindPredictor returns a problem's generated predictor in dir: the one for the
// given host, if there are several.
func FindPredictor(dir, problem, host string) (found Predictor, ok bool) {
	usual := codegen.FileName(problem)
	entries, _ := os.ReadDir(dir) // a folder that is not there holds none
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), strings.TrimSuffix(usual, ".go")) || filepath.Ext(e.Name()) != ".go" {
			continue
		}
		p, name := readPredictor(filepath.Join(dir, e.Name()))
		if name != model.Printable(problem) && e.Name() != usual {
			continue
		}
		if !ok || p.Damaged || p.Host == host && !found.Damaged {
			found, ok = p, true
		}
	}
	return found, ok
}

// readPredictor also returns the problem's name, as it is printed.
func readPredictor(path string) (p Predictor, problem string) {
	p = Predictor{Path: path, Damaged: true}
	source, err := os.ReadFile(path)
	if err != nil {
		return p, ""
	}
	header, _, _ := strings.Cut(string(source), "\npackage ")
	field := func(name string) string {
		_, rest, _ := strings.Cut(header, "\n// "+name+":")
		value, _, _ := strings.Cut(rest, "\n")
		return strings.TrimSpace(value)
	}
	p.Revision = field("Revision")
	if host := field("Host"); strings.Contains(host, " (") {
		at := strings.LastIndex(host, " (")
		p.CPU, p.Host = host[:at], strings.TrimSuffix(host[at+len(" ("):], ")")
	}
	if file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution); err == nil {
		p.Configurations = configurationsIn(file)
		p.Damaged = len(p.Configurations) == 0
	}
	return p, field("Problem")
}

func configurationsIn(file *ast.File) (texts []string) {
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); !ok || !strings.HasSuffix(spec.Names[0].Name, "_configurations") {
			continue
		}
		for part := range ast.Preorder(node) {
			if literal, ok := part.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text, _ := strconv.Unquote(literal.Value) // the parser has checked it
				texts = append(texts, text)
			}
		}
	}
	return texts
}
