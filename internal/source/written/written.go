// Package written tells quantities from names that only look like numbers, so
// that values which are written differently stay distinct.
package written

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/problem"
)

// Text returns a value as programs and users are given it.
func Text(v problem.Value) string {
	switch x := math.Abs(v.Float()); {
	case v.Kind() == problem.Enum:
		return v.Enum()
	case v.Kind() == problem.Float && (x == 0 || x >= 1e-6 && x < 1e21):
		return strconv.FormatFloat(v.Float(), 'f', -1, 64)
	}
	return v.String()
}

var (
	leadingZero = regexp.MustCompile(`^0\d+$`)
	lateMinor   = regexp.MustCompile(`^[1-9]\d*\.[1-9]0$`)
	version     = regexp.MustCompile(`^([1-9]\d*)\.(0|[1-9]\d?)$`)
)

// IsCode reports whether text is digits with a leading zero, such as 007.
func IsCode(text string) bool { return leadingZero.MatchString(text) }

// MayBeName reports whether a number is written as codes and versions are: 0755, 1.20.
func MayBeName(text string) bool {
	return IsCode(text) || lateMinor.MatchString(text)
}

// MayBeVersions reports whether some distinct texts are written as a few releases
// are, of which two follow each other: 3.8 and 3.9, or 1.20 and 1.21.
func MayBeVersions(texts []string) bool {
	const mostReleases = 20
	if len(texts) > mostReleases {
		return false
	}
	consecutive := false
	for _, text := range texts {
		parts := version.FindStringSubmatch(text)
		if parts == nil {
			return false
		}
		minor, _ := strconv.Atoi(parts[2]) // it has only digits
		consecutive = consecutive || slices.Contains(texts, parts[1]+"."+strconv.Itoa(minor+1))
	}
	return consecutive
}

// Numbers returns the quantities that some distinct texts stand for, or nil if
// any of them is a name.
func Numbers(texts []string) (numbers []float64) {
	if AreNames(texts) {
		return nil
	}
	for _, text := range texts {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || !finite.Is(x) {
			return nil
		}
		numbers = append(numbers, x)
	}
	return numbers
}

// AreNames reports whether some distinct texts would lose their meaning as
// numbers: two are the same number (3.1 and 3.10), one has a leading zero
// (0755), or as versions they would change their order (3.8 and 3.10) or lose
// a digit (1.20 and 1.21).
func AreNames(texts []string) bool {
	if MayBeVersions(texts) && slices.ContainsFunc(texts, lateMinor.MatchString) {
		return true
	}
	seen := map[float64]bool{}
	for _, text := range texts {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil {
			continue
		}
		if seen[x] || IsCode(text) {
			return true
		}
		seen[x] = true
	}
	return slices.ContainsFunc(texts, func(text string) bool {
		if !lateMinor.MatchString(text) {
			// Shares such as 0.10 and 0.5 are far commoner than versions below 1.
			return text == "0.10" && slices.Contains(texts, "0.9") && !slices.Contains(texts, "0.05")
		}
		major, minor, _ := strings.Cut(text, ".")
		for digit := minor[0] + 1; digit <= '9'; digit++ {
			if slices.Contains(texts, major+"."+string(digit)) {
				return true
			}
		}
		return false
	})
}
