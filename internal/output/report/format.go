package report

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/attune/attune/internal/output/phrase"
)

// The most characters of a user's text in the page, and in a plot.
const (
	longestText  = 400
	longestLabel = 28
)

func percent(x float64) string { return fmt.Sprintf("%.1f%%", 100*x) }

// margin writes the half-width of a share's interval, in points.
func margin(x float64) string {
	if x > 1 {
		return "± over 100"
	}
	return fmt.Sprintf("± %.1f", 100*x)
}

// factor writes a ratio. It is a dash where there is none, as between
// fitnesses of either sign.
func factor(x float64) string {
	switch {
	case x <= 0 || !finite(x):
		return "–"
	case x < 0.1 || x >= 100:
		return factorTick(rounded(x, 3))
	}
	return fmt.Sprintf("%.2f×", x)
}

func percentTick(x float64) string { return number(100*x) + "%" }

func factorTick(x float64) string {
	if x > 0 && x < 0.001 {
		return "1/" + number(rounded(1/x, 3)) + "×"
	}
	return number(x) + "×"
}

// rounded returns x to n significant digits.
func rounded(x float64, n int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', n, 64), 64) // it was just written
	return x
}

// digits writes x to n significant digits, without an exponent if it is of a
// usual size.
func digits(x float64, n int) string {
	if size := math.Abs(x); size >= 1 && size < 1e6 {
		return strconv.FormatFloat(rounded(x, n), 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', n, 64)
}

// number writes x to four digits, and a large one with a prefix.
func number(x float64) string {
	for i, prefix := range []string{"k", "M", "G", "T"} {
		unit := math.Pow(1000, float64(i+1))
		if size := math.Abs(x) / unit; size >= 0.99995 && size < 999.95 {
			return digits(x/unit, 4) + prefix
		}
	}
	return digits(x, 4)
}

func seconds(x float64) string {
	for i, unit := range []string{" ns", " µs", " ms"} {
		if scaled := x * math.Pow(1000, float64(3-i)); x != 0 && math.Abs(scaled) < 999.5 {
			return digits(scaled, 3) + unit
		}
	}
	return digits(x, 3) + " s"
}

// amount writes a fitness with its unit.
func (s *section) amount(x float64) string {
	if unit := s.Fitness.Unit; unit != "s" && unit != "" {
		return number(x) + " " + label(unit)
	}
	return s.fitnessTick(x)
}

func (s *section) fitnessTick(x float64) string {
	if s.Fitness.Unit == "s" {
		return seconds(x)
	}
	return number(x)
}

// fitnessLabel names an axis of fitness. Seconds stand at its ticks.
func (s *section) fitnessLabel() string {
	if s.Fitness.Unit == "s" {
		return label(s.Fitness.Name)
	}
	return withUnit(s.Fitness.Name, s.Fitness.Unit)
}

func (s *section) sizeLabel() string { return withUnit("size", s.SizeUnit) }

func withUnit(name, unit string) string {
	if unit == "" {
		return label(name)
	}
	return label(name) + " (" + label(unit) + ")"
}

var longFraction = regexp.MustCompile(`(=-?\d+\.0*\d{3})\d{5,}`)

// brief drops the many digits of a drawn number from an input's label.
func brief(label string) string { return shortened(longFraction.ReplaceAllString(label, "$1")) }

func shortened(text string) string { return cut(text, longestText) }

func label(text string) string { return cut(text, longestLabel) }

func cut(text string, most int) string {
	if text == "" {
		return ""
	}
	runes := []rune(phrase.Printable(text))
	if len(runes) > most {
		runes = append(runes[:most-1], '…')
	}
	return string(runes)
}
