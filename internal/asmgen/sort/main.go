// Command sort generates the AVX2 and AVX-512 kernels of internal/algo/sort/numbers/kernel,
// and the plain Go sorting networks that stand in for them. Package kernel/set has
// the contract of each kernel.
package main

import (
	"flag"
	"log"
	"strings"

	"github.com/attune/attune/internal/asmgen/amd64"
	"github.com/attune/attune/internal/asmgen/sortset"
)

// avo has one global context, so each set takes a process.
//go:generate go run . AVX2
//go:generate go run . AVX512

func main() {
	flag.Parse()
	name := flag.Arg(0)
	vectorBytes = map[string]int{"AVX2": ymmBytes, "AVX512": zmmBytes}[name]
	if vectorBytes == 0 {
		log.Fatal("usage: sort AVX2|AVX512")
	}
	for _, w := range []width{w32, w64} {
		if avx512() {
			partitionHeld(w)
			partitionBlocksAhead(w, false)
			partitionBlocksAhead(w, true)
			maskedNetworks(w)
		} else {
			partition(w)
			partitionBlocks(w, false)
			partitionBlocks(w, true)
			paddedNetworks(w)
		}
		merge(w)
		mergeFew(w)
		survey(w)
		recode(w)
		count(w)
		fill(w)
		ascending(w, "ascending", w.recoder)
		ascending(w, "ascendingInt", w.flipper)
		strain(w)
		mirror(w)
		expand(w)
		skip(w, "skipInt", w.below)
		skip(w, "skipFloat", w.belowOrNaN)
	}
	if !avx512() {
		floatNetworks()
	}
	narrow()
	widen()
	tag()
	shorts()
	amd64.Write(sortset.Parent + "/" + strings.ToLower(name) + "/kernels_amd64.s")
	sortset.Write(name, "amd64")
	writeScalarNetworks()
}
