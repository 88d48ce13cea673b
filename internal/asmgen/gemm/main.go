// Command gemm writes the kernel sets in the folders of internal/algo/gemm/kernel.
//
// The kernels find the fields of their arguments through go_asm.h, so the Go
// declarations are the only description of the layout.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/attune/attune/internal/asmgen/gemm/neon"
	"github.com/attune/attune/internal/asmgen/gemm/spec"
	"github.com/attune/attune/internal/asmgen/gemm/x86"
)

//go:generate go run . ../../algo/gemm/kernel

var sets = []set{
	{"SSE2", "amd64", x86.SSE2, spec.Small, 0},
	{"AVX2", "amd64", x86.AVX2, spec.Small, 32},
	{"AVX512", "amd64", x86.AVX512, spec.Large, 0},
	{"NEON", "arm64", neon.Generate, spec.Small, 32},
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: gemm FOLDER")
		os.Exit(2)
	}
	for _, s := range sets {
		if err := s.write(os.Args[1]); err != nil {
			fmt.Fprintf(os.Stderr, "gemm: %s: %v\n", s.Name, err)
			os.Exit(1)
		}
	}
	if err := writeLists(filepath.Join(os.Args[1], "sets")); err != nil {
		fmt.Fprintln(os.Stderr, "gemm:", err)
		os.Exit(1)
	}
}
