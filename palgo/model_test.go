package palgo_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/model"
	"github.com/attune/attune/palgo"
)

// always returns a model that always chooses one algorithm.
func always(problem, algorithm string) *model.Model {
	return &model.Model{
		Problem: problem, Provenance: model.Provenance{Learner: "test", Fingerprint: "other", Hardware: "arch=vax"},
		Attributes:     []model.Attribute{{Name: "gone and never asked for", Kind: model.Float}},
		Configurations: []model.Configuration{{Text: "algorithm=" + algorithm}}, Rankings: [][]int{{0}}, Tree: model.Tree{{}},
	}
}

func modelText(t *testing.T, models ...*model.Model) string {
	var text strings.Builder
	if err := model.Save(&text, models...); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func modelFile(t *testing.T, text string) string {
	t.Cleanup(func() { registry.Fill(registry.Loaded, "", nil) })
	path := filepath.Join(t.TempDir(), "model.json")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// withoutInstall is for a test that depends on what the predictors choose. All others
// run under the predictors of an install, if the clone has any.
func withoutInstall(t *testing.T) { t.Cleanup(registry.SetAside(registry.Generated)) }

func explainSort(t *testing.T) (d palgo.Decision) {
	x := rand.Perm(5000)
	palgo.Sort(x, palgo.Explain(&d))
	if !slices.IsSorted(x) {
		t.Error("not sorted")
	}
	return d
}

func TestLoadModel(t *testing.T) {
	before := explainSort(t).Model
	ours := always("sort", "radix")
	ours.Provenance.Fingerprint, ours.Provenance.Host, ours.Provenance.Hardware = "ours", machine.Here().CPU, machine.Here().String()
	for _, c := range []struct {
		models    []*model.Model
		algorithm string
		same      bool
	}{
		{[]*model.Model{always("sort", "merge")}, "merge", false},
		{[]*model.Model{always("sort", "merge"), ours}, "radix", true},
	} {
		path := modelFile(t, modelText(t, c.models...))
		if err := palgo.LoadModel(path); err != nil {
			t.Fatal(err)
		}
		if d := explainSort(t); d.Algorithm != c.algorithm || d.Model.Source != "loaded" || d.Model.File != path || d.Model.SameHost != c.same {
			t.Errorf("got %s by %+v", d.Algorithm, d.Model)
		}
	}
	// A file replaces the whole of the one before.
	if err := palgo.LoadModel(modelFile(t, modelText(t, always("matmul", "direct")))); err != nil || explainSort(t).Model != before {
		t.Errorf("error %v, and sorting goes by %+v", err, explainSort(t).Model)
	}
}

func TestRefusedModelChangesNothing(t *testing.T) {
	text := modelText(t, always("sort", "merge"))
	good := modelFile(t, text)
	if err := palgo.LoadModel(good); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]error{
		good + ".missing":                 fs.ErrNotExist,
		modelFile(t, text[:len(text)/2]):  model.ErrTruncated,
		modelFile(t, `{"name": "other"}`): model.ErrForeign,
		modelFile(t, strings.Replace(text, `"version":1`, `"version":99`, 1)): model.ErrNewer,
		modelFile(t, modelText(t, always("tea", "green"))):                    nil,
		t.TempDir(): nil,
	} {
		err := palgo.LoadModel(path)
		if err == nil || want != nil && !errors.Is(err, want) || !strings.Contains(err.Error(), path) || explainSort(t).Model.File != good {
			t.Errorf("got %v, want %v; sorting goes by %+v", err, want, explainSort(t).Model)
		}
	}
}

func TestLoadModelWhileOthersSort(t *testing.T) {
	paths := []string{modelFile(t, modelText(t, always("sort", "merge"))), modelFile(t, modelText(t, always("sort", "radix")))}
	var wg sync.WaitGroup
	for g := range 4 {
		wg.Go(func() {
			for i := range 20 {
				if err := palgo.LoadModel(paths[(g+i)%2]); err != nil {
					t.Error(err)
				}
				if d := explainSort(t); (d.Algorithm == "merge") != (d.Model.File == paths[0]) {
					t.Errorf("%s ran under %s", d.Algorithm, d.Model.File)
				}
			}
		})
	}
	wg.Wait()
}

func TestModelFromTheEnvironment(t *testing.T) {
	const then = "ATTUNE_TEST_THEN_LOAD"
	if path := os.Getenv(then); path != "" {
		palgo.Register(forAnyHost(always("sort", "quick")))
		fmt.Println("first", explainSort(t).Algorithm)
		fmt.Println("then", palgo.LoadModel(path), explainSort(t).Algorithm)
		return
	}
	text := modelText(t, always("sort", "merge"))
	for file, want := range map[string][2]string{
		text:      {"first merge\nthen <nil> radix\n", ""},
		text[:50]: {"first quick\nthen <nil> radix\n", "is ignored: the model file is truncated: it ends after 50 bytes\n"},
	} {
		var stdout, stderr bytes.Buffer
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "ATTUNE_MODEL="+modelFile(t, file), then+"="+modelFile(t, modelText(t, always("sort", "radix"))))
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		if err := cmd.Start(); err != nil {
			t.Skip("cannot run itself, as under an emulator:", err)
		}
		err := cmd.Wait()
		if said := stderr.String(); err != nil || !strings.HasPrefix(stdout.String(), want[0]) ||
			!strings.HasSuffix(said, want[1]) || strings.Count(said, "\n") != strings.Count(want[1], "\n") {
			t.Errorf("error %v, output %q and %q; want %q", err, &stdout, said, want)
		}
	}
}

func forAnyHost(m *model.Model) palgo.Predictor {
	p := palgo.Predictor(registry.FromModel(m))
	p.Host, p.Hardware = "", ""
	return p
}

func ExampleLoadModel() {
	// A refused file leaves the predictors as they are, so a service can go on.
	err := palgo.LoadModel("missing.model.json")
	fmt.Println(errors.Is(err, fs.ErrNotExist))

	x := []int{3, 1, 2}
	palgo.Sort(x)
	fmt.Println(x)
	// Output:
	// true
	// [1 2 3]
}
