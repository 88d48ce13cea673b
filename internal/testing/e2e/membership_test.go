//go:build e2e && unix

package e2e_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/tune"
)

func TestTheGoExampleInAModuleOfItsOwn(t *testing.T) {
	t.Parallel()
	const predictor = "lookup/predict_membership.go"
	origin, module := checkout(t), newFolder(t)
	for _, name := range []string{"main.go", "lookup/lookup.go", "lookup/count.go", "lookup/lookup_test.go", predictor} {
		source := origin.read("examples/membership/" + name)
		module.write(name, strings.ReplaceAll(source, home.Module+"/examples/membership", "example.com/sets"))
	}
	module.write("go.mod", strings.Replace(origin.read("go.mod"), home.Module, "example.com/sets", 1))
	module.write("go.sum", origin.read("go.sum"))
	module.run("go", "mod", "edit", "-require", home.Module+"@v0.0.0", "-replace", home.Module+"="+origin.path)
	before := module.read(predictor)

	var result tune.Result
	out := module.run("go", "run", ".", "install", "--inputs", "150", "--out", "lookup", "--json")
	if err := json.Unmarshal([]byte(out), &result); err != nil {
		t.Fatal(err)
	}
	p := result.Problems[0]
	if p.Inputs != 150 || len(p.Failures) > 0 || p.Validation.Default.Name != "algorithm=hash" || module.read(predictor) == before {
		t.Errorf("%d inputs, failures %v, and this predictor:\n%s", p.Inputs, p.Failures, module.read(predictor))
	}
	module.contains(module.run("go", "test", "-bench", "Mixed", "-benchtime", "1x", "./lookup"), "×hash")
	module.contains(module.run("go", "run", ".", "predict", "--problem", "membership", "size=5", "queries=1", "order=0.5"), "algorithm=")
}
