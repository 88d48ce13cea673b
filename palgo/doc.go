// Package palgo sorts and multiplies matrices on all cores, choosing for each
// call the algorithm that measured fastest on inputs like it.
//
// It needs no set-up and no cgo: it ships with predictors. Running
// "go run ./install" in a clone of the repository replaces them with
// predictors measured on that machine. A wrong prediction costs time, never
// correctness.
//
// All functions are safe for concurrent use on distinct data, and concurrent
// calls share the cores. Because work may be handed to other goroutines, the
// slices passed in escape to the heap. Misuse panics with a message that
// starts with "palgo:".
//
// Structs other than [Matrix] may gain fields, so write their literals with keys.
package palgo
