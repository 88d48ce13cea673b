//go:build unix

package gemmtest

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Guarded returns n elements that end where an unmapped page starts, or that
// start where one ends, and a function that frees them.
func Guarded[T any](n int, atStart bool) (data []T, free func()) {
	page, bytes := os.Getpagesize(), n*int(unsafe.Sizeof(*new(T)))
	inner := (bytes + page - 1) / page * page
	all, err := unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		err = unix.Mprotect(all[page:page+inner], unix.PROT_READ|unix.PROT_WRITE)
	}
	if err != nil {
		panic(err)
	}
	start := page + inner - bytes
	if atStart {
		start = page
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&all[start])), n), func() {
		if err := unix.Munmap(all); err != nil {
			panic(err)
		}
	}
}
