// Command sortneon generates the arm64 kernels of the number sorts, in
// internal/algo/sort/numbers/kernel/neon. Package set has their contracts.
package main

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"go/types"

	"github.com/attune/attune/internal/asmgen/arm64"
	"github.com/attune/attune/internal/asmgen/output"
	"github.com/attune/attune/internal/asmgen/sortset"
)

//go:generate go run .

// The units of package set, in the vectors of this instruction set.
const (
	rowBytes      = 2 * arm64.VectorBytes
	strideVectors = 8
	strideBytes   = strideVectors * arm64.VectorBytes
	blockBytes    = 2 * strideBytes
)

// A file collects the kernels.
type file struct {
	arm64.File
	parameters, results []string // the places of those of the current function
}

// A width emits the kernels for signed keys that fill the given lanes.
type width struct {
	*file
	lanes arm64.Lanes
}

// size returns the bytes of a key.
func (w width) size() int { return 1 << w.lanes }

// name appends the width in bits to a function's name.
func (w width) name(base string) string { return fmt.Sprint(base, 8*w.size()) }

func main() {
	f := new(file)
	f.WriteString("//go:build !purego\n\n#include \"textflag.h\"\n")
	f.partitionTables()
	w32, w64 := width{f, arm64.S4}, width{f, arm64.D2}
	for _, w := range []width{w32, w64} {
		w.partition()
		w.partitionBlocks()
		w.networks(w.name("network"), false)
		w.merge()
		w.mergeFew()
		w.survey()
		w.recode()
		w.ascending("ascending", w.recoder)
		w.ascending("ascendingInt", w.flipper)
		w.count()
		w.fill()
		w.strain()
		w.mirror()
		w.expand()
		w.skip("skipInt", arm64.CMGE)
		w.skip("skipFloat", arm64.FCMGE)
	}
	w64.networks("networkFloat", true)
	f.narrow()
	f.widen()
	f.tag()
	f.shorts()
	output.Write(sortset.Parent+"/neon/kernels_arm64.s", f.Bytes())
	sortset.Write("NEON", "arm64")
}

// function starts a kernel with so many bytes of locals. The parameters are whole
// words, and are loaded into R0, R1 and so on.
func (f *file) function(name string, locals int) {
	signature, size := sortset.Signature(name), 0
	places := func(list *types.Tuple) (all []string) {
		for v := range list.Variables() {
			all = append(all, fmt.Sprintf("%s+%d(FP)", cmp.Or(v.Name(), "ret"), size))
			size += int(types.SizesFor("gc", "arm64").Sizeof(v.Type()))
		}
		return all
	}
	f.parameters, f.results = places(signature.Params()), places(signature.Results())
	fmt.Fprintf(f, "\nTEXT ·%s(SB), 0, $%d-%d\n", name, locals, size)
	for i, place := range f.parameters {
		f.Op("MOVD %s, R%d", place, i)
	}
}

// firstLocal is the offset from RSP of the first local that is aligned for a vector.
const firstLocal = 16

// result sets the result with that index.
func (f *file) result(i int, from string) { f.Op("MOVD %s, %s", from, f.results[i]) }

// advance sets a result to how far a register has moved from the parameter with an index.
func (f *file) advance(result int, register string, parameter int) {
	f.Op("MOVD %s, R20", f.parameters[parameter])
	f.Op("SUB R20, %s", register)
	f.result(result, register)
}

// table emits read-only bytes, of which there are a multiple of 8.
func (f *file) table(name string, data []byte) {
	f.WriteString("\n")
	for at := 0; at < len(data); at += 8 {
		fmt.Fprintf(f, "DATA %s<>+%d(SB)/8, $%#016x\n", name, at, binary.LittleEndian.Uint64(data[at:]))
	}
	fmt.Fprintf(f, "GLOBL %s<>(SB), RODATA|NOPTR, $%d\n", name, len(data))
}
