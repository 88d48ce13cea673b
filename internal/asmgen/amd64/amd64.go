// Package amd64 holds what the generators share that use avo's global context.
package amd64

import (
	"flag"
	"path"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/output"
)

// Kernel starts a function that needs no frame.
func Kernel(name, signature string) { build.TEXT(name, build.NOSPLIT, signature) }

// Leave ends a function that has used AVX.
func Leave() {
	build.VZEROUPPER()
	build.RET()
}

// Integer loads a parameter that is one, or a pointer.
func Integer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// Argument returns where a parameter is. Floats are read from there: build.Load would
// emit an SSE move, which stalls for some 100 ns once an AVX register is in use.
func Argument(name string) operand.Mem {
	p, err := build.Param(name).Resolve()
	output.Check(err)
	return p.Addr
}

// Write writes all the functions to a file below [output.Algo], and returns their
// declarations in Go.
func Write(file string) []string {
	build.ConstraintExpr("!purego")
	output.Write(file, nil) // for its folder
	output.Check(flag.Set("out", output.Algo+file))
	build.Generate()
	_, text, _ := strings.Cut(output.Read(file), "\n\n") // without avo's header
	output.Write(file, []byte(text))
	return output.Find(`^// (func .*)$`, text)
}

// WriteAVX2 writes the functions into a package, with a variable vector that says
// whether they may be called. runs is the method of machine.AVX2 that tells.
func WriteAVX2(folder, runs string) {
	data := struct {
		Package, Runs string
		Declarations  []string
	}{path.Base(folder), runs, Write(folder + "/avx2_amd64.s")}
	output.Template(folder+"/avx2_amd64.go", `//go:build !purego

package {{.Package}}

import "github.com/attune/attune/internal/run/machine"

// vector says whether the assembly kernels are in use.
var vector = machine.AVX2.{{.Runs}}()
{{range .Declarations}}
//go:noescape
{{.}}
{{end}}`, data)
	output.Template(folder+"/avx2_other.go", `//go:build !amd64 || purego

package {{.Package}}

// There are no assembly kernels, and the functions below are never called.
const vector = false
{{range .Declarations}}
{{.}} { panic("palgo: this build has no vector kernels") }
{{end}}`, data)
}
