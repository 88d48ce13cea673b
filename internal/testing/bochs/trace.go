//go:build linux && amd64

package main

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
)

// kernelName matches the symbols of our AVX-512 assembly: those of a package of that
// name, and local ones that start with it. One of its groups is a short name.
var kernelName = regexp.MustCompile(`^(?:.*/attune/internal/algo/(.*/avx512\.\w+)\.abi0|(avx512\w+))$`)

// A breakpoint stands at the start of a kernel until a thread first gets there.
type breakpoint struct {
	kernel   string
	replaced [1]byte
}

// trace runs a test binary in its own folder as a debugger would. It returns its
// AVX-512 kernels, each with whether it was entered.
func trace(command []string) (map[string]bool, error) {
	runtime.LockOSThread() // only the thread that starts a process may trace it
	defer runtime.UnlockOSThread()
	process, err := syscall.ForkExec(command[0], command, &syscall.ProcAttr{
		Dir: filepath.Dir(command[0]), Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Ptrace: true},
	})
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", command[0], err)
	}
	if _, err := syscall.Wait4(process, nil, 0, nil); err != nil {
		return nil, err
	}
	points, err := setBreakpoints(command[0], process)
	if err != nil {
		return nil, err
	}
	entered := map[string]bool{}
	for _, p := range points {
		entered[p.kernel] = false
	}
	if err := errors.Join(syscall.PtraceSetOptions(process, syscall.PTRACE_O_TRACECLONE), syscall.PtraceCont(process, 0)); err != nil {
		return nil, err
	}
	for {
		var status syscall.WaitStatus
		thread, err := syscall.Wait4(-1, &status, syscall.WALL, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return nil, err
		case status.Stopped():
			if err := resume(thread, status.StopSignal(), points, entered); err != nil && !errors.Is(err, syscall.ESRCH) {
				return nil, err
			}
		case thread == process && status == 0:
			return entered, nil
		case thread == process:
			return nil, fmt.Errorf("%s ended with the wait status %#x", command[0], uint32(status))
		}
	}
}

func setBreakpoints(binary string, process int) (map[uint64]*breakpoint, error) {
	f, err := elf.Open(binary)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	symbols, err := f.Symbols()
	if err != nil {
		return nil, err
	}
	points := map[uint64]*breakpoint{}
	for _, s := range symbols {
		name := kernelName.FindStringSubmatch(s.Name)
		if name == nil || elf.ST_TYPE(s.Info) != elf.STT_FUNC {
			continue
		}
		const int3 = 0xcc
		p := &breakpoint{kernel: name[1] + name[2]}
		_, errPeek := syscall.PtracePeekText(process, uintptr(s.Value), p.replaced[:])
		_, errPoke := syscall.PtracePokeText(process, uintptr(s.Value), []byte{int3})
		if err := errors.Join(errPeek, errPoke); err != nil {
			return nil, err
		}
		points[s.Value] = p
	}
	return points, nil
}

// resume lets a stopped thread go on. If it is at a breakpoint, that is noted and removed.
func resume(thread int, signal syscall.Signal, points map[uint64]*breakpoint, entered map[string]bool) error {
	if signal != syscall.SIGTRAP && signal != syscall.SIGSTOP { // those two come from being traced
		return syscall.PtraceCont(thread, int(signal))
	}
	var registers syscall.PtraceRegs
	if err := syscall.PtraceGetRegs(thread, &registers); err != nil {
		return err
	}
	if p := points[registers.Rip-1]; p != nil && signal == syscall.SIGTRAP {
		entered[p.kernel] = true
		registers.Rip--
		_, err := syscall.PtracePokeText(thread, uintptr(registers.Rip), p.replaced[:])
		if err := errors.Join(err, syscall.PtraceSetRegs(thread, &registers)); err != nil {
			return err
		}
	}
	return syscall.PtraceCont(thread, 0)
}
