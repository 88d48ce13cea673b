// Importer is a module of its own that has tuned palgo. It sorts, and tells which
// predictor chose the algorithm. docs/tuning/deploying.md walks through it.
package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/palgo"

	_ "example.com/importer/attuned" // written by attune install
)

func main() {
	keys := rand.Perm(100_000)
	var d palgo.Decision
	palgo.Sort(keys, palgo.Explain(&d))
	fmt.Printf("sorted: %v, by %s\n", slices.IsSorted(keys), d.Algorithm)
	fmt.Printf("%s predictor of host %s; this kind of host: %v\n", d.Model.Source, d.Model.Host, d.Model.SameHost)
}
