// Package attune is the root of a library and tool that make parallel
// algorithms fit the machine and the input. It holds no code: import
// [github.com/attune/attune/palgo] to sort and multiply, and
// [github.com/attune/attune/tune] to tune.
package attune

// The directive lives here, and not in palgo, so that it still runs when a
// generated predictor is damaged.
//go:generate go run ./cmd/attune generate
