package palgo_test

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/attune/attune/internal/source/workload"
	"github.com/attune/attune/palgo"
)

func ExampleRecord() {
	var file bytes.Buffer
	stop := palgo.Record(&file)
	palgo.Sort([]int{3, 1, 2}, palgo.Workers(1))
	if err := stop(); err != nil {
		fmt.Println(err)
	}
	fmt.Print(regexp.MustCompile(`"ns":\d+`).ReplaceAllString(file.String(), `"ns":…`))
	// Output:
	// {"format":"attune-workload","version":1}
	// {"calls":1,"ns":…,"function":"Sort","problem":"sort","type":"int","size":2,"element_bytes":8,"processors":1}
}

func recorded(t *testing.T, calls func()) (*workload.Workload, string) {
	t.Helper()
	var file bytes.Buffer
	stop := palgo.Record(&file)
	calls()
	w := new(workload.Workload)
	if err := stop(); err != nil {
		t.Fatal(err)
	}
	if cut, err := w.Add(file.String()); err != nil || cut > 0 {
		t.Fatalf("%v, and %d lines cut short, in\n%s", err, cut, &file)
	}
	return w, file.String()
}

func zeros(rows, cols int) palgo.Matrix[float32] {
	return palgo.Matrix[float32]{Rows: rows, Cols: cols, Stride: cols, Data: make([]float32, rows*cols)}
}

func TestEveryFunctionIsRecorded(t *testing.T) {
	for _, n := range []int{3, 1500} { // on the short cuts, and past them
		x, same := func() []int { return rand.Perm(n) }, func(v int) int { return v }
		c, a, b := zeros(2, n), zeros(2, n/3), zeros(n/3, n)
		packed, runs := palgo.Pack(palgo.NoTrans, b), [][]int{make([]int, n), make([]int, n)}
		calls := map[string]func(){
			"Sort":            func() { palgo.Sort(x()) },
			"SortFunc":        func() { palgo.SortFunc(x(), cmp.Compare) },
			"SortStableFunc":  func() { palgo.SortStableFunc(x(), cmp.Compare) },
			"SortByKey":       func() { palgo.SortByKey(x(), same) },
			"SortByKeys":      func() { palgo.SortByKeys(x(), []palgo.Key[int]{palgo.Asc(same)}) },
			"SortPairs":       func() { palgo.SortPairs(x(), x()) },
			"ArgSort":         func() { palgo.ArgSort(x()) },
			"PartialSort":     func() { palgo.PartialSort(x(), 2) },
			"PartialSortFunc": func() { palgo.PartialSortFunc(x(), 2, cmp.Compare) },
			"ArgPartialSort":  func() { palgo.ArgPartialSort(x(), 2) },
			"Select":          func() { palgo.Select(x(), 1) },
			"SelectMany":      func() { palgo.SelectMany(x(), []int{0, 2}) },
			"Merge":           func() { palgo.Merge(nil, runs) },
			"MergeFunc":       func() { palgo.MergeFunc(nil, runs, cmp.Compare) },
			"MatMul":          func() { palgo.MatMul(c, a, b) },
			"Gemm":            func() { palgo.Gemm(palgo.NoTrans, palgo.NoTrans, 2, a, b, 0, c) },
			"MatMulBatch": func() {
				palgo.MatMulBatch([]palgo.Matrix[float32]{c}, []palgo.Matrix[float32]{a}, []palgo.Matrix[float32]{b})
			},
			"Product.MatMul": func() { palgo.Prepare(c, a, b).MatMul(c.Data, a.Data, b.Data) },
			"Pack":           func() { palgo.Pack(palgo.NoTrans, b) },
			"MatMulPacked":   func() { palgo.MatMulPacked(c, a, packed) },
		}
		for name, call := range calls {
			w, text := recorded(t, func() { call(); call() })
			if len(w.Kinds) != 1 || w.Kinds[0].Function() != name || w.Kinds[0].Calls != 2 || palgo.Algorithms(w.Kinds[0].Problem()) == nil {
				t.Errorf("two calls of %s gave\n%s", name, text)
			}
		}
		sources, _ := filepath.Glob("*.go")
		for _, path := range sources {
			source, _ := os.ReadFile(path)
			for _, found := range regexp.MustCompile(`(?m)^func ([A-Z]\w*)\[.*opts \.\.\.Option\)`).FindAllSubmatch(source, -1) {
				if name := string(found[1]); calls[name] == nil && name != "Prepare" {
					t.Errorf("%s is missing here", name)
				}
			}
		}
	}
}

