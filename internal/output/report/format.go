package report

import (
	"fmt"
	"math"
	"regexp"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/output/private"
)

// The most characters of a user's text in the page, and in a plot.
const (
	longestText  = 400
	longestLabel = 28
)

// margin writes the half-width of a share's interval, in points.
func margin(x float64) string {
	if x > 1 {
		return "± over 100"
	}
	return fmt.Sprintf("± %.1f", 100*x)
}

// wholeTick labels only whole numbers.
func wholeTick(x float64) string {
	if x != math.Round(x) {
		return ""
	}
	return phrase.Short(x)
}

func percentTick(x float64) string { return phrase.Short(100*x) + "%" }

// amount writes a fitness with its unit.
func (s *section) amount(x float64) string {
	return phrase.Amount(x, label(s.Fitness.Unit))
}

func (s *section) fitnessTick(x float64) string {
	if s.Fitness.Unit == "s" {
		return phrase.Seconds(x)
	}
	return phrase.Short(x)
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

// brief drops from an input's label the folder of an absolute path, and the many
// digits of a drawn number.
func brief(label string) string {
	return shortened(longFraction.ReplaceAllString(private.Name(label), "$1"))
}

func shortened(text string) string { return cut(phrase.Configuration(text), longestText) }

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
