package deploy

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"strconv"
	"strings"
)

var revisionLine = regexp.MustCompile(`(?m)^// Revision: +(\S+)`)

// Inspect returns the revision of the code that a predictor was measured on, and
// the configurations that it ranks. A damaged file has none.
func (p Predictor) Inspect() (revision string, configurations []string) {
	source, err := os.ReadFile(p.Path)
	if err != nil {
		return "", nil
	}
	file, err := parser.ParseFile(token.NewFileSet(), p.Path, source, parser.SkipObjectResolution)
	if err != nil {
		return "", nil
	}
	if match := revisionLine.FindSubmatch(source); match != nil {
		revision = string(match[1])
	}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok && strings.HasSuffix(spec.Names[0].Name, "_configurations") {
			configurations = stringsIn(spec)
		}
	}
	return revision, configurations
}

func stringsIn(node ast.Node) (texts []string) {
	for part := range ast.Preorder(node) {
		if literal, ok := part.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value) // the parser has checked it
			texts = append(texts, text)
		}
	}
	return texts
}
