package program_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// bowl prints a cost that is least at x = 41 and y = 13, and logs its starts.
const bowl = `name = "Bowl"
command = ["helper", "append", "runs", "{x} {y}", "bowl", "{x}", "{y}"]
fitness = "cost"
parameters.x = { min = 1, max = 64, default = 8 }
parameters.y = { min = 1, max = 64, default = 60 }
`

func (f folder) starts() []string { return strings.Split(strings.TrimSpace(f.read("runs")), "\n") }

func TestRunsAreCountedAndALaterCallAddsToThem(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("spec.toml", bowl)
	f.attune(0, "tune", "spec.toml", "--runs", "12")
	if starts := f.starts(); len(starts) != 12 || starts[0] != "8 60" || slices.Contains(starts[1:6], "8 60") {
		t.Errorf("the starts were %q", starts)
	}
	f.attune(0, "tune", "spec.toml", "--runs", "38", "--jobs", "3")
	starts := f.starts()
	slices.Sort(starts)
	if len(starts) != 50 || len(slices.Compact(starts)) < 45 {
		t.Errorf("%d starts, or too many repeats of an exact metric: %q", len(starts), starts)
	}
	var x, y int
	must(fmt.Sscanf(f.attune(0, "predict", "--problem", "Bowl"), "x=%d\ny=%d", &x, &y))
	if max(x-41, 41-x, y-13, 13-y) > 2 {
		t.Errorf("the answer is %d, %d", x, y)
	}
}

func TestTheSmallestExactGainWins(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("spec.toml", `name = "Exact"
command = ["helper", "append", "runs", "{v}", "print", "score={v}"]
fitness = "score"
goal = "max"
parameters.v = { values = ["0.930", "0.936", "0.9521", "0.91", "0.952", "0.90", "0.92", "0.94"], default = "0.930" }`)
	f.tune()
	f.contains(f.attune(0, "predict", "--problem", "Exact"), "v=0.9521\n")
	if starts := f.starts(); len(starts) > 30 {
		t.Errorf("%d runs of eight exact values", len(starts))
	}
}

func TestTheFewConfigurationsThatMeetAConstraintAreFound(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	const text = `name = "Product"
command = ["helper", "append", "runs", "{a} {b} {c}", "print", "cost={a}"]
fitness = "cost"
constraints = ["a * b * c == 512"]
parameters = { a = { min = 1, max = 64 }, b = { min = 1, max = 64 }, c = { min = 1, max = 64 } }`
	f.write("spec.toml", text)
	f.tune("--runs", "15")
	for _, start := range f.starts() {
		var a, b, c int
		must(fmt.Sscan(start, &a, &b, &c))
		if a*b*c != 512 {
			t.Errorf("%s was run", start)
		}
	}
	f.contains(f.attune(0, "predict", "--problem", "Product"), "a=1\n")
	f.write("spec.toml", strings.NewReplacer("512", "67").Replace(text))
	f.contains(f.attune(1, "tune", "spec.toml"), "no configuration meets the constraints")
}

func TestTheCheapestThatIsAccurateEnoughWins(t *testing.T) {
	t.Parallel()
	for least, want := range map[string]string{"6": "level=6\n", "99": "level=9\n"} {
		f := newFolder(t)
		f.write("spec.toml", `name = "Level"
command = ["helper", "print", "cost={level}", "print", "ratio={level}"]
fitness = "cost"
accuracy = { metric = "ratio", min = `+least+` }
parameters.level = { min = 1, max = 9, default = 2 }`)
		f.tune()
		f.contains(f.attune(0, "predict", "--problem", "Level"), want)
	}
}

func TestAnImportedTableGivesAStartAndIsNotCounted(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	table := "x,y,seconds\n"
	for i := range 13 * 13 {
		x, y := 1+i/13*5, 3+i%13*5
		table += fmt.Sprintf("%d,%d,%d\n", x, y, 7*(100+(x-41)*(x-41)+(y-13)*(y-13)))
	}
	f.attune(0, "import", "--problem", "past", f.write("past.csv", table), "--parameters", "x,y", "--fitness", "seconds")
	f.write("spec.toml", bowl)
	result, _ := f.tune("--runs", "4")
	// A blind run lies 25 from the best on average, in the parameter that is further off.
	distance := 0
	for _, start := range f.starts()[1:] {
		var x, y int
		must(fmt.Sscan(start, &x, &y))
		distance += max(x-41, 41-x, y-13, 13-y)
	}
	answer := strings.NewReplacer("x=", "", "y=", "").Replace(result.Overall)
	if result.Measurements != 4 || !slices.Contains(f.starts(), answer) || distance > 3*12 {
		t.Errorf("%d measurements, the answer %s, the starts %q", result.Measurements, result.Overall, f.starts())
	}
}

func TestRunsOnOtherNumbersOfCoresAreKeptApart(t *testing.T) {
	t.Parallel()
	if runtime.NumCPU() < 2 {
		t.Skip("needs two cores")
	}
	f := newFolder(t)
	f.write("spec.toml", "name = 'Cores'\ncommand = ['helper', 'env', 'COST_{way}']\nfitness = 'cost'\nparameters.way = ['a', 'b']")
	on := func(cores string, args ...string) string {
		cmd := f.command(args...)
		cmd.Env = append(cmd.Env, "GOMAXPROCS="+cores, "COST_a=cost=1.5", "COST_b=cost="+map[string]string{"1": "2", "2": "0.1"}[cores])
		return string(must(cmd.Output()))
	}
	on("2", "tune", "spec.toml", "--runs", "2")
	f.contains(on("1", "predict", "--problem", "Cores"), "way=b") // for want of better
	f.contains(on("1", "tune", "spec.toml", "--runs", "2", "--json"), `"measurements": 2,`)
	f.contains(on("1", "predict", "--problem", "Cores"), "way=a")
	f.contains(on("2", "predict", "--problem", "Cores"), "way=b")
}

func TestTimedJobsNeedCoresOfTheirOwn(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	const text = `name = "Timed"
command = ["sh", "-c", "grep Cpus_allowed_list /proc/self/status >> runs", "{x}"]
parameters.x = { min = 1, max = 99 }
`
	f.write("spec.toml", text)
	cores := min(runtime.GOMAXPROCS(0), 2)
	f.contains(f.attune(2, "tune", "spec.toml", "--jobs", "9999"), "cores of its own")
	if runtime.GOOS != "linux" || cores < 2 {
		t.Skip("needs Linux and two cores")
	}
	f.tune("--runs", "6", "--jobs", "2")
	if lists := slices.Compact(slices.Sorted(slices.Values(f.starts()))); len(lists) != 2 {
		t.Errorf("two jobs ran on %q", lists)
	}
	f.write("spec.toml", text+`stdout = "out"`)
	f.contains(f.attune(1, "tune", "spec.toml", "--jobs", "2"), "{tmp}")
}

func TestABudgetThatIsTooSmallIsReported(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("spec.toml", "name = 'Slow'\ncommand = ['helper', 'sleep', '1m', 'print', '{x}']\nparameters.x = { min = 1, max = 99 }")
	f.contains(f.attune(1, "tune", "spec.toml", "--budget", "2s"), "budget is too small")
}
