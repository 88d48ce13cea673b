// Package finite tells ordinary numbers from NaN and the infinities.
package finite

// Is reports whether x is neither NaN nor infinite.
func Is[T ~float32 | ~float64](x T) bool { return x-x == 0 }
