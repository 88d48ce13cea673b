package program_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/attune/attune/db"
	"github.com/attune/attune/tune"
)

// On the short files, the cost of "low" is less, and on the long ones that of "high".
const filesSpec = `name = "Files"
inputs = "data/*"
describe = ["helper", "count", "lines", "{input}"]
command = ["helper", "{way}"]
stdin = "{input}"
fitness = "cost"
[attributes]
lines = { type = "int" }
[parameters.way]
values = { low = "copy", "high one" = ["print", "cost=5"], broken = ["warn", "no luck", "exit", 1] }
default = "low"
`

func (f folder) tune(args ...string) (*tune.ProblemResult, string) {
	f.Helper()
	var result tune.Result
	must(0, json.Unmarshal([]byte(f.attune(0, append([]string{"tune", "spec.toml", "--json", "--learners", "id3", "--budget", "1m"}, args...)...)), &result))
	return result.Problems[0], strings.Join(result.Notes, "\n")
}

func TestFromASpecToPredictions(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	for i := range 20 {
		f.write(fmt.Sprint("data/", i), strings.Repeat(fmt.Sprintf("cost=%d\n", 1+i%2*8), 1+i%2*50+i))
	}
	f.write("spec.toml", filesSpec)
	result, _ := f.tune()
	if len(result.Failures) != 1 || !strings.HasSuffix(result.Failures[0].Message, "no luck") || result.Validation.Share != 1 {
		t.Errorf("failures %+v, validation %+v", result.Failures, result.Validation)
	}
	f.write("long", strings.Repeat("cost=9\n", 70))
	for want, args := range map[string][]string{
		"way=low\n":        {"--problem", "Files", "size=20", "lines=3"},
		"way=high one\n":   {"--problem", "Files", "--input", "long"},
		`"way": "low"`:     {"--model", ".attune/attune.model.json", "--json", "size=2e1", "lines=3"},
		`"way": "high one`: {"--model", ".attune/attune.model.json", "--json", "--spec", "spec.toml", "--input", "long"},
	} {
		f.contains(f.attune(0, append([]string{"predict"}, args...)...), want)
	}
	f.contains(f.attune(2, "predict", "--problem", "Files", "liens=3"), `did you mean "lines"?`)
	f.contains(f.attune(2, "predict", "--problem", "Files", "lines=1,5"), "must be a number")
	f.contains(f.attune(2, "predict", "--problem", "Files"), "the predictor needs")

	// Each answer must come before the next query is sent.
	cmd := f.command("predict", "--problem", "Files")
	queries, answers := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
	must(0, cmd.Start())
	for _, exchange := range [][2]string{
		{"size=20 lines=3\r", "way=low"}, {"3", "error="}, {`input="long"`, `way="high one"`}, {`{"size": 20, "lines": 3}`, "way=low"},
	} {
		fmt.Fprintln(queries, exchange[0])
		f.contains(must(answers.ReadString('\n')), exchange[1])
	}
	queries.Close()
	if cmd.Wait() == nil {
		t.Error("a wrong query did not show in the exit status")
	}

	f.contains(f.attune(0, "validate", "--problem", "Files"), "100.0%")
	f.write("spec.toml", strings.Replace(filesSpec, `"count"`, `"append", "ran", "", "count"`, 1))
	f.contains(f.attune(1, "validate", "--problem", "Files"), "has changed since it was tuned")
	must(0, os.Remove(f.path("spec.toml")))
	must(0, os.RemoveAll(f.path("data")))
	f.contains(f.attune(0, "generate", "--problem", "Files", "--out", "out"), "predict_files.go")
	f.contains(f.read("out/predict_files.go"), "func predict_Files_Way(")
	f.contains(f.attune(0, "predict", "--problem", "Files", "size=20", "lines=3"), "way=low")
	f.contains(f.attune(1, "predict", "--problem", "Files", "--input", "long"), "needs its spec")
}

