// Command gemm writes the kernel sets in the folders of internal/algo/gemm/kernel.
//
// The kernels find the fields of their arguments through go_asm.h, so the Go
// declarations are the only description of the layout.
package main

import (
	"fmt"

	"github.com/attune/attune/internal/asmgen/gemm/neon"
	"github.com/attune/attune/internal/asmgen/gemm/spec"
	"github.com/attune/attune/internal/asmgen/gemm/x86"
	"github.com/attune/attune/internal/asmgen/output"
)

//go:generate go run .

var sets = []set{
	{"SSE2", "amd64", x86.SSE2, spec.Small, 0},
	{"AVX2", "amd64", x86.AVX2, spec.Small, 32},
	{"AVX512", "amd64", x86.AVX512, spec.Large, 0},
	{"NEON", "arm64", neon.Generate, spec.Small, 32},
}

const parent = "gemm/kernel"

func main() {
	for _, s := range sets {
		s.write()
	}
	var strips string
	for _, e := range spec.Elements {
		strips += fmt.Sprintf(stripsText, e.Name)
	}
	output.ListSets(parent+"/sets", parent, true, strips)
}

// stripsText is the table of one element type's strips.
const stripsText = `
var strips%[1]s = kernel.Strips{
	machine.Plain: kernel.Strip%[1]s,
	{{- range $name, $package := .Sets}}
	machine.{{$name}}: {{$package}}.Strip%[1]s,
	{{- end}}
}
`
