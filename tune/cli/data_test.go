//go:build cgo

package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
)

// shell runs a command line in the current folder, wants the exit status, and
// wants each text in its output.
func shell(t *testing.T, status int, line string, texts ...string) (stdout, stderr string) {
	t.Helper()
	args, err := shellquote.Split(line)
	if err != nil {
		t.Fatal(err)
	}
	var out, errs bytes.Buffer
	if got := Run(t.Context(), args, &out, &errs); got != status {
		t.Fatalf("%s: exit status %d, want %d\n%s%s", line, got, status, &out, &errs)
	}
	for _, text := range texts {
		if !strings.Contains(out.String()+errs.String(), text) {
			t.Errorf("%s: no %q in\n%s%s", line, text, &out, &errs)
		}
	}
	return out.String(), errs.String()
}

const importRuns = `import --problem zip runs.csv --attributes size --parameters '"func, type",level' --fitness 'MB/s' --goal max`

// inFolderWithRuns enters a new folder with a table in which each input has run
// two of three configurations. Above the size 100, "=fast" is the best.
func inFolderWithRuns(t *testing.T) {
	t.Chdir(t.TempDir())
	random, table := rand.New(rand.NewPCG(1, 2)), "size,\"func, type\",level,MB/s\n"
	for size := range 200 {
		rows := []string{"-O2,1,100", "-O2,9,50", fmt.Sprint("=fast,,", size+1)}
		for _, k := range random.Perm(3)[:2] {
			table += fmt.Sprintf("%d,%s\n", size, rows[k])
		}
	}
	replaceFile(t, "runs.csv", table)
}

func TestFromATableToAPredictor(t *testing.T) {
	inFolderWithRuns(t)
	shell(t, 0, importRuns+" --default 'func, type=-O2,level=9'", "200 inputs, 400 measurements")
	out, _ := shell(t, 0, "validate --problem zip --learners id3 --json")
	var r tune.Result
	if err := json.Unmarshal([]byte(out), &r); err != nil {
		t.Fatal(err)
	}
	if v := r.Problems[0].Validation; v.Share < 0.97 || v.BestSingleShare > 0.96 || v.Default.Share > 0.7 {
		t.Errorf("validation: %+v", v)
	}
	// The means of a table with gaps are over different inputs.
	if out, _ := shell(t, 0, "validate --problem zip --learners id3", "on which its choice ran"); strings.Contains(out, "of the gap") {
		t.Errorf("means are compared in:\n%s", out)
	}
	shell(t, exitUsage, "predict --problem zap size=1", `did you mean "zip"`)
	shell(t, 0, "generate --problem zip --learners id3 --out picks", "predict_zip.go")
	shell(t, 0, "predict --problem zip --model .attune/attune.model.json size=20", "-O2", "level=1")
	shell(t, 0, "predict --problem zip --model .attune/attune.model.json size=180", "=fast")

	table, hint := shell(t, 0, "export --problem zip")
	replaceFile(t, "FILE.csv", table)
	_, command, _ := strings.Cut(hint, "attune ")
	shell(t, 0, command)
	shell(t, 0, "export --problem NAME --out again.csv", "--default level=9")
	if fileText(t, "again.csv") != table || !strings.Contains(table, ",'=fast,,") {
		t.Errorf("the table does not read back, or has a formula:\n%.200s", table)
	}
	shell(t, 0, importRuns, "400 were in it already", "400 measurements")
	replaceFile(t, "runs.csv", "size,\"func, type\",level,MB/s\n500,-O3,1,70\n")
	shell(t, 0, importRuns, "401 measurements")
	shell(t, exitFailed, importRuns+" --goal min", "cannot be added", "--replace")
	shell(t, 0, importRuns+" --replace", "replaces the earlier import", "1 measurement")
}

func TestABenchmarkToolsOutputNeedsNoColumns(t *testing.T) {
	t.Chdir(t.TempDir())
	var text strings.Builder
	for size := 1; size <= 40; size++ {
		fmt.Fprintf(&text, "BenchmarkRun/go=1.2/size=%d-8 \t 100\t %d ns/op\nBenchmarkRun/go=1.20/size=%[1]d-8 \t 100\t 200 ns/op\n", size, 10*size)
	}
	replaceFile(t, "bench.txt", text.String())
	shell(t, exitFailed, "import --problem run bench.txt --attributes szie", `did you mean "size"`)
	shell(t, 0, "import --problem run bench.txt --attributes size --default go=1.2", "40 inputs, 80 measurements")
	small, _ := shell(t, 0, "predict --problem run size=3")
	large, _ := shell(t, 0, "predict --problem run size=38")
	if small != "go=1.2\n" || large != "go=1.20\n" {
		t.Errorf("the answers are %q and %q", small, large)
	}
	shell(t, exitUsage, "predict --problem run size=007", "without its leading zeros")
	shell(t, 0, "predict --problem run size=38 --json", `"1.20"`)
}

