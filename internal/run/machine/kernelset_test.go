package machine

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"
)

func TestGODEBUGSwitchesKernelSetsOff(t *testing.T) {
	if os.Getenv("PRINT_KERNEL_SETS") != "" {
		fmt.Println(Preferred(KernelSet.Runs), Preferred(KernelSet.RunsWithFMA))
		return
	}
	if !AVX2.RunsWithFMA() {
		t.Skip("no AVX2 kernels here")
	}
	widest := AVX2
	if AVX512.Runs() && cpu.X86.HasAVX512VBMI2 {
		widest = AVX512
	}
	for godebug, want := range map[string]string{
		"":                    fmt.Sprintln(widest, widest),
		"cpu.avx512f=off":     fmt.Sprintln(AVX2, AVX2),
		"cpu.avx512vbmi2=off": fmt.Sprintln(AVX2, AVX2),
		"cpu.fma=off":         fmt.Sprintln(AVX2, SSE2),
		"cpu.avx2=off":        fmt.Sprintln(SSE2, SSE2),
	} {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "PRINT_KERNEL_SETS=1", "GODEBUG="+godebug)
		got, err := child.Output()
		if err != nil || !strings.HasPrefix(string(got), want) {
			t.Errorf("GODEBUG=%s: got %q and %v, want %q", godebug, got, err, want)
		}
	}
}
