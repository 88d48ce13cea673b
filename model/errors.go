package model

import (
	"strconv"
	"strings"
)

// A fault is an error that may wrap another.
type fault struct {
	text    string
	wrapped error
}

func (f *fault) Error() string { return f.text }
func (f *fault) Unwrap() error { return f.wrapped }

// errorf is fmt.Errorf for ints, strings and errors, of which it wraps the
// first. Package fmt would add 270 KiB to a program that only sorts.
func errorf(format string, args ...any) error {
	f := new(fault)
	for _, arg := range args {
		before, after, _ := strings.Cut(format, "%")
		var text string
		switch v := arg.(type) {
		case int:
			text = strconv.Itoa(v)
		case string:
			text = v
		case Kind:
			text = string(v)
		case Function:
			text = string(v)
		case error:
			if text = v.Error(); f.wrapped == nil {
				f.wrapped = v
			}
		}
		if after[0] == 'q' {
			text = strconv.Quote(text)
		}
		f.text, format = f.text+before+text, after[1:]
	}
	f.text += format
	return f
}
