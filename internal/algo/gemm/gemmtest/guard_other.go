//go:build !unix

package gemmtest

// Guarded returns n elements. This system has no guard pages for them.
func Guarded[T any](n int, _ bool) (data []T, free func()) { return make([]T, n), func() {} }
