package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
	"github.com/attune/attune/tune/internal/status"
)

func fileText(t *testing.T, path string, texts ...string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range texts {
		if !strings.Contains(string(data), text) {
			t.Errorf("no %q in %s", text, path)
		}
	}
	return string(data)
}

func replaceFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func validationIn(t *testing.T, out string) (inputs int, share float64) {
	t.Helper()
	var r tune.Result
	if err := json.Unmarshal([]byte(out), &r); err != nil || r.Problems[0].Validation == nil {
		t.Fatalf("%v in:\n%s", err, out)
	}
	return r.Problems[0].Validation.Inputs, r.Problems[0].Validation.Share
}

const smallRun = " --budget 1m --inputs 60 --no-search --no-active --learners id3"

func TestReportAgreesWithTheInstallAndChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, "report", 1, "run the install first")
	inputs, share := validationIn(t, expect(t, "install --json"+smallRun, 0, "attune.report.html"))
	fileText(t, ".attune/attune.report.html", "<b>"+phrase.Percent(share), "Measured on", "training inputs, log scale")

	database := fileText(t, ".attune/attune.db")
	if n, s := validationIn(t, expect(t, "report --json --out pages/r.html", 0)); n != inputs || phrase.Percent(s) != phrase.Percent(share) {
		t.Errorf("the report has %v on %d inputs, and the install %v on %d", s, n, share, inputs)
	}
	fileText(t, "pages/r.html", "<b>"+phrase.Percent(share), "in the database", ">order<")
	expect(t, "report --learners neural --out pages/r.html", 0, "Wrote pages/r.html")
	fileText(t, "pages/r.html", "dense layers", "not the one in use")
	expect(t, "report --out pages", 2, "is a folder")
	expect(t, "report --out .attune/attune.db", 2, "is not overwritten")
	for _, name := range []string{"main.go", "index.html"} {
		replaceFile(t, name, "<!DOCTYPE html><title>Mine</title>")
		expect(t, "report --out "+name, 2, "is not overwritten")
		fileText(t, name, "Mine")
	}
	replaceFile(t, ".attune/attune.model.json", `{"mine": true}`)
	expect(t, "generate", 1, "is not overwritten")
	expect(t, "install", 1, "is not overwritten")
	fileText(t, ".attune/attune.model.json", "mine")
	if fileText(t, ".attune/attune.db") != database {
		t.Error("the database has changed")
	}
}

func TestReportAdmitsThatNothingWasValidated(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, "measure"+smallRun, 0)
	expect(t, "report", 0, "no validation inputs are stored")
	fileText(t, ".attune/attune.report.html", "which flatters it")
}

func TestMinShare(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, "validate --min-share 95", 2, "from 0 to 1")
	expect(t, "measure"+smallRun, 0)
	expect(t, "validate --min-share 0.5", 0, "of the oracle")
	code, stdout, stderr := attune(t.Context(), "validate --min-share 0.95 --learners single --json")
	if _, share := validationIn(t, stdout); code != 1 || share >= 0.95 || !strings.Contains(stderr, "crossover gets 0.") {
		t.Errorf("status %d at a share of %v:\n%s", code, share, stderr)
	}
	if shortfall(&tune.Result{Problems: []*tune.ProblemResult{{Name: "unscored"}}}, 0) == nil {
		t.Error("a problem without a figure passes")
	}
}

func TestStatusSaysWhatFitsAndWhatToRun(t *testing.T) {
	t.Chdir(t.TempDir())
	const line, file = "status --out made", "made/predict_crossover.go"
	expect(t, line, 0, "no: there is no predictor", "attune install --problems crossover --out made")
	expect(t, "measure"+smallRun, 0)
	expect(t, line, 0, "attune generate --problems crossover --out made")
	expect(t, "generate --out made", 0)
	expect(t, line, 0, "yes", "There is nothing to run")

	source := fileText(t, file)
	replaceFile(t, file, source[:len(source)/2])
	expect(t, line, 0, "no: the file is damaged", "attune generate")
	replaceFile(t, file, regexp.MustCompile(`(?m)^// Host:.*`).ReplaceAllString(source, "// Host:     Z80 (0123)"))
	expect(t, line, 0, "another kind of host", "Z80", "attune generate")
	replaceFile(t, file, source)

	revised := synthetic.Crossover()
	revised.Revision = func(c problem.Configuration) int { return strings.Count(c.String(), "blocked") }
	state, err := status.Of([]*problem.Problem{revised}, "", "made")
	if err != nil {
		t.Fatal(err)
	}
	if p := state.Predictors[0]; p.Fits || !strings.Contains(p.Reason, "code has changed") || p.Run != "install" {
		t.Errorf("after a revision: %+v", p)
	}
}

func TestStatusJudgesShippedPredictors(t *testing.T) {
	t.Chdir(t.TempDir())
	here := table.HostKey(hostinfo.Probe())
	for _, c := range []struct {
		host     string
		revision int
		reason   string
	}{{here, 0, ""}, {"elsewhere", 0, "another kind of host"}, {here, 1, "code has changed"}} {
		var file bytes.Buffer
		packer := gzip.NewWriter(&file)
		fmt.Fprintf(packer, `{"host": %q, "configurations": [{"text": "algorithm=plain", "revision": %d}]}`, c.host, c.revision)
		packer.Close()
		p := synthetic.Crossover()
		library.Add(p, file.Bytes())
		state, err := status.Of([]*problem.Problem{p}, "", "")
		if err != nil {
			t.Fatal(err)
		}
		if got := state.Predictors[0]; got.Source != "shipped" || got.Fits != (c.reason == "") || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%+v gives %+v", c, got)
		}
	}
}

func TestCommandsDefaultToWhatIsStored(t *testing.T) {
	t.Chdir(t.TempDir())
	table := "size,codec,seconds\n"
	for size := 1; size <= 30; size++ {
		table += fmt.Sprintf("%d,small,%d\n%d,large,15\n", size, size, size)
	}
	replaceFile(t, "runs.csv", table)
	const layout = " runs.csv --attributes size --parameters codec --fitness seconds"
	expect(t, "import --problem zip"+layout, 0)
	for line, want := range map[string]string{
		"learn --learners id3": "zip: 30 inputs", "validate --learners id3": "of the oracle", "report --learners id3": "report.html",
		"generate --learners id3 --out made": "predict_zip.go", "predict size=29": "codec=large", "export --format csv": "seconds",
	} {
		if out := expect(t, line, 0, want); strings.Contains(out, "crossover") {
			t.Errorf("attune %s speaks of a problem that is not stored:\n%s", line, out)
		}
	}
	expect(t, "import --problem other"+layout, 0)
	expect(t, "predict size=29", 2, `["other" "zip"]; name one`)
}