func TestARecordHasAttributesAndNoKeys(t *testing.T) {
	const secret = 31415926
	w, text := recorded(t, func() {
		keys, words := make([]int64, 5000), make([]string, 5000)
		for i := range keys {
			keys[i], words[i] = secret*rand.Int64N(4), fmt.Sprint("hunter", rand.Int())
		}
		palgo.Sort(keys, palgo.Descending())
		palgo.Sort(words)
	})
	if strings.Contains(text, "hunter") || strings.Contains(text, "3141592") || len(w.Kinds) != 2 {
		t.Fatalf("the record is\n%s", text)
	}
	for _, k := range w.Kinds {
		numbers := k.Problem() == "sort"
		if s := k.Samples[0]; s.Int("size") != 5000 || (s.Float("duplication@3") > 0.9) != numbers || k.Fields.Bool("descending") != numbers {
			t.Errorf("%v has the sample %v", k.Fields, s)
		}
	}
}

func TestARecordTellsWhetherBComesAgain(t *testing.T) {
	w, _ := recorded(t, func() {
		weights, changing := zeros(8, 8), zeros(8, 9)
		for i := range 200 {
			changing.Data[0] = float32(i)
			palgo.MatMul(zeros(2, 8), zeros(2, 8), weights)
			palgo.MatMul(zeros(2, 9), zeros(2, 8), changing)
		}
	})
	for _, k := range w.Kinds {
		if same := k.Fields.Int("n") == 8; k.Calls != 200 || same && k.Repeats < 100 || !same && k.Repeats > 0 {
			t.Errorf("%v has %+v", k.Fields, k.Counts)
		}
	}
}

func TestKilledProcessesLeaveAUsableFile(t *testing.T) {
	const calls, processes = 3000, 3
	if os.Getenv("ATTUNE_RECORD") != "" {
		for range calls {
			palgo.MatMul(zeros(5, 6), zeros(5, 7), zeros(7, 6))
		}
		fmt.Println("done")
		_, _ = os.Stdin.Read(make([]byte, 1)) // until it is killed
		return
	}
	if testing.Short() || runtime.GOOS == "js" {
		t.Skip("it starts processes")
	}
	path := filepath.Join(t.TempDir(), "shared.workload")
	t.Run("all at once", func(t *testing.T) {
		for range processes {
			t.Run("", func(t *testing.T) {
				t.Parallel()
				cmd := exec.Command(os.Args[0], "-test.run=^TestKilledProcessesLeaveAUsableFile$")
				cmd.Env = append(os.Environ(), "ATTUNE_RECORD="+path)
				_, errIn := cmd.StdinPipe()
				out, errOut := cmd.StdoutPipe()
				if err := cmp.Or(errIn, errOut, cmd.Start()); err != nil {
					t.Fatal(err)
				}
				bufio.NewScanner(out).Scan()
				_ = cmd.Process.Kill()
				_ = cmd.Wait()
			})
		}
	})
	w, _, err := workload.Read(path)
	if err != nil || len(w.Kinds) != 1 || w.Kinds[0].Calls < calls*processes/2 || w.Kinds[0].Calls > calls*processes || w.Kinds[0].Fields.Int("k") != 7 {
		t.Fatalf("%v, %+v", err, w)
	}
}
