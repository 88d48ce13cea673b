package codegen

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testing/testenv"
)

const goMod = "module example.com/m\n\ngo 1.22\n"

func TestWrite(t *testing.T) {
	for _, setting := range []string{"in a module", "outside a module", "without go"} {
		t.Run(setting, func(t *testing.T) {
			root := filepath.Join(t.TempDir(), "a folder")
			if setting == "without go" {
				t.Setenv("PATH", "")
			}
			if setting == "in a module" {
				testenv.Program(t, "go")
				put(t, filepath.Join(root, "go.mod"), goMod)
			}
			testWrite(t, filepath.Join(root, "p"))
		})
	}
}

func testWrite(t *testing.T, dir string) {
	o := Options{Package: "p"}
	tree, dense := generate(t, handMade()[0], o), generate(t, handMade()[2], o)
	broken := File{tree.Name, []byte("package p\n\nvar x int = nowhere\n")}
	refused := func(want string, files ...File) {
		t.Helper()
		if err := Write(t.Context(), dir, files...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	holds := func(files ...File) {
		t.Helper()
		for _, f := range files {
			if read(t, filepath.Join(dir, f.Name)) != string(f.Source) {
				t.Errorf("%s is not as it should be", f.Name)
			}
		}
		if entries, _ := os.ReadDir(dir); len(entries) != len(files) {
			t.Errorf("the folder holds %v", entries)
		}
	}

	refused("undefined: nowhere", broken)
	if _, err := os.Stat(dir); err == nil {
		t.Error("a refusal left a folder behind")
	}
	for range 2 {
		if err := Write(t.Context(), dir, tree, dense); err != nil {
			t.Fatal(err)
		}
		holds(tree, dense)
		refused("predict_tree.go:3", broken, File{dense.Name, []byte("package p\n")})
		refused("both be written", tree, tree)
		refused("not the name of a Go file", File{"../x.go", tree.Source})
		refused("redeclared", File{"copy.go", tree.Source})
		holds(tree, dense)
		// The second round repairs these.
		put(t, filepath.Join(dir, tree.Name), "<<<<<<< damaged")
		put(t, filepath.Join(dir, dense.Name), "")
	}
}
