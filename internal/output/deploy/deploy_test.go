package deploy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/run/machine"
)

// What palgo finds at run time must match what the installer recorded.
func TestThisHostIsRecognised(t *testing.T) {
	h := hostinfo.Probe()
	if d := machine.Here().Distance(h.CPU, Hardware(h)); d != 0 {
		t.Errorf("%q lies %v from %q", machine.Here(), d, Hardware(h))
	}
	h.LogicalCores++
	if Hardware(h) != "" {
		t.Error("hardware that is not the fingerprint's is passed on")
	}
	h.Fingerprint = h.Digest()
	if machine.Here().Distance(h.CPU, Hardware(h)) == 0 {
		t.Error("another host is taken for this one")
	}
}

// module makes a module with more lines in its go.mod, on a machine without Go,
// where this program is the given version.
func module(t *testing.T, lines, version string) string {
	dir, actual := t.TempDir(), running
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/shop\n"+strings.ReplaceAll(lines, "M", home.Module)), 0o666); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "")
	running = func() source { return source{version: version} }
	t.Cleanup(func() { running = actual })
	return dir
}

func TestDirective(t *testing.T) {
	for _, c := range []struct{ goMod, own, want string }{
		{"", "v1.2.0", "go run -mod=readonly " + command + "@v1.2.0 generate --out ."},
		{"", "", "go run -mod=readonly " + command + "@latest generate --out ."},
		{"require M v1.1.0", "", "go run -mod=readonly " + command + "@v1.1.0 generate --out ."},
		{"require M v1.1.0\nreplace M => M v1.0.0", "", "go run -mod=readonly " + command + "@v1.0.0 generate --out ."},
		{"require M v1.1.0\nreplace M => example.com/fork v1.0.0", "", "go run " + command + " generate --out ."},
		{"require M v1.1.0\nreplace M => \"../my $copy\"", "", `go -C "../../../my ${DOLLAR}copy" run -mod=readonly ./cmd/attune generate --out $PWD --db $PWD/../../.attune/attune.db`},
	} {
		p, err := Open(t.Context(), filepath.Join(module(t, c.goMod, c.own), "internal", "tuned"), "tuned")
		if err != nil {
			t.Fatal(err)
		}
		source := string(p.Directive([]string{"--fix=a=\"x\ny\""}).Source)
		if want := "\n//go:generate " + c.want + ` "--fix=a=\"x\ny\""` + "\n"; !strings.HasSuffix(source, want) {
			t.Errorf("no %q in\n%s", want, source)
		}
		if got := p.Import(); got != `import _ "example.com/shop/internal/tuned"` {
			t.Errorf("got %s", got)
		}
	}
}

func TestAnotherVersionIsNotTunedInSilence(t *testing.T) {
	for goMod, want := range map[string]string{"": "", "require M v1.2.0": "", "require M v1.1.0": "selects the palgo of v1.1.0, but this attune is v1.2.0"} {
		t.Chdir(module(t, goMod, "v1.2.0"))
		program, err := selectedProgram(t.Context())
		if program != "" || (err != nil) != (want != "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q and %v, want %q", goMod, program, err, want)
		}
	}
}
