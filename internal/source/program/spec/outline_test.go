package spec

import (
	"reflect"
	"strings"
	"testing"

	"github.com/attune/attune/problem"
)

func TestOutlineKeepsTheProblemAndNoSecret(t *testing.T) {
	const text = `# SECRET
name = "Zip \"<1>\""
command = ["/home/SECRET/zip", "--token=SECRET", "{codec}", ["-l", "{level}"], "{a b}", "{v}", "{py}", "{input}"]
describe = ["SECRET"]
inputs = ["/SECRET/*"]
fitness = "time="
goal = "max"
accuracy = { metric = "error", max = 0.123456789012, satisfaction = 0.9 }
constraints = ["level * 100 <= size || codec == 'xz'"]
env = { TOKEN = "SECRET" }

[attributes]
threads = [1, 2, 4]
load = { min = 0.5, max = 1e30, log = true }
kind = ["text", "binary"]
lines = { type = "int" }

[parameters]
codec = { values = { gzip = ["SECRET"], xz = [] }, default = "xz" }
v = { flag = "--SECRET", default = true }
level = { min = 1, max = 9, default = 6, when = { codec = "gzip", v = true } }
"a b" = { min = 0.0, max = 1.0, default = 0.1 }
py = ["3.9", "3.10", ""]
`
	whole, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	outline, err := Parse(whole.Outline())
	if err != nil || strings.Contains(whole.Outline(), "SECRET") {
		t.Fatalf("%v in\n%s", err, whole.Outline())
	}
	if got, want := outline.Problem(), whole.Problem(); !reflect.DeepEqual(got, want) {
		t.Errorf("the outline declares\n%+v, and the spec\n%+v", got, want)
	}
	c := problem.Values{}.WithEnum("codec", "gzip").WithInt("level", 5)
	for size, want := range map[int]bool{499: false, 500: true} {
		if got := outline.Allows(problem.Values{}.WithInt("size", size), c); got != want {
			t.Errorf("at the size %d, the outline allows it: %v", size, got)
		}
	}
}
