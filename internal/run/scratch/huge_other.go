//go:build !linux

package scratch

import "unsafe"

func adviseHuge(unsafe.Pointer, int) {}
