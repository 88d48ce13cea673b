package main

import (
	"strings"

	"github.com/attune/attune/internal/asmgen/gemm/spec"
	"github.com/attune/attune/internal/asmgen/output"
)

// A set describes a kernel.Set.
type set struct {
	Name     string // of its constant in package machine
	arch     string
	generate func() []byte
	spec.Tiles
	Slack int
}

// write writes the set's package: the assembly, and the table of it.
func (s set) write() {
	assembly := s.generate()
	t := table{set: s, Package: strings.ToLower(s.Name), Elements: spec.Elements, Has: map[string]bool{}}
	for _, kernel := range output.Find(`^TEXT ·(\w+)`, string(assembly)) {
		t.Has[kernel] = true
	}
	folder := parent + "/" + t.Package
	output.Write(folder+"/kernels_"+s.arch+".s", assembly)
	output.Template(folder+"/set_"+s.arch+".go", tableText, t)
}

// A table is a set, and the kernels that its assembly has. Plain Go does the
// packing that it lacks.
type table struct {
	set
	Package  string
	Elements []spec.Element
	Has      map[string]bool
}

const tableText = `//go:build !purego

// Package {{.Package}} holds the {{.Name}} kernels of matrix multiplication.
package {{.Package}}

import (
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/machine"
)

{{define "shape"}}kernel.Shape{Height: {{.Height}}, Bytes: {{.Bytes}}}{{end}}

// Set holds all but those that update a strip.
var Set = kernel.Set{
	Name: machine.{{.Name}},
	Tall: {{template "shape" .Tall}},
	Wide: {{template "shape" .Wide}},
	Flat: {{template "shape" .Flat}},
	Vector: {{.Vector}},
	Slack: {{.Slack}},
	Dots: [2]func(*kernel.Dots){dotsFloat32, dotsFloat64},
	CopyLines: {{if .Has.linesVector}}linesVector{{else}}kernel.PlainLines{{end}},
	CutPanels: {{if .Has.panelsVector}}panelsVector{{else}}kernel.PlainPanels{{end}},
	Transposes: [4]func(*kernel.Copy){
		{{- if .Has.transpose4}}transpose4, transpose8, transpose8, transpose16
		{{- else}}kernel.Transpose4, kernel.Transpose8, kernel.Transpose8, kernel.Transpose16{{end -}}
	},
}

// The assembly finds fields through go_asm.h, which has only this package's types.
type (
	Strip  kernel.Strip
	Update kernel.Update
	Dots   kernel.Dots
	Copy   kernel.Copy
)

{{range .Elements}}
// Strip{{.Name}} updates a strip of that type.
func Strip{{.Name}}(s *kernel.Strip)
{{end}}
func dotsFloat32(d *kernel.Dots)
func dotsFloat64(d *kernel.Dots)
{{- if .Has.linesVector}}
func linesVector(c *kernel.Copy)
{{- end}}
{{- if .Has.panelsVector}}
func panelsVector(c *kernel.Copy, width int)
{{- end}}
{{- if .Has.transpose4}}
func transpose4(c *kernel.Copy)
func transpose8(c *kernel.Copy)
func transpose16(c *kernel.Copy)
{{- end}}
`
