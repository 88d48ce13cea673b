//go:build !amd64 || purego

package cache

// ProcessorName returns "": only x86 processors tell their name.
func ProcessorName() string { return "" }
