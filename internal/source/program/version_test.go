package program_test

import (
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/internal/source/program"
)

// Databases hold these digests and seeds. Were they to change, every user's
// program and files would be taken for new ones.
func TestWhatIdentifiesFilesIsFixed(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.write("source", "abc")
	f.write("data", strings.Repeat("0123456789", 5000))
	p := must(program.Read(f.write("spec.toml", "name = 'P'\ninputs = 'data'\nsources = 'source'\ncommand = ['helper', '{input}', '{a}']\nparameters.a = [1]")))
	v := must(p.Version())
	in := must(p.Problem(v, time.Minute)).Inputs[0]
	if v.Sources["source"] != "b00c078ef5509980" || in.Recipe.Enum("input") != "96701657f963045d" || in.Seed != 0xf0b65cee28d2f83d {
		t.Errorf("sources %v, input %+v", v.Sources, in)
	}
}

func TestALimitThatEndedRunsIsRaised(t *testing.T) {
	with := func(timeout string) *program.Program {
		return must(program.Parse("spec.toml", timeout+"\nname = 'P'\ncommand = ['p', '{a}']\nparameters.a = [1]"))
	}
	for timeout, want := range map[string]bool{"timeout = 1": true, "timeout = 2": true, "timeout = 3": false, "": false} {
		blamed := func(key string) bool { return key == "timeout" }
		if holds, note := with(timeout).Continues(program.Version{}, with("timeout = 2"), program.Version{}, blamed); holds != want {
			t.Errorf("with %q, the measurements hold: %v (%s)", timeout, holds, note)
		}
	}
}
