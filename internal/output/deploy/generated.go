package deploy

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/attune/attune/codegen"
)

// A Predictor is a generated file, with the host that its header names.
type Predictor struct {
	Path string
	// Host is the key of the kind of host. Both are empty for a file without a header.
	Host, CPU string
}

var hostLine = regexp.MustCompile(`(?m)^// Host: +(.*) \(([^()]*)\)\r?$`)

// Predictors lists the files in dir that hold a problem's predictors, one for
// each kind of host.
func Predictors(dir, problem string) []Predictor {
	var found []Predictor
	plain := codegen.FileName(problem)
	entries, _ := os.ReadDir(dir) // a folder that cannot be read holds none
	for _, e := range entries {
		name := e.Name()
		perHost := strings.HasPrefix(name, strings.TrimSuffix(plain, ".go")+"_on") && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
		if name != plain && !perHost {
			continue
		}
		p := Predictor{Path: filepath.Join(dir, name)}
		source, _ := os.ReadFile(p.Path)
		if match := hostLine.FindSubmatch(source); match != nil {
			p.CPU, p.Host = string(match[1]), string(match[2])
		}
		found = append(found, p)
	}
	return found
}
