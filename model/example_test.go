package model_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/attune/attune/model"
)

// Any program can follow the model file that an install writes.
func ExampleLoad() {
	models, err := model.Load(strings.NewReader(`{"format": "attune-model", "version": 1, "models": [{
		"problem": "lookup",
		"attributes": [{"name": "size", "kind": "int"}],
		"configurations": [{"text": "algorithm=scan"}, {"text": "algorithm=hash"}],
		"rankings": [[0, 1], [1, 0]],
		"tree": [{"column": 0, "threshold": 16, "yes": 1, "no": 2}, {"ranking": 0}, {"ranking": 1}]}]}`))
	if err != nil {
		log.Fatal(err)
	}
	m := models[0]
	fmt.Print(m.Text())

	attributes := map[string]float64{"size": 500}
	choice := m.Choose(func(column int) float64 { return attributes[m.Attributes[column].Name] })
	fmt.Println("for 500:", m.Configurations[m.Rankings[choice][0]].Text)
	// Output:
	// if size <= 16:
	//   algorithm=scan
	// else:
	//   algorithm=hash
	// for 500: algorithm=hash
}
