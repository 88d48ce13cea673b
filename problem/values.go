package problem

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Values is an immutable set of named values, kept in the order of their
// names. The zero Values is empty.
type Values struct{ list []named }

// A Configuration gives a value to each parameter that is in effect.
type Configuration = Values

type named struct {
	name  string
	value Value
}

func (v Values) find(name string) (int, bool) {
	return slices.BinarySearchFunc(v.list, name, func(n named, name string) int { return strings.Compare(n.name, name) })
}

// Get returns the value of name, or the zero Value.
func (v Values) Get(name string) Value {
	if i, ok := v.find(name); ok {
		return v.list[i].value
	}
	return Value{}
}

// Int returns the int called name, or 0.
func (v Values) Int(name string) int { return int(v.Get(name).Int()) }

// Float returns the number called name, or 0.
func (v Values) Float(name string) float64 { return v.Get(name).Float() }

// Bool returns the bool called name, or false.
func (v Values) Bool(name string) bool { return v.Get(name).Bool() }

// Enum returns the enum value called name, or "".
func (v Values) Enum(name string) string { return v.Get(name).Enum() }

// With returns a copy of v in which name has the value x. The zero Value
// removes name.
func (v Values) With(name string, x Value) Values {
	i, found := v.find(name)
	list := append(make([]named, 0, len(v.list)+1), v.list[:i]...)
	if x.kind != 0 {
		list = append(list, named{name, x})
	}
	if found {
		i++
	}
	return Values{append(list, v.list[i:]...)}
}

// WithInt is With for an int.
func (v Values) WithInt(name string, n int) Values { return v.With(name, IntValue(int64(n))) }

// WithFloat is With for a float.
func (v Values) WithFloat(name string, x float64) Values { return v.With(name, FloatValue(x)) }

// WithBool is With for a bool.
func (v Values) WithBool(name string, b bool) Values { return v.With(name, BoolValue(b)) }

// WithEnum is With for an enum value.
func (v Values) WithEnum(name, value string) Values { return v.With(name, EnumValue(value)) }

// Len returns the number of values.
func (v Values) Len() int { return len(v.list) }

// Equal reports whether v and w hold the same values.
func (v Values) Equal(w Values) bool { return slices.Equal(v.list, w.list) }

// All yields each name with its value.
func (v Values) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, n := range v.list {
			if !yield(n.name, n.value) {
				return
			}
		}
	}
}

// String returns the canonical text of v, such as
// "algorithm=radix bits=11 workers=many". Equal Values have equal texts.
func (v Values) String() string {
	parts := make([]string, len(v.list))
	for i, n := range v.list {
		name := n.name
		if !isWord(name) {
			name = strconv.Quote(name)
		}
		parts[i] = name + "=" + n.value.String()
	}
	return strings.Join(parts, " ")
}

// ParseValues reads the text that [Values.String] writes, in any order.
func ParseValues(text string) (Values, error) {
	var v Values
	for rest := strings.TrimLeft(text, " "); rest != ""; rest = strings.TrimLeft(rest, " ") {
		name, value, after, err := cutValue(rest)
		if err == nil && v.Get(name).kind != 0 {
			err = fmt.Errorf("%q is set twice", name)
		}
		if err != nil {
			return Values{}, fmt.Errorf("at character %d of %q: %w", len(text)-len(rest)+1, text, err)
		}
		v, rest = v.With(name, value), after
	}
	return v, nil
}

// cutValue reads name=value from the start of s.
func cutValue(s string) (name string, value Value, rest string, err error) {
	name, _, rest, err = cutToken(s, "= ")
	if err != nil {
		return "", Value{}, "", err
	}
	rest, ok := strings.CutPrefix(rest, "=")
	if !ok {
		return "", Value{}, "", errors.New("want name=value")
	}
	token, quoted, rest, err := cutToken(rest, " ")
	if err != nil || quoted {
		return name, EnumValue(token), rest, err
	}
	value, err = parseBare(token)
	return name, value, rest, err
}

// cutToken reads a quoted string, or up to the first of the stop characters.
func cutToken(s, stop string) (token string, quoted bool, rest string, err error) {
	if !strings.HasPrefix(s, `"`) {
		if i := strings.IndexAny(s, stop); i >= 0 {
			return s[:i], false, s[i:], nil
		}
		return s, false, "", nil
	}
	literal, err := strconv.QuotedPrefix(s)
	if err != nil {
		return "", true, "", errors.New("a quoted string is malformed")
	}
	token, err = strconv.Unquote(literal)
	return token, true, s[len(literal):], err
}

// MarshalText returns the canonical text.
func (v Values) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads text as [ParseValues] does.
func (v *Values) UnmarshalText(text []byte) (err error) {
	*v, err = ParseValues(string(text))
	return err
}