func TestWhatASecondRunKeeps(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("data", "")
	text := "name = 'Grows'\ninputs = 'data'\nstdin = '{input}'\nsources = 'source'\ncommand = ['helper', 'print', 'cost={a}', 'print', '1']\nfitness = 'cost'\n[parameters]\na = [3, 2]\n"
	step := func(note, best string, measurements int) {
		t.Helper()
		f.write("spec.toml", text)
		result, notes := f.tune("--runs", "2")
		f.contains(notes, note)
		if !strings.Contains(result.Overall, best) || result.Measurements != measurements {
			t.Errorf("%s: the best is %s, after %d measurements", note, result.Overall, result.Measurements)
		}
	}
	f.write("source", "1")
	step("", `a="2"`, 2)
	text = strings.Replace(text, "'1']", "'{b}']", 1) + "b = { values = ['cost=1', 1], default = 1 }\n"
	f.write("source", "2")
	step(`kept as those of b="1", though source has changed`, `b="cost=1"`, 4)
	text = strings.NewReplacer("'cost={a}'", "'cost=-{a}'", "'cost=1', ", "").Replace(text)
	step(`"command" has changed`, `a="3" b="1"`, 2)
	f.write("source", "3")
	step("the file source has changed", `a="3" b="1"`, 2)
}

func TestAnAddedAttributeIsFoundForOldInputs(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	text := "name = 'Grows'\ncommand = ['helper', 'print', 'cost={a}']\nfitness = 'cost'\nparameters.a = [1, 2]\nattributes.n = { min = 1, max = 999 }\n"
	inputs := func(added string) []db.Input {
		text += added
		f.write("spec.toml", text)
		f.tune("--inputs", "12")
		d := must(db.OpenReadOnly(f.path(".attune/attune.db")))
		defer d.Close()
		return must(d.Load("Grows", must(d.Hosts())[0].Fingerprint)).Inputs
	}
	old := len(inputs(""))
	for _, in := range inputs("attributes.again = {}\ndescribe = ['helper', 'print', 'again={n}']\n") {
		if in.Values[1] != in.Values[0] {
			t.Errorf("the attributes of an input are %v", in.Values)
		}
	}
	// Nothing tells what a drawn attribute was before it was declared.
	for _, in := range inputs("attributes.skew = [1, 2]\n")[:old] {
		if in.Values[1] != in.Values[0] || !math.IsNaN(in.Values[2]) {
			t.Errorf("the attributes of an old input are %v", in.Values)
		}
	}
}

func TestFailingEverywhereStopsEarly(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	const text = "name = 'Bad'\ncommand = ['helper', 'warn', 'no licence', 'exit', '{code}']\nparameters.code = { min = 1, max = 99 }"
	f.write("spec.toml", text)
	f.contains(f.attune(1, "tune", "spec.toml", "--budget", "1h"), "failed", "no licence")
	f.write("spec.toml", strings.Replace(text, "helper", "./absent", 1))
	f.contains(f.attune(1, "tune", "spec.toml"), "absent")
	f.write("spec.toml", strings.Replace(text, "{code}", "{cdoe}", 1))
	f.contains(f.attune(1, "tune", "spec.toml"), "spec.toml, line 2", `"code"?`)
}

func TestPredictingFromAnImportedTable(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	// A second import must replace the model that was kept of the first.
	for _, best := range []int{1, 4} {
		table := "n,threads,seconds\n"
		for n := range 16 {
			table += fmt.Sprintf("%d,%d,1\n%[1]d,2,2\n", n, best)
		}
		f.attune(0, "import", "--replace", "--problem", "runs", f.write("runs.csv", table), "--attributes", "n", "--parameters", "threads", "--fitness", "seconds")
		f.contains(f.attune(0, "predict", "--problem", "runs", "n=3"), fmt.Sprintf("threads=%d\n", best))
	}
	f.contains(f.attune(2, "predict", "--problem", "other", "n=3"), "no problem")
}
