package columns

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Cell returns the cell from which [NewField] reads just this text, and which
// no spreadsheet takes for a formula. Where the text alone would not do, an
// apostrophe goes before it, as spreadsheets mark text.
func Cell(text string) string {
	switch {
	case isFragile(text):
		return "'" + strconv.Quote(text)
	case needsMark(text):
		return "'" + text
	}
	return text
}

// unmark is the inverse of Cell. An apostrophe that Cell would not have written stays.
func unmark(cell string) string {
	rest, ok := strings.CutPrefix(cell, "'")
	if !ok {
		return cell
	}
	if text, err := strconv.Unquote(rest); err == nil && rest[0] == '"' && isFragile(text) {
		return text
	}
	if needsMark(rest) {
		return rest
	}
	return cell
}

// isFragile reports whether text would not survive decoding and trimming.
func isFragile(text string) bool {
	return text != strings.TrimSpace(text) || !utf8.ValidString(text) ||
		strings.ContainsFunc(text, func(c rune) bool { return c == '\ufeff' || unicode.IsControl(c) && c != '\n' })
}

func needsMark(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	_, isBool := parseBool(text)
	return text == "" || strings.ContainsRune("'=+-@＝＋－＠", first) || isBool || isNumber(text) || isTotalsLabel(text)
}

func parseBool(cell string) (value, ok bool) {
	value = strings.EqualFold(cell, "true")
	return value, value || strings.EqualFold(cell, "false")
}
