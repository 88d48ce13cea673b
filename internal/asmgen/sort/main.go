// Command sort generates the AVX2 and AVX-512 kernels of internal/algo/sort/numbers/kernel,
// and the plain Go sorting networks that stand in for them. Package kernel/set has
// the contract of each kernel.
package main

import (
	"flag"
	"log"

	. "github.com/mmcloughlin/avo/build"
)

//go:generate go run . -pkg avx2 -out ../../algo/sort/numbers/kernel/avx2/kernels_amd64.s -stubs ../../algo/sort/numbers/kernel/avx2/kernels_amd64.go -scalar ../../algo/sort/numbers/kernel/network_scalar.go
//go:generate go run . -pkg avx512 -out ../../algo/sort/numbers/kernel/avx512/kernels_amd64.s -stubs ../../algo/sort/numbers/kernel/avx512/kernels_amd64.go

func main() {
	scalar := flag.String("scalar", "", "write the plain Go networks to this `file`")
	flag.Parse()
	if flag.Lookup("pkg").Value.String() == "avx512" {
		vectorBytes = zmmBytes
	}
	ConstraintExpr("amd64,!purego")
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
	Generate()
	if *scalar == "" {
		return
	}
	if err := writeScalarNetworks(*scalar); err != nil {
		log.Fatal(err)
	}
}
