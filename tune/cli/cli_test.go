package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/tune"
)

func TestMain(m *testing.M) {
	tune.Serve(synthetic.All()...)
	os.Exit(m.Run())
}

func attune(ctx context.Context, line string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = Run(ctx, strings.Fields(line), &out, &errs, synthetic.Crossover())
	return status, out.String(), errs.String()
}

func expect(t *testing.T, line string, status int, texts ...string) string {
	t.Helper()
	got, stdout, stderr := attune(t.Context(), line)
	shown := stdout
	if status != 0 {
		shown = stderr
	}
	if got != status {
		t.Fatalf("attune %s: status %d, want %d\n%s%s", line, got, status, stdout, stderr)
	}
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			t.Errorf("attune %s: no %q in:\n%s", line, text, shown)
		}
	}
	return stdout
}

func TestMistakesChangeNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, text := range map[string]string{
		"instal":                       "install",
		"install now":                  `"now"`,
		"install --fast":               "--fast",
		"install --budget 30":          "with its unit",
		"install --budget 0s":          "positive",
		"install --budget 1ms":         "at least 1s",
		"install --problems srot":      "there are crossover",
		"learn --problems crosover":    `did you mean "crossover"`,
		"predict --problem Crossover":  `did you mean "crossover"`,
		"tune":                         "needs the file of one spec",
		"tune a.toml --data b.csv":     "unknown flag",
		"install --algorithms bogo":    `no algorithm "bogo"`,
		"install --learners oracle":    "oracle",
		"install --select luck":        `"luck"`,
		"install --inputs -1":          "negative",
		"install --fix block=0":        `"block" is 0`,
		"install --fix colour=red":     `no parameter "colour"`,
		"install --suite paper":        `no suite "paper"`,
		"import somewhere":             "needs a name",
		"import --problem crossover .": "is taken",
	} {
		expect(t, line, exitUsage, text)
	}
	expect(t, "install --data missing.csv", exitFailed, "missing.csv")
	expect(t, "import --problem x missing", exitFailed, "missing")
	expect(t, "learn", exitFailed, "run the install first")
	expect(t, "validate", exitFailed, "run the install first")
	expect(t, "generate", 0, "nothing was changed")
	expect(t, "status", 0, "Nothing is stored")
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, c := range (&app{problems: synthetic.All()}).commands() {
		if !strings.HasPrefix(c.Example, "  attune "+c.Name()) || c.Flag("json") == nil {
			t.Errorf("%s has no example, or no --json", c.Name())
		}
		for line := range strings.Lines(c.Example) {
			line, _, _ = strings.Cut(line, "<")
			words, fresh := strings.Fields(line), (&app{}).commands()
			shown := fresh[slices.IndexFunc(fresh, func(c *cobra.Command) bool { return c.Name() == words[1] })]
			if err := errors.Join(shown.ParseFlags(words[2:]), shown.ValidateArgs(shown.Flags().Args())); err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
}

func TestAFolderThatCannotBeWrittenIsFoundBeforeMeasuring(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Symlink("gone/folder", "link"); err != nil {
		t.Skip(err)
	}
	expect(t, "install --budget 1h --out link/predictors", exitFailed, "cannot be written")
	expect(t, "install --out link/predictors --slurm --dry-run", exitFailed, "cannot be written")
	expect(t, "install --inputs 5 --no-search --out link/predictors --no-generate", 0)
}

func TestStepsOneByOne(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("go.mod", []byte("module example.com/m\n\ngo 1.26\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	expect(t, "host", 0, "Fingerprint")
	expect(t, "measure --inputs 60 --no-search --learners id3,bayes --select accuracy", 0, "crossover: 60 inputs")
	expect(t, "learn --curve", 0, "bayes", "(chosen)", "training inputs")
	expect(t, "generate --out fast", 0, "Wrote "+filepath.Join("fast", "predict_crossover.go"))
	expect(t, "validate", 0, "unseen inputs", "dynamic oracle", "one-level", "static oracle", "one at random", "number of landmarks")
	expect(t, "status --out fast", 0, "this one", "generated")
	expect(t, "validate --problem other", exitUsage, `no problem "other"`)
	if ignore, _ := os.ReadFile(".attune/.gitignore"); string(ignore) != "*\n" {
		t.Errorf(".gitignore = %q", ignore)
	}

	unlock, err := db.Lock(".attune/attune.db", "attune measure")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "install", exitFailed, "attune measure")
	expect(t, "status", 0, "this one")
	if err := unlock(); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if status, stdout, stderr := attune(ctx, "install"); status != exitInterrupted || stdout != "" || !strings.Contains(stderr, "is kept") {
		t.Errorf("interrupted: status %d, %q, %q", status, stdout, stderr)
	}
}

func TestJSONHasTheFixedFields(t *testing.T) {
	t.Chdir(t.TempDir())
	type object = map[string]json.RawMessage
	has := func(raw json.RawMessage, fields string) object {
		t.Helper()
		var o object
		if err := json.Unmarshal(raw, &o); err != nil {
			t.Fatal(err)
		}
		for _, field := range strings.Fields(fields) {
			if o[field] == nil {
				t.Fatalf("no field %q in %s", field, raw)
			}
		}
		return o
	}
	list := func(raw json.RawMessage) (items []json.RawMessage) {
		if err := json.Unmarshal(raw, &items); err != nil {
			t.Fatal(err)
		}
		return items
	}
	first := func(line string) object {
		return has(list(has([]byte(expect(t, line, 0)), "problems")["problems"])[0], "name inputs measurements chosen learners")
	}
	p := first("install --inputs 60 --no-search --json")
	for i, name := range []string{`"id3"`, `"neural"`, `"bayes"`} {
		if l := has(list(p["learners"])[i], "name folds accuracy ci95"); string(l["name"]) != name || string(l["folds"]) != "10" {
			t.Errorf("learner %d is %s with %s folds", i, l["name"], l["folds"])
		}
	}
	has(p["validation"], "share_of_oracle best_single_share accuracy mean oracle_mean best_single_mean satisfaction")
	if first("learn --json")["validation"] != nil {
		t.Error("learn has a validation")
	}
	has([]byte(expect(t, "host --json", 0)), "fingerprint cpu")
	has([]byte(expect(t, "status --json", 0)), "problems predictors")
}
