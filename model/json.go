package model

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxNesting bounds the depth of a JSON text. Only a constraint needs more than 8.
const maxNesting = 10_000

// A decoder reads JSON. Every program that imports palgo can load a model file,
// and encoding/json would make each of them 900 KiB larger.
//
// After the first fault, all methods return zero values and consume nothing.
type decoder struct {
	text  string
	at    int
	depth int
	// size is the memory, in bytes, of the entries of all lists so far.
	size int
	// want says what was expected at the first fault, and is empty without one.
	want string
}

func (d *decoder) fail(want string) {
	if d.want == "" {
		d.want = want
	}
}

// ended reports whether the fault is that the text ended.
func (d *decoder) ended() bool { return d.want != "" && d.at == len(d.text) }

func (d *decoder) err() error {
	if d.want == "" {
		return nil
	}
	return errorf("line %d, byte %d: want %s", 1+strings.Count(d.text[:d.at], "\n"), d.at, d.want)
}

// peek skips blanks and returns the next byte, or 0 at the end or after a fault.
func (d *decoder) peek() byte {
	for ; d.want == "" && d.at < len(d.text); d.at++ {
		if c := d.text[d.at]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// word consumes w if it comes next.
func (d *decoder) word(w string) bool {
	if d.peek() != w[0] {
		return false
	}
	for i := range len(w) {
		if d.at == len(d.text) || d.text[d.at] != w[i] {
			d.fail(w)
			return false
		}
		d.at++
	}
	return true
}

func (d *decoder) take(c byte) bool {
	if d.peek() != c {
		return false
	}
	d.at++
	return true
}

func (d *decoder) expect(c byte) {
	if !d.take(c) {
		d.fail("'" + string(rune(c)) + "'")
	}
}

// open starts an array or an object, and reports whether it has a member.
func (d *decoder) open(first, last byte) bool {
	if d.depth == maxNesting {
		d.fail("at most " + strconv.Itoa(maxNesting) + " levels of nesting")
	}
	if d.expect(first); d.take(last) || d.want != "" {
		return false
	}
	d.depth++
	return true
}

// next follows a member, and reports whether there is another.
func (d *decoder) next(last byte) bool {
	if d.take(',') {
		return true
	}
	d.expect(last)
	d.depth--
	return false
}

func (d *decoder) skip() {
	switch d.peek() {
	case '{':
		d.object()
	case '[':
		for more := d.open('[', ']'); more; more = d.next(']') {
			d.value(nil)
		}
	case '"':
		d.string()
	case 't', 'f':
		d.bool()
	default:
		d.number()
	}
}

func (d *decoder) bool() bool {
	if d.word("true") {
		return true
	}
	if !d.word("false") {
		d.fail("true or false")
	}
	return false
}

// accept consumes up to most bytes that are in set, and reports whether there was one.
func (d *decoder) accept(set string, most int) bool {
	start := d.at
	for d.want == "" && d.at < len(d.text) && d.at-start < most && strings.IndexByte(set, d.text[d.at]) >= 0 {
		d.at++
	}
	return d.at > start
}

// number returns the text of a number.
func (d *decoder) number() string {
	const digits = "0123456789"
	d.peek()
	start := d.at
	d.accept("-", 1)
	ok := d.accept("0", 1) || d.accept(digits, maxFileSize)
	if ok && d.accept(".", 1) {
		ok = d.accept(digits, maxFileSize)
	}
	if ok && d.accept("eE", 1) {
		d.accept("+-", 1)
		ok = d.accept(digits, maxFileSize)
	}
	if !ok {
		d.fail("a number")
	}
	return d.text[start:d.at]
}

func (d *decoder) float() float64 {
	x, err := strconv.ParseFloat(d.number(), 64)
	if err != nil {
		d.fail("a finite number")
	}
	return x
}

func (d *decoder) int(least, most int) int {
	n, err := strconv.Atoi(d.number())
	if err != nil || n < least || n > most {
		d.fail("a whole number within range")
	}
	return n
}

func (d *decoder) string() string {
	var s []byte
	for d.expect('"'); d.want == ""; {
		r, size := utf8.DecodeRuneInString(d.text[d.at:])
		if size == 0 || r < ' ' {
			d.fail("the end of the string")
			break
		}
		switch d.at += size; r {
		case '"':
			return string(s)
		case '\\':
			r = d.escape()
		}
		s = utf8.AppendRune(s, r)
	}
	return ""
}

// escape reads what follows a backslash.
func (d *decoder) escape() rune {
	const escapes, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if d.accept(escapes, 1) {
		return rune(meanings[strings.IndexByte(escapes, d.text[d.at-1])])
	}
	r := d.codeUnit()
	if second := *d; utf16.IsSurrogate(r) && second.accept(`\`, 1) {
		if pair := utf16.DecodeRune(r, second.codeUnit()); pair != utf8.RuneError {
			d.at = second.at
			return pair
		}
	}
	return r
}

// codeUnit reads a u and four hexadecimal digits.
func (d *decoder) codeUnit() rune {
	start := d.at + 1
	if !d.accept("u", 1) || !d.accept("0123456789abcdefABCDEF", 4) || d.at != start+4 {
		d.fail("a valid escape")
		return 0
	}
	n, _ := strconv.ParseUint(d.text[start:d.at], 16, 16)
	return rune(n)
}
