// Package workload reads what package record wrote, and finds the hot calls in it.
package workload

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/run/record"
	"github.com/attune/attune/internal/source/textfile"
	"github.com/attune/attune/problem"
)

const (
	format  = "attune-workload"
	version = 1
	// mostBytes is the size limit of one file.
	mostBytes = 256 << 20
)

// A Workload is the kinds of call in some files. Its zero value is empty.
type Workload struct {
	// Kinds has those that took longest first.
	Kinds  []*Kind
	byText map[string]*Kind
}

// A Kind is all calls with the same function, sizes and options.
type Kind struct {
	record.Counts
	// Fields holds "function" and "problem", and what else the lines have in common.
	Fields problem.Values
	// Samples holds the attributes of single calls, and their times as "ns".
	Samples []problem.Values
}

// Function returns the name of the function that was called.
func (k *Kind) Function() string { return k.Fields.Enum("function") }

// Problem returns the name of its problem.
func (k *Kind) Problem() string { return k.Fields.Enum("problem") }

// Read adds up files. The notes tell of lines that were left out.
func Read(paths ...string) (w *Workload, notes []string, err error) {
	w = new(Workload)
	for _, path := range paths {
		text, err := textfile.Read(path, mostBytes)
		if err != nil {
			return nil, nil, err
		}
		cut, err := w.Add(text)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", path, err)
		}
		if cut > 0 {
			notes = append(notes, fmt.Sprintf("%s: left out %s cut short, as by a full disk", path, phrase.Count(cut, "line")))
		}
	}
	if w.Seconds() == 0 {
		return nil, nil, fmt.Errorf("%s: no call was recorded; does the program call palgo?", strings.Join(paths, ", "))
	}
	return w, notes, nil
}

// Seconds returns the time of all calls.
func (w *Workload) Seconds() (total float64) {
	for _, k := range w.Kinds {
		total += float64(k.Nanoseconds) / 1e9
	}
	return total
}

var errForeign = errors.New("this is not a workload; record one with ATTUNE_RECORD=FILE or palgo.Record")

// Add adds the text of a file, and counts its lines that were cut short.
func (w *Workload) Add(text string) (cut int, err error) {
	number, headed := 0, false
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		// After a write that was cut short, the next goes on in the same line.
		if start := max(strings.LastIndex(line, record.LineStart), strings.LastIndex(line, `{"format":`)); start > 0 && headed && line[0] == '{' {
			line = line[start:]
			cut++
		}
		var fields map[string]json.RawMessage
		err := json.NewDecoder(strings.NewReader(line)).Decode(&fields)
		switch {
		case line == "":
			continue
		case fields["format"] != nil && err == nil:
			headed, err = true, checkHeader(line)
		case !headed:
			return 0, errForeign
		case errors.Is(err, io.ErrUnexpectedEOF):
			cut++
			continue
		case err == nil:
			err = w.addLine(line, fields)
		}
		if err != nil {
			return 0, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if !headed {
		return 0, errForeign
	}
	slices.SortStableFunc(w.Kinds, func(a, b *Kind) int { return cmp.Compare(b.Nanoseconds, a.Nanoseconds) })
	return cut, nil
}

func checkHeader(line string) error {
	var header struct {
		Format  string
		Version int
	}
	if err := json.Unmarshal([]byte(line), &header); err != nil || header.Format != format {
		return errForeign
	}
	if header.Version != version {
		return fmt.Errorf("the workload has version %d, and this Attune reads version %d; use the Attune that recorded it", header.Version, version)
	}
	return nil
}

func (w *Workload) addLine(line string, fields map[string]json.RawMessage) error {
	var known struct {
		record.Counts
		Sample map[string]json.RawMessage
	}
	if err := json.Unmarshal([]byte(line), &known); err != nil {
		return err
	}
	if min(known.Calls, known.Nanoseconds, known.Repeats) < 0 {
		return errors.New("a count is negative")
	}
	for _, name := range []string{"calls", "ns", "repeats", "sample"} {
		delete(fields, name)
	}
	kind, errKind := valuesOf(fields)
	sample, errSample := valuesOf(known.Sample)
	if err := cmp.Or(errKind, errSample); err != nil {
		return err
	}
	if kind.Enum("function") == "" || kind.Enum("problem") == "" {
		return errors.New(`it needs a "function" and a "problem"`)
	}
	k := w.kindOf(kind)
	k.Add(known.Counts)
	if sample.Len() > 0 {
		k.Samples = append(k.Samples, sample)
	}
	return nil
}

func (w *Workload) kindOf(fields problem.Values) *Kind {
	text := fields.String()
	if w.byText == nil {
		w.byText = map[string]*Kind{}
	}
	if w.byText[text] == nil {
		w.byText[text] = &Kind{Fields: fields}
		w.Kinds = append(w.Kinds, w.byText[text])
	}
	return w.byText[text]
}

// mostFields bounds those of a line, and of its sample.
const mostFields = 256

func valuesOf(fields map[string]json.RawMessage) (values problem.Values, err error) {
	if len(fields) > mostFields {
		return values, fmt.Errorf("it has %d fields, and the limit is %d", len(fields), mostFields)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var value any
		if err := json.Unmarshal(fields[name], &value); err != nil {
			return values, fmt.Errorf("%q: %w", name, err)
		}
		switch value := value.(type) {
		case string:
			values = values.WithEnum(name, value)
		case bool:
			values = values.WithBool(name, value)
		case float64:
			values = values.WithFloat(name, value)
			if value == math.Trunc(value) && math.Abs(value) < 1<<63 {
				values = values.With(name, problem.IntValue(int64(value)))
			}
		default:
			return values, fmt.Errorf("%q is not a number, a string, true or false", name)
		}
	}
	return values, nil
}
