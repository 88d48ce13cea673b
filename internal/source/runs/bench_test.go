//go:build cgo && unix

package runs

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/attune/attune/db"
)

const importVariable = "ATTUNE_TEST_IMPORT"

// TestMain lets a benchmark import in a process of its own, whose peak memory can be told.
func TestMain(m *testing.M) {
	path := os.Getenv(importVariable)
	if path == "" {
		os.Exit(m.Run())
	}
	if err := importInto(path+".db", path); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func importInto(database, path string) error {
	im, _, err := read(path, Layout{Attributes: []string{"size", "sorted", "kind"}, Parameters: []string{"method", "block"}, Fitness: "seconds"})
	if err != nil {
		return err
	}
	d, err := db.Open(database)
	if err != nil {
		return err
	}
	if err := d.Import(im); err != nil {
		return err
	}
	return d.Close()
}

// BenchmarkImport imports a table of three attributes and two parameters into a
// new database. In a grid each input has run 20 configurations; in a log each
// row is an input of its own; in a search each is a configuration of its own too.
// The targets for a million rows: 30 s and 500 MiB, and ten times what a tenth takes.
func BenchmarkImport(b *testing.B) {
	for _, shape := range []string{"grid", "log", "search"} {
		for _, rows := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", shape, rows), func(b *testing.B) {
				path := filepath.Join(b.TempDir(), "runs.csv")
				writeShape(b, path, shape, rows)
				for b.Loop() {
					child := exec.Command(os.Args[0])
					child.Env, child.Stderr = append(os.Environ(), importVariable+"="+path), os.Stderr
					check(b, child.Run())
					peak := float64(child.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
					if runtime.GOOS == "darwin" { // which counts bytes
						peak /= 1024
					}
					b.ReportMetric(peak, "peak-MiB")
					check(b, os.Remove(path+".db"))
				}
			})
		}
	}
}

func writeShape(b *testing.B, path, shape string, rows int) {
	f, err := os.Create(path)
	check(b, err)
	w, random := bufio.NewWriter(f), rand.New(rand.NewPCG(1, 2))
	fmt.Fprintln(w, "size,sorted,kind,method,block,seconds")
	var input string
	for row := range rows {
		if shape != "grid" || row%20 == 0 {
			input = fmt.Sprintf("%d,%.6f,kind%d", random.IntN(1e9), random.Float64(), random.IntN(5))
		}
		block := float64(row % 5)
		if shape == "search" {
			block = random.Float64()
		}
		fmt.Fprintf(w, "%s,method%d,%v,%v\n", input, row%4, block, random.ExpFloat64())
	}
	check(b, w.Flush())
	check(b, f.Close())
}
