package spec

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

const plain = `name = "Pack"
command = ["pack", "--codec", "{codec}", "--level", "{level}", "-n", "{size}", "-w", "8"]

[attributes]
size = { min = 1_000, max = 10000000, log = true }

[parameters]
codec = { values = ["gzip", "zstd"] }
level = { min = 1, max = 9 }
`

func mustParse(t *testing.T, text string) *Spec {
	t.Helper()
	s, err := Parse(text)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return s
}

// edited returns the plain spec with texts replaced. A pair that starts with "^"
// or "$" adds a line at the top or at the end.
func edited(t *testing.T, pairs ...string) string {
	t.Helper()
	text := plain
	for pair := range slices.Chunk(pairs, 2) {
		switch {
		case pair[0] == "^":
			text = pair[1] + "\n" + text
		case pair[0] == "$":
			text += pair[1] + "\n"
		case !strings.Contains(text, pair[0]):
			t.Fatalf("the spec has no %q", pair[0])
		default:
			text = strings.Replace(text, pair[0], pair[1], 1)
		}
	}
	return text
}

func values(t *testing.T, text string) problem.Values {
	t.Helper()
	v, err := problem.ParseValues(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// fixture returns a spec of the first release. Databases hold such texts, so they must stay readable.
func fixture(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// The keys are frozen. With each in a fixture, none can be removed or renamed unnoticed.
func TestTheFixturesUseEveryKey(t *testing.T) {
	var roots, accuracies, attributes, parameters []*node
	for _, name := range []string{"full.toml", "generated.toml"} {
		text := fixture(t, name)
		root, err := parseDocument(text)
		if err != nil {
			t.Fatal(err)
		}
		roots, accuracies = append(roots, root), append(accuracies, root.get("accuracy"))
		attributes, parameters = append(attributes, root.get("attributes").items...), append(parameters, root.get("parameters").items...)
	}
	uses := func(place string, tables []*node, keys []string) {
		for _, key := range keys {
			if !slices.ContainsFunc(tables, func(n *node) bool { return n.get(key) != nil }) {
				t.Errorf("no fixture uses the key %q %s", key, place)
			}
		}
	}
	uses("at the top", roots, topKeys)
	uses("in the accuracy", accuracies, accuracyKeys)
	uses("in an attribute", attributes, attributeKeys)
	uses("in a parameter", parameters, parameterKeys)
}

func TestEveryKeyIsRead(t *testing.T) {
	s := mustParse(t, fixture(t, "full.toml"))
	p := s.Problem()
	if want := []string{"size", "lines", "threads", "codec", "window", "mode", "quiet", "ratio limit"}; !slices.Equal(s.names(), want) {
		t.Errorf("the fields are %q, want %q in the order written", s.names(), want)
	}
	if p.Fitness != (problem.Fitness{Name: "speed", Goal: problem.Maximise}) || *p.Accuracy != (problem.Accuracy{Name: "-memory", Threshold: -1e9, Satisfaction: 0.9}) {
		t.Errorf("fitness %+v, accuracy %+v", p.Fitness, p.Accuracy)
	}
	if s.Timeout != 1500*time.Millisecond || s.BuildTimeout != 2*time.Minute || s.MaxOutput != 3<<20 || s.NotApplicable != 77 || s.Revision != 2 {
		t.Errorf("settings: %+v", s)
	}
	if a := s.Attribute("threads"); a.Kind != problem.Int || len(a.Listed) != 3 || s.Attribute("lines").Origin != Printed || s.Attribute("size").Origin != FileSize {
		t.Errorf("attributes: %+v", s.Attributes)
	}
	if got, want := p.Complete(problem.Configuration{}), values(t, `codec=xz mode=none quiet=true "ratio limit"=2.0`); !got.Equal(want) {
		t.Errorf("the defaults are %v, want %v", got, want)
	}
	for configuration, want := range map[string][]string{
		`codec=xz mode=none quiet=false "ratio limit"=0.5`:              {"xz", "-T4", "--limit=0.5"},
		`codec=zstd window=20 mode=both quiet=true "ratio limit"=1.0e6`: {"zstd", "-T4", "--long", "20", "-a", "b c", "-q", "--limit=1000000"},
	} {
		if got := s.Command.Expand(s.Bind(values(t, "threads=4"), values(t, configuration))); !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", configuration, got, want)
		}
	}
	if got := s.Environment(s.Bind(problem.Values{}, values(t, "mode=both"))); !slices.Equal(got, []string{"MODE=-a b c"}) {
		t.Errorf("the environment is %q", got)
	}
	b := Bindings{Input: {"in"}, Tmp: {"t"}, Build: {"b"}}
	got := fmt.Sprint(s.Name, s.Inputs, s.Sources, s.Describe.Expand(b), s.Build.Expand(b), s.Check.Expand(b), s.Stdin.Path(b), " ", s.Stdout.Path(b))
	if want := "Größe[{data/*.txt 2}] [{src/** 21}] [count in] [make OUT=b] [cmp in t/out]in t/out"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if s.Allows(values(t, "threads=2"), values(t, "window=25")) || s.Allows(problem.Values{}, values(t, "quiet=true mode=both")) {
		t.Error("a constraint is lost")
	}
}

func TestTheKeysOfGeneratedInputsAreRead(t *testing.T) {
	s := mustParse(t, fixture(t, "generated.toml"))
	p := s.Problem()
	if p.Fitness != (problem.Fitness{Name: "time="}) || *p.Accuracy != (problem.Accuracy{Name: "digits", Threshold: 6}) || s.MaxOutput != 4096 {
		t.Errorf("fitness %+v, accuracy %+v, output %d", p.Fitness, p.Accuracy, s.MaxOutput)
	}
	if !slices.Equal(s.Printed(), []string{"kind", "noise"}) || s.Parameter("omega").Kind != problem.Float {
		t.Errorf("attributes %+v, parameters %+v", s.Attributes, s.Parameters)
	}
	b := s.Bind(values(t, "size=8 shape=tall"), p.Complete(problem.Configuration{}))
	b[Input], b[Seed] = []string{"in"}, []string{"7"}
	if got, want := fmt.Sprint(s.Generate.Expand(b), s.Command.Expand(b)), "[make-grid 8 -t 2 7] [solve in 1.5 false]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestArguments(t *testing.T) {
	b := Bindings{"a": {"1"}, "none": nil, "two": {"x", "y z"}, "odd": {`"{a}" $(ü); *` + "\n"}}
	for text, want := range map[string][]string{
		"{two}": {"x", "y z"}, "F={two}": {"F=x y z"}, "{none}": nil, "-O{none}": {"-O"}, "": {""},
		"{odd}": b["odd"], "{{a}}": {"{a}"}, "${a}": {"${a}"}, "{print $1}": {"{print $1}"}, "x{3}{}": {"x{3}{}"},
		`{"k":{"n":{a}}}`: {`{"k":{"n":1}}`}, "--w={off}": nil, "{a},{off}": {"1,"}, "run {off} now": {"run  now"},
	} {
		if got := (Command{{templates: []Template{parseTemplate(text, nil)}}}).Expand(b); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestValuesReachTheProgramAsWritten(t *testing.T) {
	for _, list := range []string{"3.9, 3.10", "3.1, 3.10", "1.20, 1.21", "0.5, 1.0", "1e3, 1000", "1e3, 2e3", "+1, 2", "0x10, 16", "0o755, 0o644", `"007", 7`, `"True", "true"`, "2024-01-02"} {
		s := mustParse(t, edited(t, `"8"`, `"{p}", "{a}"`, "true }", "true }\na = ["+list+"]", "$", "p = ["+list+"]"))
		for i, want := range strings.Split(strings.ReplaceAll(list, `"`, ""), ", ") {
			b := s.Bind(problem.Values{}.With("a", s.Attribute("a").Listed[i]), problem.Values{}.WithEnum("p", s.Parameter("p").Values[i]))
			if got := fmt.Sprint(b["a"], b["p"]); got != "["+want+"] ["+want+"]" {
				t.Errorf("%s of [%s] is passed as %s", want, list, got)
			}
		}
	}
	s := mustParse(t, edited(t, `"8"`, `1.50, "{py}", ["{jit}"]`, "true }", "true }\nos = [22.04, 22.10]\nshare = [0.10, 0.50, 1.0]",
		"$", "py = { values = [3.1, 3.10], default = 3.10 }\njit = { values = [1_000], when = { py = 3.10 } }"))
	whole := s.Problem()
	if got := s.Command.Expand(s.Bind(problem.Values{}, whole.Complete(problem.Values{}))); !slices.Equal(got[len(got)-3:], []string{"1.50", "3.10", "1000"}) {
		t.Errorf("the defaults give %q", got)
	}
	if s.Parameter("jit").InEffect(values(t, `py="3.1"`)) || s.Attribute("os").Kind != problem.Enum || s.Attribute("share").Kind != problem.Float {
		t.Errorf("parameters %+v, attributes %+v", s.Parameters, s.Attributes)
	}
}

func TestWithPlainNumbers(t *testing.T) {
	const text = "command = [\"x\", %s]\ntimeout = 1.50 # 1.0\n[attributes]\na = [%s]\n[parameters]\nmin = [%s]\nr = { min = 1.0, max = 2e0, when = { min = %s } }\n"
	got := WithPlainNumbers(fmt.Sprintf(text, "1.0, 0x10", "1.20, 2.0, 1e3", "3.10, +1, 1_000, 2.0, 1e20", "2.0"))
	if want := fmt.Sprintf(text, `"1", "16"`, `1.2, 2.0, 1000.0`, `"3.1", "1", 1_000, "2", "100000000000000000000"`, `"2"`); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// FuzzDocument holds that marking a document changes none of its values.
func FuzzDocument(f *testing.F) {
	f.Add(fixture(f, "full.toml"))
	f.Add("a = [ # ] \"\n [], {}, [1.0, { b.c = 'x]' }], ]\n\"k=\" = \"\"\"\n\\\"\"\"[\"\"\"\" # c\n[[t]]\nd = 1979-05-27 07:32:00\n[[t]]\n[t.\"u]\"] # e\n1 = ''''a'''\n[v]")
	var plain func(n *node) any
	plain = func(n *node) any {
		array, table := []any{}, map[string]any{}
		for _, item := range n.items {
			table[item.key] = plain(item)
			array = append(array, table[item.key])
		}
		switch {
		case n.isArray():
			return array
		case n.isTable():
			return table
		}
		return n.value
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want map[string]any
		if toml.Unmarshal([]byte(text), &want) != nil {
			return
		}
		root, err := parseDocument(text)
		if err != nil || fmt.Sprint(plain(root)) != fmt.Sprint(want) {
			t.Fatalf("%q: %v; want %v", text, err, want)
		}
	})
}

func TestMistakes(t *testing.T) {
	for _, c := range []struct {
		line  int
		want  string
		edits []string
	}{
		{2, `did you mean "command"?`, []string{"command", "comand"}},
		{1, `did you mean "name"?`, []string{"name", "Name"}},
		{7, `did you mean "parameters"?`, []string{"[parameters]", "[paramters]"}},
		{9, `did you mean "max"?`, []string{"max = 9", "mxa = 9"}},
		{3, `{levle}; did you mean "level"?`, []string{`"{level}"`, "\n\"{levle}\""}},
		{0, `"name" is missing`, []string{`name = "Pack"`, ""}},
		{1, `did you mean "max"?`, []string{"^", `goal = "maxi"`}},
		{10, "move it above", []string{"$", `timeout = "5s"`}},
		{10, "move it above", []string{"$", `check = ["cmp"]`}},
		{1, "not valid TOML", []string{`"Pack"`, "Pack"}},
		{1, "straight quotes", []string{`"Pack"`, "“Pack”"}},
		{10, "not valid TOML", []string{"$", "level = { min = 1, max = 2 }"}},
		{10, `"0755", "True"`, []string{"$", "mode = [0644, 0755]"}},
		{10, `no value "3.10"`, []string{"$", "py = { values = [3.1, 3.2], default = 3.10 }"}},
		{1, "no shell", []string{"^", `check = "cmp a b"`}},
		{9, "min above its max", []string{"min = 1, max = 9", "min = 9, max = 1"}},
		{9, "both min and max", []string{", max = 9", ""}},
		{9, "must be a number", []string{"max = 9", `max = "9"`}},
		{9, "finite", []string{"max = 9", "max = inf"}},
		{9, "outside its range", []string{"max = 9", "max = 9, default = 10"}},
		{5, "above 0", []string{"1_000", "0"}},
		{8, "twice", []string{`"zstd"`, `"gzip"`}},
		{8, `did you mean "gzip"?`, []string{`"zstd"]`, `"zstd"], default = "gzpi"`}},
		{9, `did you mean "codec"?`, []string{"max = 9", `max = 9, when = { codek = "gzip" }`}},
		{8, "declared above", []string{`"zstd"]`, `"zstd"], when = { level = 1 }`}},
		{2, `write ["--level", "{level}"]`, []string{"max = 9", `max = 9, when = { codec = "gzip" }`}},
		{10, "has no effect", []string{"$", "spare = [1, 2]"}},
		{10, "taken by the placeholder", []string{"$", "tmp = [1, 2]"}},
		{2, `neither "inputs" nor "generate"`, []string{`"8"`, `"{input}"`}},
		{1, "never used", []string{"^", `inputs = "*.txt"`}},
		{1, "write to {build}", []string{"^", `build = ["cc", "-o", "{tmp}/a"]`}},
		{1, "before a configuration", []string{"^", `generate = ["make", "{level}"]`}},
		{2, "overwrite", []string{"^", "inputs = \"*\"\nstdout = \"{input}\""}},
		{6, `"describe" that prints it`, []string{"true }", "true }\nlines = {}"}},
		{1, "either min or max", []string{"^", `accuracy = { metric = "ratio" }`}},
		{1, `write "time" for what is measured, or "TIME="`, []string{"^", `fitness = "TIME"`}},
		{1, "no-break space", []string{"name =", "name\u00a0="}},
		{1, "with its unit", []string{"^", `timeout = "5"`}},
		{1, `did you mean "level"?`, []string{"^", `constraints = ["lvel < 3"]`}},
		{1, `did you mean "zstd"?`, []string{"^", `constraints = ["codec != 'zsdt'"]`}},
		{1, "not a number", []string{"^", `constraints = ["codec < 3"]`}},
		{1, "too many things", []string{"^", `constraints = ["` + strings.Repeat("(size > 1) == ", 99) + `true"]`}},
		{1, "versions or codes", []string{"^", `constraints = ["codec >= 3.9"]`, `"gzip", "zstd"`, "3.9, 3.10"}},
		{1, "neither true nor false", []string{"^", `constraints = ["level + 1"]`}},
		{1, "want names", []string{"^", `constraints = ["level = 1"]`}},
		{1, "defaults (level=6) break", []string{"^", `constraints = ["level < 3"]`, "max = 9", "max = 9, default = 6"}},
		{0, "at most 256 KiB", []string{"$", strings.Repeat("#", MaxSize)}},
	} {
		_, err := Parse(edited(t, c.edits...))
		var e *Error
		if !errors.As(err, &e) || e.Line != c.line || !strings.Contains(e.Message, c.want) {
			t.Errorf("%.60q: got %v, want line %d: %s", c.edits, err, c.line, c.want)
		}
	}
}

func TestConstraints(t *testing.T) {
	for _, c := range []struct {
		constraint, attributes, parameters string
		want                               bool
	}{
		{"level <= 3 || codec == 'zstd'", "", "codec=gzip level=4", false},
		{"level <= 3 or 'zstd' == codec", "", "codec=zstd level=4", true},
		{"not (level > 3 and codec != 'zstd')", "", "codec=gzip level=3", true},
		{"1 + level * 2 == 9 && level % 2 == 0 && -level / 8 == -0.5", "", "level=4", true},
		{"level * 1e3 <= size", "size=3999", "level=4", false},
		{"level * 1e3 <= size", "", "level=4", true},
		{"level < 3 && size > 0", "", "level=4", false},
		{"type * {a-b} < 16", "", `type="8" a-b=2`, false},
		{"type * {a-b} < 16", "", `type="4" a-b=2`, true},
		{"type * 1000 <= size || codec == 'gzip'", "size=7999", `type="8" codec=zstd`, false},
		{"type * 1000 <= size || codec == 'gzip'", "size=7999", `type="8" codec=gzip`, true},
		{"!(size / level < 2 + 1 / 0)", "size=10", "level=4", false},
		{"size * level > 50", "size=10", "", true},
		{"(size > 10) == (level > 3)", "size=11", "level=3", false},
		{"(size > 10) != (level > 3)", "size=11", "level=3", true},
		{"py != 3.10 || size > 10", "size=10", `py="3.1"`, true},
		{"3.10 != py || size > 10", "size=10", `py="3.10"`, false},
	} {
		s := mustParse(t, edited(t, "^", `constraints = ["`+c.constraint+`"]`, `"8"`, `"{type}{a-b}{py}"`, "$", "py = ['3.1', '3.10']\ntype = [4, 8]\na-b = { min = 1, max = 2 }"))
		if got := s.Allows(values(t, c.attributes), values(t, c.parameters)); got != c.want {
			t.Errorf("%s on %s %s is %v", c.constraint, c.attributes, c.parameters, got)
		}
		if got := allowedByModel(t, s, values(t, c.attributes), values(t, c.parameters)); got != c.want {
			t.Errorf("in a model, %s on %s %s is %v", c.constraint, c.attributes, c.parameters, got)
		}
	}
}

// allowedByModel reports whether a model with the one configuration answers.
func allowedByModel(t *testing.T, s *Spec, attributes, parameters problem.Values) bool {
	t.Helper()
	m := &model.Model{
		Problem: s.Name, Configurations: make([]model.Configuration, 1), Rankings: [][]int{{0}}, Tree: model.Tree{{}},
		Constraints: [][]model.Constraint{s.ConstraintsOf(parameters)},
	}
	for _, a := range s.Attributes {
		m.Attributes = append(m.Attributes, model.Attribute{Name: a.Name, Kind: model.Kind(a.Kind.String()), Values: a.Values})
	}
	if err := m.Validate(); err != nil {
		t.Fatal(err)
	}
	return m.Choose(func(column int) float64 {
		return s.Attributes[column].Number(attributes.Get(s.Attributes[column].Name))
	}) == 0
}

func TestWhichChangesKeepMeasurements(t *testing.T) {
	const width = "width = { min = 1, max = 64, default = 8 }"
	for _, c := range []struct {
		want  string
		edits []string
	}{
		{"", []string{"^", "# a comment\ntimeout = 3", "max = 9", "max = 19", `"zstd"`, `"zstd", "xz"`}},
		{"", []string{`"8"`, `"{width}"`, "$", width}},
		{"", []string{`"pack",`, `"pack", "--width", "{width}",`, "$", width}},
		{"", []string{`"pack",`, `"pack", "--width={width}", "{fast}",`, "$", width + "\nfast = { flag = \"-f\" }"}},
		{"", []string{"^", `env = { WIDTH = "{width}" }`, "$", width}},
		{"", []string{`"8"`, `"{skew}"`, "true }", "true }\nskew = [1, 2]"}},
		{"", []string{`"8"`, `"8", "--skew", "{skew}"`, "true }", "true }\nskew = [1, 2]"}},
		{"", []string{"^", `describe = ["wc"]`, "true }", "true }\nlines = {}"}},
		{"command", []string{`"8"`, `"{width}"`, "$", "width = { min = 1, max = 64, default = 9 }"}},
		{"command", []string{`"8"`, `"9"`}},
		{"command", []string{`"pack",`, `"pack2",`}},
		{"command", []string{"--level", "--depth"}},
		{"command", []string{`"8"`, `"8", "--fast", "--width", "{width}"`, "$", width}},
		{"command", []string{`"{level}", "-n", "{size}"`, `"{size}", "-n", "{level}"`}},
		{"env", []string{"^", `env = { THREADS = 4 }`}},
		{"check", []string{"^", `check = ["cmp"]`}},
		{"revision", []string{"^", "revision = 1"}},
		{"codec", []string{`["gzip", "zstd"]`, `{ gzip = "pigz", zstd = "zstd" }`}},
		{"level", []string{"min = 1, max = 9", "min = 1.0, max = 9"}},
	} {
		before, after := mustParse(t, plain), mustParse(t, edited(t, c.edits...))
		if got, back := after.Change(before), before.Change(after); got != c.want || back != c.want {
			t.Errorf("%q changes %q, and undone %q; want %q", c.edits, got, back, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(plain)
	f.Add(fixture(f, "full.toml"))
	f.Add(fixture(f, "generated.toml"))
	f.Add(plain + "[[env]]\na.b = 1979-05-27\n[[env]]")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text)
		if err != nil {
			if e := new(Error); !errors.As(err, &e) || e.Line > strings.Count(text, "\n")+1 {
				t.Fatalf("the error %v has no place in the text", err)
			}
			return
		}
		p := s.Problem()
		defaults := p.Complete(problem.Configuration{})
		s.Allows(problem.Values{}, defaults)
		s.Command.Expand(s.Bind(problem.Values{}, defaults))
		if err := errors.Join(p.Validate(), p.Check(defaults)); err != nil || s.Change(s) != "" {
			t.Fatalf("an accepted spec is invalid (%v), or differs from itself in %q", err, s.Change(s))
		}
	})
}

// FuzzTemplate holds that a template loses nothing but its escapes, and that a value is never expanded again.
func FuzzTemplate(f *testing.F) {
	f.Add(`-x={a} {{a}} ${a} {"k":{a b}}`, "{a}")
	f.Fuzz(func(t *testing.T, text, value string) {
		template, b := parseTemplate(text, []string{"a", "a b"}), Bindings{}
		for _, name := range template.names() {
			b[name] = []string{"{" + name + "}"}
		}
		if got, _ := template.Expand(b); got != text && !strings.Contains(text, "{{") {
			t.Errorf("%q became %q", text, got)
		}
		if got, _ := parseTemplate("<{a}>", nil).Expand(Bindings{"a": {value}}); got != "<"+value+">" {
			t.Errorf("the value %q became %q", value, got)
		}
	})
}

// FuzzConstraint holds that a constraint and its negation are never both broken.
func FuzzConstraint(f *testing.F) {
	s, err := Parse(plain)
	if err != nil {
		f.Fatal(err)
	}
	f.Add("not (level % 2 == 0 and codec != 'zstd') || -{size} / 1e3 < level", int64(4))
	f.Fuzz(func(t *testing.T, text string, level int64) {
		c, err := s.compile(text)
		opposite, errOpposite := s.compile("!(" + text + ")")
		if err != nil || errOpposite != nil {
			return
		}
		attributes, parameters := values(t, "size=1000"), values(t, "codec=gzip").WithInt("level", int(level))
		if s.breaks(&c, attributes, parameters) && s.breaks(&opposite, attributes, parameters) {
			t.Errorf("%q is broken, and so is its negation", text)
		}
		with := *s
		with.Constraints = []model.Constraint{c}
		if allowedByModel(t, &with, attributes, parameters) != with.Allows(attributes, parameters) {
			t.Errorf("a model judges %q otherwise", text)
		}
	})
}
