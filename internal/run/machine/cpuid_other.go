//go:build !amd64 || purego

package machine

func processorCaches() (s cacheSizes, hybrid bool) { return s, false }

// processorName returns "": only x86 processors tell their name.
func processorName() string { return "" }
