//go:build !purego

package kernel

// vector is whether the assembly kernels can run. Every arm64 that Go supports
// has NEON.
const vector = true

// linesVector leaves the work to the runtime's copy, which uses NEON.
func linesVector(c *Copy) { linesGo(c) }
