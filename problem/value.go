// Package problem is the vocabulary of Attune, and the way to define a problem.
//
// A problem is a job that can be done in several ways. Its attributes describe
// an input, its parameters describe a way, a configuration gives the
// parameters their values, and the fitness says how well a configuration did
// on an input. [Define] joins these to the code that makes, runs and checks
// inputs.
//
// Later versions may add fields to the structs, so write their literals with keys.
package problem

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Kind is the type of an attribute or a parameter.
type Kind uint8

// The kinds. The zero Kind is none of them.
const (
	Int Kind = iota + 1
	Float
	Bool
	Enum
)

var kindNames = [...]string{"no kind", "int", "float", "bool", "enum"}

func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return kindNames[0]
	}
	return kindNames[k]
}

// A Value is an int, a float, a bool or the name of an enum value. Values can
// be compared with ==. The zero Value has no kind and stands for "not set".
type Value struct {
	kind Kind
	bits uint64
	text string
}

// IntValue returns n as a Value.
func IntValue(n int64) Value { return Value{kind: Int, bits: uint64(n)} }

// FloatValue returns x as a Value.
func FloatValue(x float64) Value { return Value{kind: Float, bits: math.Float64bits(x)} }

// BoolValue returns b as a Value.
func BoolValue(b bool) Value {
	if b {
		return Value{kind: Bool, bits: 1}
	}
	return Value{kind: Bool}
}

// EnumValue returns the enum value of that name.
func EnumValue(name string) Value { return Value{kind: Enum, text: name} }

// Kind returns the kind of v, which is 0 if v is not set.
func (v Value) Kind() Kind { return v.kind }

// Int returns an int's value, a float's rounded, and 0 or 1 for a bool.
func (v Value) Int() int64 {
	if v.kind == Float {
		return int64(math.Round(v.Float()))
	}
	return int64(v.bits)
}

// Float returns a number's value, and 0 or 1 for a bool.
func (v Value) Float() float64 {
	if v.kind == Float {
		return math.Float64frombits(v.bits)
	}
	return float64(int64(v.bits))
}

// Bool reports whether v is the bool true.
func (v Value) Bool() bool { return v.kind == Bool && v.bits != 0 }

// Enum returns an enum value's name, and "" for any other kind.
func (v Value) Enum() string { return v.text }

// String returns v as text from which its kind can be told: a float always has
// a point or an exponent, and an enum name is quoted unless it is a plain word.
func (v Value) String() string {
	switch v.kind {
	case Int:
		return strconv.FormatInt(v.Int(), 10)
	case Float:
		s := strconv.FormatFloat(v.Float(), 'g', -1, 64)
		if !strings.ContainsAny(s, ".eIN") {
			s += ".0"
		}
		return s
	case Bool:
		return strconv.FormatBool(v.Bool())
	case Enum:
		if isWord(v.text) && !isLiteral(v.text) {
			return v.text
		}
		return strconv.Quote(v.text)
	}
	return "unset"
}

// parseBare reads the unquoted form of a value.
func parseBare(s string) (Value, error) {
	if s == "true" || s == "false" {
		return BoolValue(s == "true"), nil
	}
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return IntValue(n), nil
	}
	if x, err := strconv.ParseFloat(s, 64); err == nil {
		return FloatValue(x), nil
	}
	if isWord(s) {
		return EnumValue(s), nil
	}
	return Value{}, fmt.Errorf("%q is neither a number nor a word; put it in double quotes", s)
}

// isLiteral reports whether the word s would be read as a bool or a number.
func isLiteral(s string) bool {
	v, err := parseBare(s)
	return err == nil && v.kind != Enum
}

// isWord reports whether s needs no quotes.
func isWord(s string) bool {
	for i, c := range []byte(s) {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		later := c == '-' || c == '.' || '0' <= c && c <= '9'
		if !letter && (i == 0 || !later) {
			return false
		}
	}
	return s != ""
}
