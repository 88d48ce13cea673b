package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
	"github.com/attune/attune/tune/internal/status"
)

// bowl is a program of one input, which is best at x=41 y=17. It notes each start,
// and fails at x=63 with a secret on standard error.
const bowl = `name = "Bowl"
command = ["sh", "-c", "echo >> starts; [ $0 != 63 ] || { echo $TOKEN >&2; exit 1; }; echo cost=$(( ($0-41)*($0-41) + ($1-17)*($1-17) + 10 ))", "{x}", "{y}", "{idle}"]
fitness = "cost"
[env]
TOKEN = "hunter2"
[parameters]
x = { values = [1, 21, 41, 63], default = 1 }
y = { values = [7, 17, 27], default = 7 }
idle = { values = ["a", "b"], default = "a" }
`

func inBowl(t *testing.T) (starts func() int) {
	testenv.Program(t, "sh")
	t.Chdir(t.TempDir())
	replaceFile(t, "bowl.toml", bowl)
	return func() int { return len(fileText(t, "starts")) }
}

func TestRunsAreCappedAndAddUpToAnAnswer(t *testing.T) {
	starts := inBowl(t)
	expect(t, "tune bowl.toml --runs 0", 2, "from 1 up")
	expect(t, "tune bowl.toml --runs 5", 0, "Bowl: 5 runs", "Against the default (idle=a x=1 y=7)")
	expect(t, "generate", 0, "outside a Go module", "give --out")
	builtIn := synthetic.Crossover()
	library.Add(builtIn, nil)
	if state, err := status.Of([]*problem.Problem{builtIn}, "", ""); err != nil || len(state.Predictors) != 1 || state.Predictors[0].Problem != "Bowl" {
		t.Errorf("the status after tuning only a program: %+v, %v", state, err)
	}
	expect(t, "measure --problem Bowl --runs 4 --jobs 2", 0, "Bowl: 9 runs")
	if starts() != 9 {
		t.Errorf("%d starts, want 9", starts())
	}

	var r tune.Result
	if err := json.Unmarshal([]byte(expect(t, "tune bowl.toml --runs 100 --json", 0)), &r); err != nil {
		t.Fatal(err)
	}
	f := r.Problems[0].Findings
	if f.Runs != starts() || f.FailedRuns == 0 || !f.Exact || !f.MoreRuns.Exhausted || f.Fitness.Value != 10 || math.Abs(f.Gain.Value-171) > 1e-6 {
		t.Errorf("after %d starts: %+v, with the gain %+v", starts(), f, f.Gain)
	}
	if first, last := f.BestSoFar[0], f.BestSoFar[len(f.BestSoFar)-1]; math.Round(*first.Fitness) != 1710 || math.Round(*last.Fitness) != 10 {
		t.Errorf("the best so far goes from %v to %v", *first.Fitness, *last.Fitness)
	}
	expect(t, "learn", 0, " x=41 y=17\n", "Its cost is 10.", "171× as good", "Little or no effect was seen of: idle.", "hunter2")

	page := fileText(t, ".attune/attune.report.html", "x=41 y=17", "The best so far", "What each parameter does", "crashed")
	here, _ := os.Getwd()
	for _, secret := range []string{"hunter2", "starts", here} {
		if strings.Contains(page, secret) {
			t.Errorf("the report holds %q", secret)
		}
	}
}

func TestAnInterruptPrintsTheBestSoFar(t *testing.T) {
	var stdout, stderr bytes.Buffer
	a := &app{stdout: &stdout, stderr: &stderr}
	ctx, interrupt := context.WithCancel(t.Context())
	a.metered(ctx, func() {
		a.options.Progress(tune.Progress{Activity: "searching", Problem: "Zip", Runs: 7, RunLimit: 50, Best: `level="3"`, Gain: 1.5, Warning: "too little time"})
		a.options.Progress(tune.Progress{Activity: "learning", Problem: "Zip"})
		interrupt()
	})
	if want := "Zip: the best after 7 runs is level=3, 1.50× as good as the default.\n"; stdout.String() != want {
		t.Errorf("it prints %q, want %q", &stdout, want)
	}
	if want := "Note: too little time\nsearching Zip, run 7 of 50; 1.50× the default with level=3\nlearning Zip\n"; stderr.String() != want {
		t.Errorf("its progress is %q, want %q", &stderr, want)
	}
}

func TestRunsAloneSetNoTimeLimitOnSlurm(t *testing.T) {
	inBowl(t)
	const line = "tune bowl.toml --slurm --dry-run --tasks 8 --runs 3"
	if script := expect(t, line, 0, "--array=0-2\n"); strings.Contains(script, "--time") {
		t.Errorf("there is a time limit:\n%s", script)
	}
	expect(t, line+" --budget 50m", 0, "--time=65\n")
}

func TestValidateLeavesOutAProgramThatCannotRunUnlessItIsNamed(t *testing.T) {
	inBowl(t)
	replaceFile(t, "other.toml", strings.Replace(bowl, "Bowl", "Other", 1))
	expect(t, "tune other.toml --runs 4 --db other.db", 0)
	expect(t, "export --db other.db --out other.jsonl.gz", 0)
	if err := os.Remove("other.toml"); err != nil {
		t.Fatal(err)
	}
	expect(t, "merge other.jsonl.gz", 0)
	expect(t, "validate --runs 8", 1, "holds no commands")
	expect(t, "tune bowl.toml --runs 4", 0)
	expect(t, "validate --runs 8", 0, "Measured again", "Other: it is left out")
	expect(t, "validate --runs 8 --problems Bowl,Other", 1, "holds no commands")
}
