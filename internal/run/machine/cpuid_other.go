//go:build !amd64 || purego

package machine

func detectCaches() cacheSizes { return cacheSizes{} }

// processorName returns "": only x86 processors tell their name.
func processorName() string { return "" }
