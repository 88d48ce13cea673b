package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// llvmVersion is the version whose models the docs quote, and the end of its
// commands' names in Debian.
const llvmVersion = "19"

// A program is the path of an executable that holds the kernels.
type program string

// A loop is a list of instructions in LLVM's syntax.
type loop []string

func (l loop) count(kind *regexp.Regexp) (n int) {
	for _, instruction := range l {
		if kind.MatchString(instruction) {
			n++
		}
	}
	return n
}

func build(dir, arch string) (program, error) {
	path := filepath.Join(dir, arch)
	cmd := exec.Command("go", "build", "-o", path, "github.com/attune/attune/internal/cmd/cycles")
	cmd.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+arch)
	_, err := output(cmd)
	return program(path), err
}

// output runs a command, and puts its complaints in the error.
func output(cmd *exec.Cmd) (string, error) {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, complaints.String())
	}
	return string(out), nil
}

// llvm runs one of LLVM's tools.
func llvm(tool, input string, args ...string) (string, error) {
	path, err := exec.LookPath(tool + "-" + llvmVersion)
	if err != nil {
		path, err = exec.LookPath(tool)
	}
	if err != nil {
		return "", fmt.Errorf("%w: install LLVM (in Debian, llvm-%s)", err, llvmVersion)
	}
	cmd := exec.Command(path, args...)
	cmd.Stdin = strings.NewReader(input)
	return output(cmd)
}

var (
	listed = regexp.MustCompile(`(?m)^ *([0-9a-f]+):\s+(.*?)\s*(?:(?://|# ).*)?$`) // address and instruction, without a comment
	target = regexp.MustCompile(`0x([0-9a-f]+) <.*>$`)
)

// loops returns the innermost loops of a function.
func (p program) loops(function string) ([]loop, error) {
	listing, err := llvm("llvm-objdump", "", "--no-show-raw-insn", "--disassemble-symbols="+function, string(p))
	if err != nil {
		return nil, err
	}
	var (
		loops   []loop
		code    loop
		indices = map[string]int{} // into code, by address
		latest  = -1               // where the last loop starts
	)
	for _, line := range listed.FindAllStringSubmatch(listing, -1) {
		indices[line[1]] = len(code)
		code = append(code, target.ReplaceAllString(line[2], "start"))
		jump := target.FindStringSubmatch(line[2])
		if jump == nil {
			continue
		}
		if start, back := indices[jump[1]]; back && start > latest {
			loops, latest = append(loops, code[start:]), start
		}
	}
	if len(loops) == 0 {
		return nil, fmt.Errorf("no loop in a function %s", function)
	}
	return loops, nil
}

var totalCycles = regexp.MustCompile(`Total Cycles: +(\d+)`)

// cycles returns what a turn of each loop takes, once the pipeline is full.
func (p processor) cycles(loops []loop, r *rewriting) ([]float64, error) {
	if len(loops) == 0 {
		return nil, errors.New("no loop is of the expected form")
	}
	const turns = 60
	short, errShort := p.total(loops, r, turns)
	long, errLong := p.total(loops, r, 2*turns)
	if err := errors.Join(errShort, errLong); err != nil {
		return nil, err
	}
	for i := range long {
		long[i] = (long[i] - short[i]) / turns
	}
	return long, nil
}

// total returns the cycles for so many turns of each loop.
func (p processor) total(loops []loop, r *rewriting, turns int) ([]float64, error) {
	triple := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[p.arch]
	source := "start:\n"
	for _, l := range loops {
		source += "# LLVM-MCA-BEGIN\n" + strings.Join(l, "\n") + "\n# LLVM-MCA-END\n"
	}
	report, err := llvm("llvm-mca", r.Replace(source), "-mtriple="+triple, "-mcpu="+p.name, "-iterations="+strconv.Itoa(turns), "-all-views=false", "-summary-view")
	if err != nil {
		return nil, err
	}
	var totals []float64
	for _, found := range totalCycles.FindAllStringSubmatch(report, -1) {
		n, _ := strconv.ParseFloat(found[1], 64) // it is all digits
		totals = append(totals, n)
	}
	if len(totals) != len(loops) {
		return nil, fmt.Errorf("llvm-mca reports on %d of %d loops", len(totals), len(loops))
	}
	return totals, nil
}
