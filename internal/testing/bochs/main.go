//go:build linux && amd64

// Command bochs is the first and only process of the Linux that the script beside
// it boots. It runs the test commands that are listed in /commands, and passes only
// if they do, if each entered an AVX-512 kernel, and, unless they are short tests, if
// between them they entered every one that they hold.
//
// Given a file of commands as its argument, it does the same on this machine.
package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

func main() {
	var err error
	guest := os.Getpid() == 1
	switch {
	case guest:
		err = errors.Join(mount(), runAll("/commands"))
	case len(os.Args) == 2:
		err = runAll(os.Args[1])
	default:
		err = errors.New("usage: bochs COMMANDS")
	}
	if err != nil {
		fmt.Println("bochs: FAIL:", err)
	} else {
		fmt.Println("bochs: PASS")
	}
	if guest {
		_ = unix.IoctlSetInt(1, unix.TCSBRK, 1) // waits until the console has it all
		err = unix.Reboot(unix.LINUX_REBOOT_CMD_POWER_OFF)
	}
	if err != nil {
		os.Exit(1)
	}
}

func mount() error {
	return errors.Join(
		unix.Mount("", "/dev", "devtmpfs", 0, ""),
		unix.Mount("", "/proc", "proc", 0, ""),
		unix.Mount("", "/sys", "sysfs", 0, ""))
}

func runAll(list string) error {
	commands, err := os.ReadFile(list)
	if err != nil {
		return err
	}
	entered := map[string]bool{} // by kernel
	for line := range strings.Lines(string(commands)) {
		fmt.Print(line)
		kernels, err := trace(strings.Fields(line))
		if err != nil {
			return err
		}
		if !slices.Contains(slices.Collect(maps.Values(kernels)), true) {
			return errors.New("those tests entered no AVX-512 kernel")
		}
		for name, ran := range kernels {
			entered[name] = entered[name] || ran
		}
	}
	all := len(entered)
	maps.DeleteFunc(entered, func(_ string, ran bool) bool { return ran })
	fmt.Printf("%d of %d AVX-512 kernels ran\n", all-len(entered), all)
	if all == 0 || len(entered) > 0 && !strings.Contains(string(commands), "-test.short") {
		return fmt.Errorf("no test entered %v", slices.Sorted(maps.Keys(entered)))
	}
	return nil
}
