// Package finite tells ordinary numbers from NaN and the infinities, and rounds them.
package finite

import "strconv"

// Is reports whether x is neither NaN nor infinite.
func Is[T ~float32 | ~float64](x T) bool { return x-x == 0 }

// Round returns x to that many significant digits.
func Round(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // it was just written
	return rounded
}
