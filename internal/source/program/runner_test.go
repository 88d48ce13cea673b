package program_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/internal/source/program"
	"github.com/attune/attune/problem"
)

func TestOutcomes(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	p := f.problem(`
		command = ["helper", "warn", "first words", "{act}"]
		check = ["helper", "{verdict}"]
		fitness = "cost"
		max_output = "1MiB"
		not_applicable = 77
		[parameters.act.values]
		fine    = ["print", "cost=1", "print", "my cost=2", "print", "50%\r cost = 2.5e1 \r", "print", "costs=4"]
		stderr  = ["warn", "cost=-3"]
		crash   = ["print", "cost=1", "warn", "last \u001bwords", "exit", 3]
		flood   = "flood"
		silent  = []
		comma   = ["print", "cost=1,5"]
		nan     = ["print", "cost=NaN"]
		decline = ["exit", 77]
		[parameters.verdict.values]
		pass  = []
		fail  = ["print", "they differ", "exit", 1]
		score = ["print", "cost=7"]`)
	for configuration, want := range map[string]problem.Outcome{
		"act=fine":                 {Fitness: 25},
		"act=stderr":               {Fitness: -3},
		"act=silent verdict=score": {Fitness: 7},
		"act=decline":              {Status: problem.NotApplicable},
		"act=crash":                {Status: problem.Crashed, Message: "exit status 3: first words\nlast words"},
		"act=flood":                {Status: problem.Crashed, Message: `over 1048576 bytes (see "max_output"): first words`},
		"act=silent":               {Status: problem.Wrong, Message: "no line cost=NUMBER was printed: first words"},
		"act=comma":                {Status: problem.Wrong, Message: `printed as "1,5"`},
		`act="nan"`:                {Status: problem.Wrong, Message: `printed as "NaN"`},
		"act=fine verdict=fail":    {Status: problem.Wrong, Message: `"check" ended with exit status 1: they differ`},
	} {
		if got := execute(p, configuration, 0); got.Status != want.Status || got.Fitness != want.Fitness || !strings.Contains(got.Message, want.Message) {
			t.Errorf("%s: got %+v, want %+v", configuration, got, want)
		}
	}
}

func TestWhatNeverFinishesIsCutOffOrFoundHung(t *testing.T) {
	t.Parallel()
	p := newFolder(t).problem(`command = ["helper", "warn", "stuck", "sleep", "{nap}"]
		timeout = "600ms"
		parameters.nap = ["1m"]`)
	if got := execute(p, `nap="1m"`, 10*time.Millisecond); got != (problem.Outcome{Status: problem.CutOff, Fitness: 0.01}) {
		t.Errorf("got %+v, want a cut-off", got)
	}
	if got := execute(p, `nap="1m"`, time.Second); got.Status != problem.Hung || !strings.HasSuffix(got.Message, `600ms (see "timeout"): stuck`) {
		t.Errorf("got %+v, want a hang", got)
	}
}

func TestMeasuredMetrics(t *testing.T) {
	t.Parallel()
	measure := func(fitness, actions string) float64 {
		p := newFolder(t).problem(fmt.Sprintf("command = ['helper', '{act}']\nfitness = %q\nparameters.act.values.it = [%s]", fitness, actions))
		return execute(p, "act=it", 0).Fitness
	}
	if wall, asleep, busy := measure("time", "'sleep', '200ms'"), measure("cpu", "'sleep', '200ms'"), measure("cpu", "'spin', 2e7"); wall < 0.2 || asleep > 0.1 || busy <= asleep {
		t.Errorf("sleeping 0.2 s took %v s, with %v s of work; spinning took %v s of work", wall, asleep, busy)
	}
	if got := measure("time=", "'print', 'time=42'"); got != 42 {
		t.Errorf("the printed time is %v, want 42", got)
	}
	// Our own memory must not show in a child's.
	ballast := strings.Repeat("x", 40<<20)
	for _, held := range []float64{4, 16, 90} {
		if got := measure("memory", fmt.Sprint("'hold', ", held)) / (1 << 20); got < held || got > held+12 {
			t.Errorf("holding %v MiB was measured as %.1f, beside our %d", held, got, len(ballast)>>20)
		}
	}
}

func TestTextReachesTheProgramUnchanged(t *testing.T) {
	t.Parallel()
	const odd = "a \"b\" 'c' $(touch x); * {size}\nfunc 大"
	p := newFolder(t).problem(fmt.Sprintf("command = ['helper', 'quote', '{名 前}', '', '<{名 前}>']\nparameters.'名 前' = [%q]", odd))
	got := execute(p, problem.Values{}.WithEnum("名 前", odd).String(), 0)
	if want := fmt.Sprintf("%q", []string{odd, "", "<" + odd + ">"}); !strings.HasSuffix(got.Message, want) {
		t.Errorf("got %s, want %s", got.Message, want)
	}
}

