package output

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ListSets writes the variable sets into a package, for each architecture. It holds
// the kernel sets in the folders of parent, and that of parent itself if it has a plain one.
// The template more follows it, and may range over .Sets.
func ListSets(folder, parent string, plain bool, more string) {
	files, err := filepath.Glob(Algo + parent + "/*/kernels_*.s")
	Check(err)
	packages := map[string]map[string]string{} // by architecture, and by the constant of package machine
	for _, file := range files {
		arch := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), "kernels_"), ".s")
		if packages[arch] == nil {
			packages[arch] = map[string]string{}
		}
		name := filepath.Base(filepath.Dir(file))
		packages[arch][strings.ToUpper(name)] = name
	}
	write := func(arch, constraint string) {
		Template(folder+"/sets_"+arch+".go", setsText+more, struct {
			Constraint, Package, Parent string
			Plain                       bool
			Sets                        map[string]string
		}{constraint, path.Base(folder), Import + parent, plain, packages[arch]})
	}
	for arch := range packages {
		write(arch, "!purego")
	}
	write("other", "!("+strings.Join(slices.Sorted(maps.Keys(packages)), " || ")+") || purego")
}

const setsText = `//go:build {{.Constraint}}

package {{.Package}}

{{if or .Plain .Sets}}import (
	{{if .Plain}}"{{.Parent}}"{{end}}
	{{- range .Sets}}
	"{{$.Parent}}/{{.}}"
	{{- end}}
	"github.com/attune/attune/internal/run/machine"
){{end}}

var sets = table{
	{{- if .Plain}}
	machine.Plain: &kernel.Plain,
	{{- end}}
	{{- range $name, $package := .Sets}}
	machine.{{$name}}: &{{$package}}.Set,
	{{- end}}
}
`
