package slurm

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/internal/testing/testenv"
)

func TestScript(t *testing.T) {
	a := Array{
		Name: "attune-1", Tasks: []int{0, 1, 2, 5, 7, 8}, Limit: 61 * time.Second,
		Options: []string{"--constraint=a&b", "-A", "physics", `--comment=it's "#1" \`},
		Logs:    "/100% logs", Dir: "/work", Env: []string{"A=b c"}, Command: []string{"/bin/attune", "measure"},
	}
	const want = `#!/bin/sh
#SBATCH --time=2
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH "--constraint=a&b"
#SBATCH -A physics
#SBATCH "--comment=it's \"#1\" \\"
#SBATCH --job-name=attune-1
#SBATCH --array=0-2,5,7-8
#SBATCH "--output=/100%% logs/task-%a.log"
#SBATCH --open-mode=append

cd /work || exit
export A='b c'
exec /bin/attune measure
`
	if got, err := a.Script(); got != want || err != nil {
		t.Errorf("got %v and\n%s", err, got)
	}
	a.Options = []string{"-c4"}
	if got, _ := a.Script(); strings.Contains(got, "--exclusive") {
		t.Errorf("a task of four processors takes the whole node:\n%s", got)
	}
	a.Logs = "/two\nlines"
	if _, err := a.Script(); err == nil {
		t.Error("a line break got into a directive")
	}
}

func TestTextStaysTextInTheShell(t *testing.T) {
	words := []string{"", "a b", "it's", `"`, `\`, "$HOME", "`echo x`", "$(echo x)", "a;b", "*", "~", "two\nlines", "\n#SBATCH -x", "é\xff"}
	dir := filepath.Join(t.TempDir(), "it's $HOME")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	a := Array{Dir: dir, Command: append([]string{testenv.Program(t, "printf"), "<%s>"}, words...)}
	script, err := a.Script()
	if err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(testenv.Program(t, "sh"), "-c", script).Output()
	if want := "<" + strings.Join(words, "><") + ">"; string(out) != want || err != nil {
		t.Errorf("got %q and %v, want %q", out, err, want)
	}
}

func TestCheckOptions(t *testing.T) {
	if err := CheckOptions(strings.Fields("--account physics --time=1:00:00 -c4 -q long --exclusive")); err != nil {
		t.Error(err)
	}
	for _, words := range [][]string{
		{"physics"}, {"--mem=1G", "2G"}, {"-A", "a", "b"}, {"--"}, {""}, {"--comment=a\nb"}, {"--array=1-9"}, {"-Jmine"}, {"--wait"},
	} {
		if CheckOptions(words) == nil {
			t.Errorf("%q passes", words)
		}
	}
}
