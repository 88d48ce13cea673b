// Command cycles estimates with llvm-mca what the main loops of the kernels take on
// processors that need not be at hand, and prints that as two Markdown tables. It
// reads the loops from a build of itself, so they are the committed ones.
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/attune/attune/internal/algo/gemm/kernel/sets"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
)

// A processor is one of llvm-mca's models, with the kernel set to estimate on it
// and the set to compare that with.
type processor struct {
	name, arch, set, narrower string
	// amended gives the matrix loops a second row, where the model is unlike the chip.
	amended *rewriting
}

// A rewriting changes instructions before they are estimated.
type rewriting struct {
	note string
	*strings.Replacer
}

var (
	unchanged = &rewriting{"", strings.NewReplacer()}
	// Intel's servers have two units for the widest multiply-adds. Their models have
	// one, but two for those of half the width.
	halved = &rewriting{", at half width", strings.NewReplacer("%zmm", "%ymm")}
	// Zen 4's model charges a broadcast from memory to a pipe that multiplies.
	loaded = &rewriting{", broadcasts as loads", strings.NewReplacer("vbroadcastss", "vmovups", "vbroadcastsd", "vmovups")}
)

var processors = []processor{
	{"sapphirerapids", "amd64", "avx512", "avx2", halved},
	{"icelake-server", "amd64", "avx512", "avx2", halved},
	{"znver4", "amd64", "avx512", "avx2", loaded},
	{"neoverse-n1", "arm64", "neon", "plain", nil},
	{"neoverse-v1", "arm64", "neon", "plain", nil},
	{"neoverse-v2", "arm64", "neon", "plain", nil},
}

const algo = "github.com/attune/attune/internal/algo/"

func main() {
	runtime.KeepAlive([]any{ // so that they are linked
		sets.Strips[float32], sets.Strips[float64], sets.Strips[complex64], sets.Strips[complex128],
		kernel.Partition[int32], kernel.Partition[int64],
	})
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("cycles: ", err)
	}
}

func run() error {
	dir, err := os.MkdirTemp("", "cycles")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	products := "| processor | kernels | peak, FMAs a cycle | float32 | float64 | complex64 | complex128 |\n|---|---|--:|--:|--:|--:|--:|\n"
	partitions := "| processor | keys | kernels | beside | up to 256 KiB | longer input |\n|---|---|---|---|--:|--:|\n"
	programs := map[string]program{}
	for _, p := range processors {
		if programs[p.arch] == "" {
			programs[p.arch], err = build(dir, p.arch)
			if err != nil {
				return err
			}
		}
		product, errProduct := productRows(programs[p.arch], p)
		partition, errPartition := partitionRows(programs[p.arch], p)
		if err := cmp.Or(errProduct, errPartition); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		products, partitions = products+product, partitions+partition
	}
	fmt.Printf("The slowest main loop of the matrix product, as a share of the peak:\n\n%s\nThe partition's main loops, in cycles a key, over those of the narrower kernels:\n\n%s", products, partitions)
	return nil
}

var multiplyAdd = regexp.MustCompile(`^(vfn?m(add|sub)\w+|fml[as])\s`)

func productRows(code program, p processor) (string, error) {
	row, err := productRow(code, p, unchanged)
	if err != nil || p.amended == nil {
		return row, err
	}
	amended, err := productRow(code, p, p.amended)
	return row + amended, err
}

// productRow estimates the strips' main loops: those with the most multiply-adds.
func productRow(code program, p processor, r *rewriting) (string, error) {
	peak, err := peakOf(p, r)
	if err != nil {
		return "", err
	}
	row := fmt.Sprintf("| %s | %s%s | %.0f |", p.name, p.set, r.note, peak)
	for _, element := range []string{"Float32", "Float64", "Complex64", "Complex128"} {
		loops, err := code.loops(algo + "gemm/kernel/" + p.set + ".Strip" + element + ".abi0")
		if err != nil {
			return "", err
		}
		most := 0
		for _, l := range loops {
			most = max(most, l.count(multiplyAdd))
		}
		times, err := p.cycles(slices.DeleteFunc(loops, func(l loop) bool { return l.count(multiplyAdd) < most }), r)
		if err != nil {
			return "", err
		}
		row += fmt.Sprintf(" %.0f%% |", 100*float64(most)/slices.Max(times)/peak)
	}
	return row + "\n", nil
}

// peakOf returns how many independent multiply-adds of whole vectors a model does in a cycle.
func peakOf(p processor, r *rewriting) (float64, error) {
	format := map[string]string{"amd64": "vfmadd231pd %%zmm30, %%zmm31, %%zmm%d", "arm64": "fmla v%d.2d, v30.2d, v31.2d"}[p.arch]
	l := make(loop, 24)
	for i := range l {
		l[i] = fmt.Sprintf(format, i)
	}
	times, err := p.cycles([]loop{l}, r)
	if err != nil {
		return 0, err
	}
	return float64(len(l)) / times[0], nil
}

func partitionRows(code program, p processor) (string, error) {
	var rows strings.Builder
	for _, bits := range []int{32, 64} {
		fmt.Fprintf(&rows, "| %s | %d-bit | %s | %s |", p.name, bits, p.set, p.narrower)
		for _, name := range []string{"partition", "partitionBlocks"} {
			ours, errOurs := partitionCycles(code, p, p.set, name, bits)
			other, errOther := partitionCycles(code, p, p.narrower, name, bits)
			if err := cmp.Or(errOurs, errOther); err != nil {
				return "", err
			}
			fmt.Fprintf(&rows, " %.2f / %.2f = %.2f |", ours, other, ours/other)
		}
		rows.WriteString("\n")
	}
	return rows.String(), nil
}

// partitionTurn holds the bytes that a turn of each vector partition's loop takes.
var partitionTurn = map[string]int{"avx512": 512, "avx2": 256, "neon": 128}

var store = regexp.MustCompile(`^str\s`)

// partitionCycles returns the cycles that a key takes in a kernel's longest loop.
func partitionCycles(code program, p processor, set, name string, bits int) (float64, error) {
	if set == "plain" {
		return plainCycles(code, p, bits)
	}
	loops, err := code.loops(fmt.Sprintf("%ssort/numbers/kernel/%s.%s%d.abi0", algo, set, name, bits))
	if err != nil {
		return 0, err
	}
	times, err := p.cycles([]loop{slices.MaxFunc(loops, func(a, b loop) int { return len(a) - len(b) })}, unchanged)
	if err != nil {
		return 0, err
	}
	bytes := partitionTurn[set]
	if set == "avx512" && name == "partitionBlocks" {
		bytes *= 2 // its loop holds two turns
	}
	return times[0] / float64(bytes*8/bits), nil
}

// plainCycles is partitionCycles for plain Go on arm64. It takes the quickest loop
// that stores a key at both ends, and so leaves out the copying of blocks.
func plainCycles(code program, p processor, bits int) (float64, error) {
	loops, err := code.loops(fmt.Sprintf("%ssort/numbers/kernel.partitionScalar[go.shape.int%d]", algo, bits))
	if err != nil {
		return 0, err
	}
	times, err := p.cycles(slices.DeleteFunc(loops, func(l loop) bool { return l.count(store) != 2 }), unchanged)
	if err != nil {
		return 0, fmt.Errorf("the plain partition: %w", err)
	}
	return slices.Min(times), nil
}