func TestRedirectionsVariablesAndTheTemporaryFolder(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("data/one", "1\n2\n3\n")
	p := f.problem(`
		inputs = "data"
		command = ["helper", "copy", "env", "EXTRA", "append", "{tmp}/runs", "once"]
		stdin = "{input}"
		stdout = "{tmp}/out"
		env.EXTRA = "{extra}"
		check = ["helper", "count", "lines", "{tmp}/out", "count", "runs", "{tmp}/runs"]
		fitness = "lines"
		accuracy = { metric = "runs", max = 1 }
		parameters.extra = ["4\n5"]`)
	for range 2 {
		if got := execute(p, `extra="4\n5"`, 0); got != (problem.Outcome{Fitness: 5, Accuracy: -1}) {
			t.Errorf("got %+v, want 5 lines and 1 run", got)
		}
	}
}

func TestBuilds(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ output, want string }{{"{build}/out", "1 2 bad"}, {"out", "1 2 1 bad 2"}} {
		f := newFolder(t)
		p := f.problem(strings.ReplaceAll(`
			build = ["helper", "append", "log", "{flag}", "append", "OUT", "cost={flag}", "print", "bytes=9", "sleep", "{flag}ms"]
			command = ["helper", "cat", "OUT", "print", "{later}"]
			fitness = "cost"
			accuracy = { metric = "bytes", min = 0 }
			parameters = { flag = [1, 2, "bad"], later = ["a", "b"] }`, "OUT", c.output))
		for _, run := range []struct {
			configuration string
			want          float64
		}{{`flag="1" later=a`, 1}, {`flag="1" later=b`, 1}, {`flag="2" later=a`, 2}, {`flag="1" later=a`, 1}, {"flag=bad later=a", 0}, {"flag=bad later=b", 0}, {`flag="2" later=b`, 2}} {
			got := execute(p, run.configuration, 0)
			if run.want == 0 {
				f.contains(got.Message, `"build" ended with exit status 2`, "invalid duration")
			} else if got != (problem.Outcome{Fitness: run.want, Accuracy: 9}) {
				t.Errorf("%s: got %+v, want %v", run.configuration, got, run.want)
			}
		}
		if got := strings.Join(strings.Fields(f.read("log")), " "); got != c.want {
			t.Errorf("building into %s made %q, want %q", c.output, got, c.want)
		}
	}
}

func TestGeneratedInputsAreDescribed(t *testing.T) {
	t.Parallel()
	p := newFolder(t).problem(`
		generate = ["helper", "print", "cost={size}", "print", "kind=b"]
		describe = ["helper", "count", "lines", "{input}", "cat", "{input}"]
		command = ["helper", "cat", "{input}", "print", "{x}"]
		fitness = "cost"
		parameters.x = [1]
		[attributes]
		size = { min = 1, max = 99, log = true }
		lines = { type = "int" }
		kind = { values = ["a", "b"], printed = true }`)
	first, second := must(p.Load(problem.Input{Size: 7}, nil)), must(p.Load(problem.Input{Size: 8}, nil))
	for i, want := range []float64{7, 2, 1} {
		if got, _ := first.Attribute(problem.Reading{Attribute: i}, 1); got != want {
			t.Errorf("%s is %v, want %v", p.Attributes[i].Name, got, want)
		}
	}
	c := problem.Values{}.WithEnum("x", "1")
	if a, b := first.Execute(t.Context(), c, 0), second.Execute(t.Context(), c, 0); a.Fitness != 7 || b.Fitness != 8 {
		t.Errorf("the runs gave %+v and %+v, not their inputs' sizes", a, b)
	}
}

func TestPatterns(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	for _, name := range []string{"d/a.txt", "d/b [1].txt", "d/.hidden.txt", "d/c.csv", "d/e/f/g.txt"} {
		f.write(name, name)
	}
	const text = "inputs = [%s]\ncommand = ['helper', '{input}', '{x}']\nparameters.x = [1]"
	for patterns, want := range map[string][]string{
		`"d/*.txt", "./d/a.*"`: {"d/a.txt", "d/b [1].txt"},
		`"d/b [1].txt"`:        {"d/b [1].txt"},
		`"**/[ag].txt"`:        {"d/a.txt", "d/e/f/g.txt"},
		`"d/"`:                 {"d/a.txt", "d/b [1].txt", "d/c.csv", "d/e/f/g.txt"},
	} {
		var got []string
		for _, in := range f.problem(fmt.Sprintf(text, patterns)).Inputs {
			got = append(got, in.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s matches %q, want %q", patterns, got, want)
		}
	}
	p := must(program.Read(f.write("spec.toml", "name = 'x'\n"+fmt.Sprintf(text, "'d',\n'*.png'"))))
	f.contains(fmt.Sprint(p.Runnable()), `line 3: no file matches "*.png"`)
}

func TestASpecReadsAlikeHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	const text = "name = 'Größe'\ncommand = ['helper', '{x}']\n[parameters]\nx = [1]\n"
	wide := []byte{0xff, 0xfe}
	for _, r := range text {
		wide = append(wide, byte(r), byte(r>>8))
	}
	for _, saved := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), string(wide), strings.Replace(text, "öß", "\xf6\xdf", 1)} {
		if p, err := program.Read(newFolder(t).write("spec.toml", saved)); err != nil || p.Text != text {
			t.Errorf("%q was read as %+v, %v", saved, p, err)
		}
	}
}
