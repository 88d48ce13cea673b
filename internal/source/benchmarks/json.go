package benchmarks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/run/finite"
)

var (
	// jsonStart allows a few lines before it, so that those get a message of their own.
	jsonStart = regexp.MustCompile(`^(.*\n){0,8}\s*(\[\s*)?\{\s*"\w`)
	// Python and Google Benchmark write numbers that JSON does not have.
	stringOrNotFinite = regexp.MustCompile(`"(?:\\.|[^"\\])*"|-?(?:NaN|Infinity)`)
)

// readJSON tells the tool by a key that only it writes.
func (o *Output) readJSON(text string) error {
	if strings.Contains(text, "NaN") || strings.Contains(text, "Infinity") {
		text = stringOrNotFinite.ReplaceAllStringFunc(text, func(match string) string {
			if match[0] == '"' {
				return match
			}
			return "null"
		})
	}
	has := func(key string) bool { return strings.Contains(text, `"`+key+`"`) }
	switch {
	case has("tune_params_keys"):
		return o.readKernelTuner(text)
	case has("primaryMetric"):
		return o.readJMH(text)
	case has("benchmarks") && has("context"):
		return o.readGoogle(text)
	case has("results") && has("command"):
		return o.readHyperfine(text)
	}
	return ErrUnknown
}

// decode is json.Unmarshal with the line in its errors.
func decode[T any](text string, into *T) error {
	err := json.Unmarshal([]byte(text), into)
	line := func(offset int64) int { return 1 + strings.Count(text[:min(int(offset), len(text))], "\n") }
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: this is not valid JSON: %w", line(e.Offset), err)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %q cannot be a JSON %s", line(e.Offset), e.Field, e.Value)
	}
	return err
}

// An object is JSON whose keys the user chose.
type object map[string]value

// A value is any JSON value as it is written, but a string without its quotes
// and null as "".
type value string

func (v *value) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(v)) == nil {
		return nil
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, data)
	*v = value(compact.String())
	return err
}

// number returns v if it is a finite number.
func (v value) number() (x float64, ok bool) {
	x, err := strconv.ParseFloat(string(v), 64)
	return x, err == nil && finite.Is(x)
}

func (o object) keys() []string { return slices.Sorted(maps.Keys(o)) }
