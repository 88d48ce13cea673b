// Package noescape keeps memory on the stack that is passed to a function in a
// variable. Escape analysis must assume that such a function keeps its argument.
package noescape

import "unsafe"

// Pointer returns p, hidden from escape analysis. Whoever gets the result must
// neither keep it nor pass it to another goroutine.
//
//go:nosplit
//go:norace
//go:nocheckptr
func Pointer[T any](p *T) *T {
	address := uintptr(unsafe.Pointer(p))
	return *(**T)(unsafe.Pointer(&address))
}
