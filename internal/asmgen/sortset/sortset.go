// Package sortset makes a kernel set of the number sorts from its assembly.
//
// A kernel has the name of its field in package set, with a small first letter, and
// for a field of Keys the bits of a key after it. It has the signature of that field.
package sortset

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/internal/asmgen/output"
)

// Parent is the folder that holds the sets.
const Parent = "sort/numbers/kernel"

// fields holds the kernels of the types Set and Keys, in their order.
var fields = readContract()

type field struct {
	name, owner string
	signature   *types.Signature
}

func (f field) kernel() string { return strings.ToLower(f.name[:1]) + f.name[1:] }

func readContract() (all []field) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "set.go", output.Read(Parent+"/set/set.go"), 0)
	output.Check(err)
	contract, err := new(types.Config).Check("set", files, []*ast.File{file}, nil)
	output.Check(err)
	for _, owner := range []string{"Set", "Keys"} {
		for f := range contract.Scope().Lookup(owner).Type().Underlying().(*types.Struct).Fields() {
			if signature, ok := f.Type().Underlying().(*types.Signature); ok {
				all = append(all, field{f.Name(), owner, signature})
			}
		}
	}
	return all
}

// Signature returns that of a kernel.
func Signature(kernel string) *types.Signature {
	i := slices.IndexFunc(fields, func(f field) bool {
		return slices.Contains([]string{f.kernel(), f.kernel() + "32", f.kernel() + "64"}, kernel)
	})
	if i < 0 {
		log.Fatalf("package set has no field for the kernel %s", kernel)
	}
	return fields[i].signature
}

// Write writes the declarations and the table of the named set, whose assembly has
// been written, and lists it among the others. A function in the set's folder that is
// named like wrappedPartition32 takes the place of a kernel.
func Write(name, arch string) {
	folder := Parent + "/" + strings.ToLower(name)
	kernels := output.Find(`^TEXT ·(\w+)`, output.Read(folder+"/kernels_"+arch+".s"))
	var declarations, wrappers []string
	for _, k := range kernels {
		declarations = append(declarations, "func "+k+strings.TrimPrefix(Signature(k).String(), "func"))
	}
	sources, _ := filepath.Glob(output.Algo + folder + "/*.go") // the pattern is sound
	for _, source := range sources {
		wrappers = append(wrappers, output.Find(`^func (wrapped\w+)`, output.Read(folder+"/"+filepath.Base(source)))...)
	}
	rows := func(owner, bits string) (text string) {
		for _, f := range fields {
			switch wrapper, kernel := "wrapped"+f.name+bits, f.kernel()+bits; {
			case f.owner != owner:
			case slices.Contains(wrappers, wrapper):
				text += f.name + ": " + wrapper + ",\n"
			case slices.Contains(kernels, kernel):
				text += f.name + ": " + kernel + ",\n"
			}
		}
		return text
	}
	output.Template(folder+"/set_"+arch+".go", setText, struct {
		Name, Package, Contract, Keys32, Keys64, Others string
		Declarations                                    []string
	}{name, strings.ToLower(name), output.Import + Parent + "/set", rows("Keys", "32"), rows("Keys", "64"), rows("Set", ""), declarations})
	output.ListSets(Parent, Parent, false, "")
}

const setText = `//go:build !purego

// Package {{.Package}} holds the {{.Name}} kernels of the number sorts.
package {{.Package}}

import "{{.Contract}}"

// Set holds them all.
var Set = set.Set{
	Keys: [2]set.Keys{ {
		{{.Keys32}}}, {
		{{.Keys64}}} },
	{{.Others}}}
{{range .Declarations}}
//go:noescape
{{.}}
{{end}}`
