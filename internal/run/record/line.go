package record

import (
	"math"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/attune/attune/internal/run/call"
)

// The lines of a file are JSON. They are put together by hand, since all their
// words are our own and an importer should not pay for a general encoder.
const (
	// Header is the first line of a file, and may come again.
	Header = `{"format":"attune-workload","version":1}` + "\n"
	// LineStart starts every other line, and is found nowhere else in one.
	LineStart = `{"calls":`

	sampleField = `,"sample":`
)

// Counts are what the lines of one kind add up to.
type Counts struct {
	Calls       int64 `json:"calls"`
	Nanoseconds int64 `json:"ns"`
	// Repeats counts the calls that had the same operand as an earlier one.
	Repeats int64 `json:"repeats"`
}

// Add adds counts that are not negative, and stops at the greatest.
func (c *Counts) Add(more Counts) {
	c.Calls += min(more.Calls, math.MaxInt64-c.Calls)
	c.Nanoseconds += min(more.Nanoseconds, math.MaxInt64-c.Nanoseconds)
	c.Repeats += min(more.Repeats, math.MaxInt64-c.Repeats)
}

// text returns the fields of a line that tell its kind. Zeros are left out.
func (k *Kind) text(o *call.Options) string {
	b := appendWord(appendWord(nil, "function", k.Function), "problem", k.Problem)
	if k.Fields == "" {
		return string(b)
	}
	b = appendWord(b, "type", k.Type.String())
	for i, name := range strings.Fields(k.Fields) {
		b = appendCount(b, name, int64(k.Values[i]))
	}
	processors := runtime.GOMAXPROCS(0)
	if o.Workers > 0 {
		processors = min(processors, o.Workers)
	}
	b = appendCount(b, "processors", int64(processors))
	if o.MaxScratch != call.Unlimited {
		b = strconv.AppendInt(appendName(b, "max_scratch"), int64(o.MaxScratch), 10)
	}
	b = appendFlag(appendFlag(appendFlag(b, "descending", o.Descending), "concurrent", o.Concurrent), "reproducible", o.Reproducible)
	if o.HasAccuracy && !math.IsInf(o.Accuracy, 0) {
		b = strconv.AppendFloat(appendName(b, "accuracy"), o.Accuracy, 'g', -1, 64)
	}
	if o.Algorithm != "" {
		b = appendWord(b, "algorithm", o.Algorithm)
	}
	return string(b)
}

func appendName(b []byte, name string) []byte {
	return append(append(append(b, `,"`...), name...), `":`...)
}

func appendWord(b []byte, name, word string) []byte {
	return append(append(append(appendName(b, name), '"'), word...), '"')
}

func appendCount(b []byte, name string, n int64) []byte {
	if n == 0 {
		return b
	}
	return strconv.AppendInt(appendName(b, name), n, 10)
}

func appendFlag(b []byte, name string, set bool) []byte {
	if !set {
		return b
	}
	return append(appendName(b, name), "true"...)
}

func appendLine(b []byte, c Counts, kind string) []byte {
	b = strconv.AppendInt(append(b, LineStart...), c.Calls, 10)
	b = appendCount(appendCount(b, "ns", c.Nanoseconds), "repeats", c.Repeats)
	return append(append(b, kind...), "}\n"...)
}

// appendSample appends a line with the attributes of one call. Those that were
// sampled from its elements get three digits, too few to give one away.
func appendSample(b []byte, kind string, attributes []call.Attribute, took time.Duration) []byte {
	b = append(append(append(b, LineStart+"0"...), kind...), sampleField+`{"ns":`...)
	b = strconv.AppendInt(b, int64(took), 10)
	for _, a := range attributes {
		name := a.Name
		if a.Level > 0 {
			name += "@" + strconv.Itoa(a.Level)
		}
		switch {
		case math.IsNaN(a.Value) || math.IsInf(a.Value, 0):
		case a.Enum != "":
			b = appendWord(b, name, a.Enum)
		case a.Level == 0 && a.Value == math.Trunc(a.Value):
			b = strconv.AppendFloat(appendName(b, name), a.Value, 'f', 0, 64)
		default:
			b = strconv.AppendFloat(appendName(b, name), a.Value, 'g', 3, 64)
		}
	}
	return append(b, "}}\n"...)
}
