// Package phrase words things for a reader, alike in the terminal, the report
// and the comments of generated code.
package phrase

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Printable returns a user's text as it is if it can be shown on one line, and
// quoted otherwise.
func Printable(text string) string {
	unfit := func(r rune) bool { return r == unicode.ReplacementChar || !strconv.IsPrint(r) }
	if text == "" || strings.ContainsFunc(text, unfit) {
		return strconv.Quote(text)
	}
	return text
}

// Number writes n with a comma between thousands.
func Number(n int64) string {
	text := strconv.FormatInt(n, 10)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Count writes a number of things, such as "1 input" or "1,200 inputs".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Number(int64(n)) + " " + thing
}

var quotedNumber = regexp.MustCompile(`(^|[ ,])(\w+)="([-+]?[\d.]+)"`)

// Configuration returns a configuration's text for a reader, who needs no quotes to
// tell a listed number from any other.
func Configuration(text string) string { return quotedNumber.ReplaceAllString(text, "$1$2=$3") }

var plainWord = regexp.MustCompile(`^[\w=.,:/%+@-]+$`)

// ForShell writes words so that a shell reads just those.
func ForShell(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
