//go:build !simulate

package parallel

// Simulated says that this build runs a [Simulation] in place of helpers.
const Simulated = false
