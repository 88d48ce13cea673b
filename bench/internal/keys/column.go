package keys

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A Column is a file of real keys. Exactly one field is set: the first that
// can hold every line.
type Column struct {
	Ints   []int64
	Floats []float64 // without the NaNs, which vqsort cannot order
	Text   []string
}

// ReadColumn reads a file of one value a line.
func ReadColumn(path string) (Column, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Column{}, err
	}
	lines := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 0 {
		return Column{}, fmt.Errorf("%s holds no keys", path)
	}
	if ints, ok := parse(lines, func(s string) (int64, error) { return strconv.ParseInt(s, 10, 64) }); ok {
		return Column{Ints: ints}, nil
	}
	if floats, ok := parse(lines, func(s string) (float64, error) { return strconv.ParseFloat(s, 64) }); ok {
		return Column{Floats: slices.DeleteFunc(floats, math.IsNaN)}, nil
	}
	return Column{Text: lines}, nil
}

func parse[E any](lines []string, value func(string) (E, error)) ([]E, bool) {
	values := make([]E, len(lines))
	for i, line := range lines {
		v, err := value(line)
		if err != nil {
			return nil, false
		}
		values[i] = v
	}
	return values, true
}
