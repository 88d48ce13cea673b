package scratch

import (
	"syscall"
	"unsafe"
)

// adviseHuge asks for transparent huge pages under a block. They make its
// first touch several times cheaper, and scattered writes miss the TLB less.
func adviseHuge(data unsafe.Pointer, bytes int) {
	const hugePage = 2 << 20
	skip := int(-uintptr(data) % hugePage)
	if whole := (bytes - skip) &^ (hugePage - 1); whole > 0 {
		// Only advice: a kernel without huge pages refuses, and all still works.
		_ = syscall.Madvise(unsafe.Slice((*byte)(unsafe.Add(data, skip)), whole), syscall.MADV_HUGEPAGE)
	}
}
