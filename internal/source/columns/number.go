package columns

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// A mark is what stands before a number's fraction. The other of the two may
// then stand between its thousands.
type mark byte

const (
	point mark = '.'
	comma mark = ','
)

// isMissing reports whether a cell says that it has no number.
func isMissing(cell string) bool {
	if len(cell) > len("#DIV/0!") || cell != "" && '0' <= cell[0] && cell[0] <= '9' {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "nan", "-nan", "+nan", "na", "n/a", "n.a.", "<na>", "null", "none", "nil", "missing", `\n`,
		"?", ".", "-", "--", "–", "—", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!":
		return true
	}
	return false
}

// isNone reports whether a cell holds the one word for a gap that also names a choice.
func isNone(cell string) bool { return strings.EqualFold(cell, "none") }

func isNumber(cell string) bool {
	if _, ok := plain(cell, point); ok {
		return true
	}
	_, ok := plain(cell, comma)
	return ok
}

var typography = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'", "∞", "inf")

// plain rewrites a number, as people write it with the given mark, to what
// strconv reads.
func plain(cell string, decimal mark) (string, bool) {
	if isPlain(cell, decimal) {
		return cell, true
	}
	if strings.ContainsFunc(cell, func(c rune) bool { return c >= utf8.RuneSelf }) {
		cell = width.Narrow.String(typography.Replace(cell))
	}
	sign, s := cutSign(cell)
	if strings.EqualFold(s, "inf") || strings.EqualFold(s, "infinity") {
		return sign + "inf", true
	}
	var exponent string
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		s, exponent = s[:i], s[i:]
		if !isExponent(exponent[1:]) {
			return "", false
		}
	}
	whole, fraction, hasMark := strings.Cut(s, string(decimal))
	whole, ok := ungroup(whole)
	if !ok || !isDigits(whole+fraction) || hasMark && fraction == "" && decimal == comma {
		return "", false
	}
	if hasMark {
		whole += "."
	}
	return sign + whole + fraction + exponent, true
}

// isPlain is the quick test for what needs no rewriting.
func isPlain(cell string, decimal mark) bool {
	whole, fraction, hasPoint := strings.Cut(strings.TrimPrefix(cell, "-"), ".")
	return isDigits(whole) && (!hasPoint || decimal == point && isDigits(fraction))
}

// cutSign takes a sign from the front, or as accountants write it: "5-", "(5)".
func cutSign(s string) (sign, rest string) {
	switch n := len(s); {
	case n < 2:
	case s[0] == '+':
		return "", s[1:]
	case s[0] == '-':
		return "-", s[1:]
	case s[n-1] == '-':
		return "-", s[:n-1]
	case s[0] == '(' && s[n-1] == ')':
		return "-", s[1 : n-1]
	}
	return "", s
}

func isExponent(s string) bool {
	if s != "" && (s[0] == '+' || s[0] == '-') {
		s = s[1:]
	}
	return isDigits(s)
}

func isDigits(s string) bool {
	for _, c := range []byte(s) {
		if c < '0' || c > '9' {
			return false
		}
	}
	return s != ""
}

// ungroup removes the separators from "1,234,567", or from India's "12,34,567".
func ungroup(s string) (string, bool) {
	i := strings.IndexAny(s, ",. '")
	if i < 0 {
		return s, true
	}
	groups := strings.Split(s, s[i:i+1])
	last := len(groups) - 1
	if i == 0 || i > 3 || s[0] == '0' || len(groups[last]) != 3 {
		return "", false
	}
	for _, g := range groups[1:last] {
		if lakhs := len(g) == 2 && s[i] == ',' && i < 3; len(g) != len(groups[1]) || len(g) != 3 && !lakhs {
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}
