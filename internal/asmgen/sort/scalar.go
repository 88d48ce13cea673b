package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/attune/attune/internal/asmgen/output"
	"github.com/attune/attune/internal/asmgen/sortset"
	"github.com/attune/attune/internal/asmgen/straight"
)

// scalarSizes lists the sizes of the plain Go networks, in keys.
var scalarSizes = []int{4, 8, 12, 16}

// writeScalarNetworks writes straight-line Go that sorts a few keys with
// conditional moves.
func writeScalarNetworks() {
	var b bytes.Buffer
	b.WriteString("package kernel\n")
	for _, n := range scalarSizes {
		fmt.Fprintf(&b, "\nfunc scalarNetwork%d[K Key](x *[%[1]d]K) {\n", n)
		places := make([]string, n)
		for i := range places {
			places[i] = fmt.Sprintf("x[%d]", i)
		}
		next := 0
		sorted := straight.OddEvenSort(places, func(u, v string) (lo, hi string) {
			lo, hi = fmt.Sprint("k", next), fmt.Sprint("k", next+1)
			next += 2
			fmt.Fprintf(&b, "%s, %s := order(%s, %s)\n", lo, hi, u, v)
			return lo, hi
		})
		fmt.Fprintf(&b, "%s = %s\n}\n", strings.Join(places, ", "), strings.Join(sorted, ", "))
	}
	output.Write(sortset.Parent+"/network_scalar.go", b.Bytes())
}
