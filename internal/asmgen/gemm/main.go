// Command gemm writes the assembly kernels in the folders of internal/algo/gemm/kernel.
//
// The kernels find the fields of their arguments through go_asm.h, so the Go
// declarations are the only description of the layout.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/attune/attune/internal/asmgen/gemm/neon"
	"github.com/attune/attune/internal/asmgen/gemm/x86"
)

//go:generate go run . ../../algo/gemm/kernel

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: gemm FOLDER")
		os.Exit(2)
	}
	for name, generate := range map[string]func() ([]byte, error){
		"avx2/kernels_amd64.s": x86.AVX2,
		"sse2/kernels_amd64.s": x86.SSE2,
		"neon/kernels_arm64.s": neon.Generate,
	} {
		text, err := generate()
		if err == nil {
			err = os.WriteFile(filepath.Join(os.Args[1], name), text, 0o644)
		}
		if err != nil {
			fmt.Fprintf(os.Stderr, "gemm: %s: %v\n", name, err)
			os.Exit(1)
		}
	}
}