func TestMistakesInDataCommands(t *testing.T) {
	inFolderWithRuns(t)
	for line, want := range map[string]string{
		"import --problem zip runs.csv":      "--parameters and --fitness",
		"import --problem zip . --fitness x": "is a folder",
		importRuns + " --accuracy level":     "go together",
		importRuns + " --goal best":          "min or max",
		importRuns + " --input size":         `"size" is named twice`,
		importRuns + " --default levle=1":    `no parameter "levle"`,
		"export --problem a --problem b":     "one --problem",
		"export --json":                      "needs --out",
		"export --format xml":                `not "xml"`,
		"remove":                             "name the problems or the hosts",
		"merge":                              "at least one export",
	} {
		shell(t, exitUsage, line, want)
	}
	shell(t, exitFailed, importRuns+" --status state", `there is no column "state"`)
	shell(t, exitFailed, "merge runs.csv", "nothing was merged")
	shell(t, exitFailed, "remove --problem zip", "not found")
	shell(t, exitFailed, "export --out a.gz", "not found")
	shell(t, 0, "list", "Nothing is stored")
	if left, _ := filepath.Glob(".attune/*.db"); len(left) > 0 {
		t.Errorf("failures have left %v", left)
	}
}

// measuredOn makes a database with one measurement of the problem "p" on a host.
func measuredOn(t *testing.T, path, fingerprint string, fitness float64) {
	d, err := db.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	if err := d.Define(problem.Spec{Name: "p", Fitness: problem.Time}); err != nil {
		t.Fatal(err)
	}
	sitting, err := d.StartRun("p", hostinfo.Host{Fingerprint: fingerprint}, db.Settings{})
	if err == nil {
		err = d.Add(sitting, db.Record{Results: []db.Result{{Fitness: fitness}}})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestMergeListAndRemoveHosts(t *testing.T) {
	t.Chdir(t.TempDir())
	measuredOn(t, "a.db", "abc1", 0.125)
	measuredOn(t, "b.db", "abd2", 0.375)
	shell(t, 0, "export --db a.db --problem p --out a.jsonl.gz", "Wrote a.jsonl.gz")
	shell(t, exitUsage, "export --db a.db --out a.db", "is not overwritten")
	shell(t, 0, "merge a.jsonl.gz b.db", "Added: measurements 2", "abc1", "abd2")
	shell(t, 0, "merge a.db b.db .attune/attune.db --json", `"measurements": 0`)
	shell(t, exitUsage, "export --problem p", "abc1, abd2: name one")
	shell(t, 0, "export --problem p --host abd", "0.375")
	shell(t, exitUsage, "remove --host ab", "may be any of abc1, abd2")
	shell(t, exitFailed, "remove --host this", "not found")
	shell(t, 0, "remove --problems p --host abd", "Removed: measurements 1")
	shell(t, 0, "export --problem p", "0.125")

	unlock, err := db.Lock(".attune/attune.db", "attune install")
	if err != nil {
		t.Fatal(err)
	}
	defer unlock() //nolint:errcheck // the folder goes anyway
	shell(t, exitFailed, "merge b.db", `in use by "attune install"`)
	shell(t, exitFailed, "remove --problem p", `in use by "attune install"`)
	shell(t, 0, "export --out b.gz")
	if out, _ := shell(t, 0, "list --json", "abc1"); strings.Contains(out, "abd2") {
		t.Errorf("the removed host is listed: %s", out)
	}
}

func TestDataCommandsLeaveABadDatabaseAlone(t *testing.T) {
	inFolderWithRuns(t)
	measuredOn(t, "good.db", "abc1", 1)
	good := fileText(t, "good.db")
	for content, want := range map[string]string{good[:len(good)/2]: "corrupt", good[:68] + "else" + good[72:]: "not an Attune database"} {
		replaceFile(t, "bad.db", content)
		for _, line := range []string{importRuns, "merge good.db", "list", "export --out a.gz", "export --problem p", "remove --problem p"} {
			shell(t, exitFailed, line+" --db bad.db", want, "bad.db")
		}
		shell(t, exitFailed, "merge bad.db --db good.db", want, "bad.db")
		if fileText(t, "bad.db") != content {
			t.Errorf("a database that is %s has changed", want)
		}
	}
}

func TestInterruptedDataCommandsChangeNothing(t *testing.T) {
	inFolderWithRuns(t)
	measuredOn(t, "a.db", "abc1", 1)
	measuredOn(t, "b.db", "abd2", 2)
	before, _ := shell(t, 0, "list --db a.db --json")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range []string{"import --problem zip runs.csv --parameters level --fitness MB/s", "merge b.db", "remove --problem p", "export --out a.gz"} {
		if status, _, stderr := attune(ctx, line+" --db a.db"); status != exitInterrupted || !strings.Contains(stderr, "as it was") {
			t.Errorf("%s: status %d, %q", line, status, stderr)
		}
	}
	if after, _ := shell(t, 0, "list --db a.db --json"); after != before {
		t.Errorf("the database held\n%s\nand now\n%s", before, after)
	}
}

func TestExportReplacesOnlyAnEarlierExport(t *testing.T) {
	t.Chdir(t.TempDir())
	const table = "n,way,time\n1,a,1\n1,b,2\n"
	replaceFile(t, "runs.csv", table)
	replaceFile(t, "main.go", "package main\n")
	shell(t, 0, "import --problem T runs.csv --attributes n --parameters way --fitness time")
	for range 2 {
		shell(t, 0, "export --problem T --out out.csv")
		shell(t, 0, "export --out out.gz")
	}
	replaceFile(t, "out.csv", fileText(t, "out.csv")+"2,a,3\n")
	for _, line := range []string{"--out main.go", "--out runs.csv --problem T", "--out out.csv --problem T", "--out out.gz --problem T --format csv"} {
		shell(t, 1, "export "+line, "not overwritten", "--replace")
	}
	fileText(t, "main.go", "package main")
	fileText(t, "out.csv", "2,a,3")
	shell(t, 0, "export --problem T --out out.csv --replace")
}

func TestMergeTakesAnImportThatHasGrown(t *testing.T) {
	t.Chdir(t.TempDir())
	const importing = "import --problem p runs.csv --attributes python,size --parameters method --fitness time"
	replaceFile(t, "runs.csv", "python,size,method,time\n3.1,1,a,1\n3.1,1,b,2\n")
	shell(t, 0, importing)
	shell(t, 0, "export --out old.gz")
	// One column becomes text, and one has fractions.
	replaceFile(t, "runs.csv", "python,size,method,time\n3.10,1.5,a,2\n3.10,1.5,b,1\n")
	shell(t, 0, importing)
	shell(t, 0, "export --out new.gz")
	shell(t, 0, "merge old.gz", "measurements 0")
	shell(t, 0, "merge --db other.db old.gz new.gz", "measurements 4")
	shell(t, 0, "predict --db other.db python=3.10 size=1.5", "method=b")
}

func TestVersionsAreNotTakenForOtherNumbers(t *testing.T) {
	t.Chdir(t.TempDir())
	const importing = "import --replace --problem p runs.csv --attributes go --parameters method --fitness time"
	table := func(first, second string) {
		replaceFile(t, "runs.csv", fmt.Sprintf("go,method,time\n%s,a,1\n%[1]s,b,2\n%s,a,2\n%[2]s,b,1\n", first, second))
		shell(t, 0, importing)
	}
	table("1.20", "1.21")
	shell(t, 0, "predict go=1.20", "method=a")
	shell(t, exitUsage, "predict go=1.2", `no value "1.2"`)
	table("1.8", "1.9")
	shell(t, 0, "predict go=1.1", "method=a")
	shell(t, exitUsage, "predict go=1.10", "may be a version")
	table("1.21", "1.21.3")
	shell(t, 0, "predict go=1.21.3", "method=b")
	table("1.21", "tip")
	shell(t, 0, "predict go=tip", "method=b")
	table("1.5", "2.5")
	shell(t, 0, "predict go=1.50", "method=a")
}

func TestValidationTellsMeasuredInputsFromNewOnes(t *testing.T) {
	t.Chdir(t.TempDir())
	replaceFile(t, "runs.csv", "gpu,method,time\nA100,a,1\nA100,b,9\nT4,a,9\nT4,b,1\n")
	shell(t, 0, "import --problem p runs.csv --attributes gpu --parameters method --fitness time")
	shell(t, 0, "validate", "On the table's own inputs: 100.0% of the oracle", "On 2 unseen inputs: 11.1%")
	shell(t, 0, "report --out r.html")
	if page := fileText(t, "r.html"); !strings.Contains(page, "<b>100.0%</b> of the oracle on the table's own inputs") {
		t.Error("the report gives only the share on new inputs")
	}
}
