package phrase

import "fmt"

// Gain words what an install gained. Inputs counts those that the speed-up was
// measured on, and most says where it is greatest, or is empty.
func Gain(speedup, ci95 float64, replaced bool, inputs int, most string) string {
	switch {
	case !replaced:
		return "no gain; kept the predictor in use"
	case inputs == 0:
		return "replaced the predictor in use; there was no time to measure the gain"
	case speedup < 1:
		return fmt.Sprintf("%.2f× ± %.2f as fast as before", speedup, ci95)
	case most != "":
		most = "; most " + most
	}
	return fmt.Sprintf("%.2f× ± %.2f faster than before%s", speedup, ci95, most)
}
