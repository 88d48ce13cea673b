//go:build e2e && unix

package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/tune"
)

func TestTheProgramExamples(t *testing.T) {
	t.Parallel()
	attune := checkout(t).build("./cmd/attune")
	example := func(t *testing.T, name string, programs ...string) folder {
		t.Parallel()
		for _, program := range programs {
			testenv.Program(t, program)
		}
		f := newFolder(t)
		if err := os.CopyFS(f.path, os.DirFS(filepath.Join(testenv.Root(t), "examples", name))); err != nil {
			t.Fatal(err)
		}
		return f
	}
	tuned := func(t *testing.T, f folder, args ...string) *tune.ProblemResult {
		p := decode[tune.Result](t, f.run(append([]string{attune, "tune", "--json"}, args...)...)).Problems[0]
		if p.Validation != nil && p.Validation.Default == nil || len(p.Failures)+len(p.FailedInputs) > 0 {
			t.Fatalf("the result is %+v", p)
		}
		return p
	}

	t.Run("compress", func(t *testing.T) {
		f := example(t, "compress", "gzip", "bzip2", "xz", "zstd", "awk", "cmp")
		f.run("sh", "samples.sh")
		if p := tuned(t, f, "compress.toml", "--budget", "30s"); p.Validation != nil && p.Validation.Default.Name != `codec=bzip2 level="9"` {
			t.Errorf("the default is %s", p.Validation.Default.Name)
		}
		// The chosen compressor must really reach the ratio, on the easiest file and the hardest.
		for _, name := range []string{"samples/00.log", "samples/63.log"} {
			chosen := strings.Fields(f.run(attune, "predict", "--problem", "Compress", "--input", name))
			packed := f.run(strings.TrimPrefix(chosen[0], "codec="), "-c", "-"+strings.TrimPrefix(chosen[1], "level="), name)
			if ratio := float64(len(f.read(name))) / float64(len(packed)); ratio < 4 {
				t.Errorf("%q compresses %s %.2f times", chosen, name, ratio)
			}
		}
	})

	t.Run("gccflags", func(t *testing.T) {
		f := example(t, "gccflags", "gcc")
		p := tuned(t, f, "gccflags.toml", "--budget", "25s")
		if want := "arch=generic level=O2 unroll=false vectorize=usual"; p.Validation != nil && p.Validation.Default.Name != want || p.Measurements < 12 {
			t.Errorf("%d measurements, and the validation %+v", p.Measurements, p.Validation)
		}
		f.contains(f.run(attune, "predict", "--problem", "Life", "width=500"), "level=O")
	})
}
