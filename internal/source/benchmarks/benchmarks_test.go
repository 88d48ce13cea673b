package benchmarks

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/problem"
)

// The tools wrote go.txt, google.json (1.7) and hyperfine.json (1.20). The other
// files follow the code with which their tools write.
func fixture(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// expect compares each run's names, but for its circumstances, and its fitness or status.
func expect(t *testing.T, text string, want ...string) *Output {
	t.Helper()
	o, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, run := range o.Runs {
		var line string
		for _, name := range run.Names {
			if name.Role != Circumstance {
				line += name.Key + "=" + name.Text + " "
			}
		}
		if x, ok := run.Metrics[o.Fitness]; ok {
			line += fmt.Sprintf("%.4g %s", x, o.Units[o.Fitness])
		} else {
			line += run.Status.String()
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	return o
}

func TestGo(t *testing.T) {
	const sha, md5 = "benchmark=Sum arg1=sha-256 size=", "benchmark=Sum arg1=md5 size="
	o := expect(t, fixture(t, "go.txt"),
		sha+"8 gomaxprocs=1 1.142e-08 s", sha+"8 gomaxprocs=2 6.01e-09 s", sha+"4096 gomaxprocs=1 2.939e-06 s", sha+"4096 gomaxprocs=2 1.398e-06 s",
		md5+"8 gomaxprocs=1 crashed", md5+"8 gomaxprocs=2 crashed", md5+"4096 gomaxprocs=1 1.275e-06 s", md5+"4096 gomaxprocs=2 3.004e-06 s")
	if run := o.Runs[0]; run.Metrics["MB/s"] != 700.53 || !slices.Contains(run.Names, Name{Key: "cpu", Text: "AMD EPYC", Role: Circumstance}) ||
		!slices.Equal(o.Metrics(), []string{"B/op", "MB/s", "allocs/op", "time"}) {
		t.Errorf("%+v, of the metrics %q", run, o.Metrics())
	}
	expect(t, "BenchmarkA/h=sha-256 1 2 ns/op\nBenchmarkA/h=md5 1 0 ns/op\n", "benchmark=A h=sha-256 gomaxprocs=1 2e-09 s", "benchmark=A h=md5 gomaxprocs=1 0 s")
	o = expect(t, "BenchmarkA/h=sha-256\nBenchmarkA/h=sha-256-8 1 2 ns/op\nBenchmarkB-8 \t--- FAIL: BenchmarkB-8\n--- FAIL: BenchmarkA/h=sha-512\nBenchmarkC-8 \tprinted\n",
		"benchmark=A h=sha-256 gomaxprocs=8 2e-09 s", "benchmark=B gomaxprocs=8 crashed", "benchmark=A h=sha-512 gomaxprocs=8 crashed")
	if len(o.Notes) != 1 || !strings.Contains(o.Notes[0], "line 5") {
		t.Errorf("the notes are %q", o.Notes)
	}
}

func TestGoogleBenchmark(t *testing.T) {
	const single, double = "benchmark=BM_Sum arg1=single size=", "benchmark=BM_Sum arg1=double size="
	o := expect(t, fixture(t, "google.json"),
		single+"8 threads=1 5.357e-09 s", single+"8 threads=1 4.979e-09 s", single+"4096 threads=1 2.04e-06 s", single+"4096 threads=1 1.835e-06 s",
		double+"8 threads=1 crashed", double+"4096 threads=1 8.722e-07 s")
	if !slices.Equal(o.Metrics(), []string{"cpu_time", "items_per_second", "misses", "time"}) || o.Runs[4].Message != "too short" {
		t.Errorf("the metrics are %q, and the failure %+v", o.Metrics(), o.Runs[4])
	}
	expect(t, `{"context": {}, "benchmarks": [
		{"name": "BM<std::set<int>>/8/9/min_time:0.100/manual_time/threads:4", "real_time": 2, "time_unit": "ms"},
		{"name": "BM/1", "run_name": "BM/1", "run_type": "iteration", "skipped": true, "skip_message": "no AVX"},
		{"name": "BM_BigO", "run_name": "BM", "run_type": "aggregate", "aggregate_name": "BigO", "real_coefficient": 1}]}`,
		"benchmark=BM<std::set<int>> arg1=8 arg2=9 threads=4 0.002 s", "benchmark=BM arg1=1 threads=1 not applicable")
}

func TestHyperfine(t *testing.T) {
	const head, test = "command=head --lines=1 -c{size} /dev/zero py=3.10 size=", "command=test {size} -gt 1 -a {py} = {py} py=3.10 size="
	expect(t, fixture(t, "hyperfine.json"),
		head+"1 0.001606 s", head+"1 0.001406 s", test+"1 crashed", test+"1 crashed",
		head+"100000 0.001442 s", head+"100000 0.001273 s", test+"100000 0.001303 s", test+"100000 0.001681 s")
	expect(t, `{"results": [{"command": "a", "times": [1, 2], "exit_codes": [0, null]}, {"command": "b", "times": [3]}]}`,
		"command=a 1 s", "command=a crashed", "command=b 3 s")
	expect(t, `{"schema_version": 2, "primary_metric": "time_wall_clock", "results": [{"command": "make -j4 x44", "parameters": {"j": {"value": "4"}},
		"measurements": [{"time_wall_clock": {"value": 1.5, "unit": "second"}, "exit_code": 0}, {"time_wall_clock": {"value": 1, "unit": "second"}, "exit_code": 2}]}]}`,
		"command=make -j{j} x44 j=4 1.5 s", "command=make -j{j} x44 j=4 crashed")
	expect(t, `{"results": [{"command": "run 1000", "times": [1], "parameters": {"k": "1"}}, {"command": "run 2000", "times": [2], "parameters": {"k": "2"}}]}`,
		"command=run {k}000 k=1 1 s", "command=run {k}000 k=2 2 s")
}

func TestJMH(t *testing.T) {
	const hash, tree, rest = "benchmark=org.example.Maps.hash", "benchmark=org.example.Maps.tree", " load=0.50 size=10 threads=1 jvmArgs=-Xmx1g "
	text := fixture(t, "jmh.json")
	o := expect(t, text, hash+rest+"4000 ops/s", hash+rest+"6000 ops/s", tree+rest+"2000 ops/s", hash+rest+"ok")
	if !IsRate(o.Fitness) || math.Abs(o.Runs[3].Metrics["sample_time"]-200e-6) > 1e-12 || o.Runs[1].Metrics["gc.alloc.rate.norm"] != 24 {
		t.Errorf("%q of %+v", o.Fitness, o.Runs)
	}
	expect(t, strings.NewReplacer("thrpt", "avgt", "ops/ms", "ms/op", "ops/us", "s/op").Replace(text),
		hash+rest+"0.004 s", hash+rest+"0.006 s", tree+rest+"0.002 s", hash+rest+"ok")
}

func TestKernelTuner(t *testing.T) {
	want := []string{"block=2048 scale=1.0 not applicable", "block=32 scale=1.0 0.00025 s", "block=64 scale=1.0 crashed"}
	closed := fixture(t, "kerneltuner.json")
	open := strings.TrimSuffix(closed, "}\n}\n")
	for _, text := range []string{closed, open, open + ",", open + ",\n\"128,1.0\": {\"block\": 12"} {
		o := expect(t, text, want...)
		if !slices.Contains(o.Runs[0].Names, Name{"problem_size_y", "480", Circumstance, "problem_size"}) {
			t.Errorf("the names are %v", o.Runs[0].Names)
		}
	}
	for objective, fitness := range map[string]string{"GB/s": "GB/s", "score": ""} {
		if o, err := Parse(strings.Replace(closed, `"objective": "time"`, `"objective": "`+objective+`"`, 1)); err != nil || o.Fitness != fitness {
			t.Errorf("the objective %s gives %+v, %v", objective, o, err)
		}
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	google := fixture(t, "google.json")
	for want, text := range map[string]string{
		"line 3: this is not valid JSON":    "{\"results\": [\n{\"command\": \"a\"},\n]}",
		`line 2: "Results.Times" cannot be`: "{\"results\": [{\"command\": \"a\",\n\"times\": 1}]}",
		"line 1: this is not valid JSON":    "Running ./b\n" + google,
		`"mean" is no run_type`:             strings.Replace(google, `"aggregate"`, `"mean"`, 1),
		"unexpected end":                    google[:len(google)/2],
		`"weeks" is no time_unit`:           strings.Replace(google, `"us"`, `"weeks"`, 1),
		`"ops/week" is no unit`:             strings.Replace(fixture(t, "jmh.json"), "ops/ms", "ops/week", 1),
		`lacks the parameter "block"`:       strings.Replace(fixture(t, "kerneltuner.json"), `"block": 32,`, "", 1),
		"holds no runs":                     `{"context": {}, "benchmarks": []}`,
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, text := range []string{"", "name,n,time\nBenchmarkA,1,2\n", "Benchmark\tn\ttime\nBenchmarkA\t1\t2 ms\n", "[ms],b\n1,2\n", `{"a": 1}`} {
		if _, err := Parse(text); !errors.Is(err, ErrUnknown) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

// fuzz holds that a run's names differ, that its metrics are declared, and that a failure has none.
func fuzz(f *testing.F, name string) {
	f.Add(fixture(f, name))
	f.Fuzz(func(t *testing.T, text string) {
		o, err := Parse(text)
		if err != nil {
			return
		}
		for _, run := range o.Runs {
			keys := map[string]bool{}
			for _, name := range run.Names {
				keys[name.Key] = true
			}
			for metric := range run.Metrics {
				if _, ok := o.Units[metric]; !ok || run.Status != problem.OK {
					t.Errorf("the metric %q of %+v", metric, run)
				}
			}
			if len(keys) != len(run.Names) {
				t.Errorf("a name occurs twice in %v", run.Names)
			}
		}
	})
}

func FuzzGo(f *testing.F)              { fuzz(f, "go.txt") }
func FuzzGoogleBenchmark(f *testing.F) { fuzz(f, "google.json") }
func FuzzHyperfine(f *testing.F)       { fuzz(f, "hyperfine.json") }
func FuzzJMH(f *testing.F)             { fuzz(f, "jmh.json") }
func FuzzKernelTuner(f *testing.F)     { fuzz(f, "kerneltuner.json") }
