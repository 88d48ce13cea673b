//go:build !amd64 || purego

package partial

func kernelFor(uintptr, bool) skipKernel { return nil }
