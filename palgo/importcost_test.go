package palgo_test

import (
	"debug/elf"
	"debug/gosym"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/internal/testing/testenv"
)

// buildImporters builds programs of testdata/importcost, and returns their paths.
func buildImporters(t testing.TB, names ...string) (programs []string) {
	dir := t.TempDir()
	build := exec.Command(testenv.Program(t, "go"), "build", "-o", dir)
	for _, name := range names {
		build.Args = append(build.Args, "./testdata/importcost/"+name)
		programs = append(programs, filepath.Join(dir, name))
	}
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return programs
}

// functionsOf names the functions of a program, but for those that start a package.
func functionsOf(t *testing.T, program string) (names []string) {
	f, err := elf.Open(program)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	lines, err := f.Section(".gopclntab").Data()
	if err != nil {
		t.Fatal(err)
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(lines, f.Section(".text").Addr))
	if err != nil {
		t.Fatal(err)
	}
	for _, function := range table.Funcs {
		if !strings.HasSuffix(function.Name, ".init") && !strings.Contains(function.Name, ".init.") {
			names = append(names, strings.TrimPrefix(function.Name, "github.com/attune/attune/internal/"))
		}
	}
	return names
}

// "go build -ldflags=-dumpdep" tells what keeps a function that should be gone.
func TestImportersLinkOnlyWhatTheyCall(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("links two programs, and reads them as Linux has them")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	programs := buildImporters(t, "with", "matmul")
	everything := functionsOf(t, self)
	const timeFormats, otherPredictors = `^time\.Time\.(Format|String)$`, `^shipped.*\.predict_(Select|Merge|Sortfunc)$`
	for i, unwanted := range [][]string{
		{
			`^algo/gemm[./]`, `^run/comm\.`, `^shipped.*\.predict_Matmul$`, otherPredictors, timeFormats,
			`^algo/sort/(strings|records|keyed|partial|selection|merging)[./]`,
		},
		{
			`^algo/sort/`, `^shipped.*\.predict_Sort$`, otherPredictors, timeFormats,
			`^algo/gemm/kernel.*\.Strip(Float32|Complex128)`,
		},
	} {
		linked := functionsOf(t, programs[i])
		for _, pattern := range unwanted {
			matches := regexp.MustCompile(pattern).MatchString
			if !slices.ContainsFunc(everything, matches) {
				t.Errorf("no function is named like %s", pattern)
			}
			if at := slices.IndexFunc(linked, matches); at >= 0 {
				t.Errorf("the program %q links %s", filepath.Base(programs[i]), linked[at])
			}
		}
	}
}

// BenchmarkImport tells what importing palgo costs a program that sorts ints and
// prints one, against the same program with slices.Sort. They take turns.
func BenchmarkImport(b *testing.B) {
	programs := buildImporters(b, "without", "with")
	var times [2][]time.Duration
	for b.Loop() {
		for i, program := range programs {
			start := time.Now()
			if err := exec.Command(program).Run(); err != nil {
				b.Fatal(err)
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	var size, median [2]float64
	for i, program := range programs {
		info, err := os.Stat(program)
		if err != nil {
			b.Fatal(err)
		}
		slices.Sort(times[i])
		size[i], median[i] = float64(info.Size())/(1<<20), times[i][len(times[i])/2].Seconds()*1e3
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(size[1]-size[0], "MiB-more")
	b.ReportMetric(median[1]-median[0], "ms-more")
}
