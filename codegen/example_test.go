package codegen_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/attune/attune/codegen"
	"github.com/attune/attune/model"
)

func ExampleGenerate() {
	m := &model.Model{
		Problem:        "lookup",
		Attributes:     []model.Attribute{{Name: "size", Kind: model.Int}},
		Configurations: []model.Configuration{{Text: "algorithm=scan"}, {Text: "algorithm=hash"}},
		Rankings:       [][]int{{0, 1}, {1, 0}},
		Tree:           model.Tree{{Column: 0, Threshold: 16, Yes: 1, No: 2}, {Ranking: 0}, {Ranking: 1}},
	}
	file, err := codegen.Generate(m, codegen.Options{Package: "sets"})
	if err != nil {
		log.Fatal(err)
	}
	// codegen.Write would put the file in a package. This prints its main function.
	fmt.Println(file.Name)
	for part := range strings.SplitSeq(string(file.Source), "\n\n") {
		if strings.Contains(part, "func predict_Lookup_choose(") {
			fmt.Println(part)
		}
	}
	// Output:
	// predict_lookup.go
	// // predict_Lookup_choose returns the choice for an input, as an index into predict_Lookup_rankings.
	// func predict_Lookup_choose(in predict_Lookup_attributes) int {
	// 	if in.size <= 16 {
	// 		return 0 // algorithm=scan
	// 	}
	// 	return 1 // algorithm=hash
	// }
}
