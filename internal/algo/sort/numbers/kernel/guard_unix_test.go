//go:build unix

package kernel

import (
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// guarded returns room for n keys that starts or ends at an inaccessible page.
func guarded[K Key](t *testing.T, n int, atEnd bool) []K {
	t.Helper()
	page, size := os.Getpagesize(), n*Size[K]()
	inner := (size/page + 1) * page
	memory, err := syscall.Mmap(-1, 0, inner+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(memory) })
	usable := memory[page : page+inner]
	if err := unix.Mprotect(usable, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	if atEnd {
		usable = usable[inner-size:]
	}
	return View[K](usable[:size])
}
