package arff

import (
	"fmt"
	"strings"
)

const blanks = " \t\u00a0"

// A token is a name or a value. In quotes, "?" is text like any other.
type token struct {
	text   string
	quoted bool
}

// scanner takes tokens from the front of one line.
type scanner struct{ rest string }

// done skips blanks, and reports whether at most a comment is left.
func (s *scanner) done() bool {
	s.rest = strings.TrimLeft(s.rest, blanks)
	return s.rest == "" || s.rest[0] == '%'
}

// accept takes c if it comes next.
func (s *scanner) accept(c byte) bool {
	if s.done() || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// token takes a quoted token, or else the text up to one of stops or a
// comment. A % within a word is part of it, as in the names of files.
func (s *scanner) token(stops string) (token, error) {
	if s.done() {
		return token{}, nil
	}
	if s.rest[0] == '\'' || s.rest[0] == '"' {
		return s.quoted()
	}
	end := strings.IndexAny(s.rest, stops)
	if end < 0 {
		end = len(s.rest)
	}
	for _, comment := range []string{" %", "\t%"} {
		if i := strings.Index(s.rest[:end], comment); i >= 0 {
			end = i
		}
	}
	text := strings.TrimRight(s.rest[:end], blanks)
	s.rest = s.rest[end:]
	return token{text: text}, nil
}

func (s *scanner) quoted() (token, error) {
	var text strings.Builder
	for i := 1; i < len(s.rest); i++ {
		c := s.rest[i]
		if c == s.rest[0] {
			s.rest = s.rest[i+1:]
			return token{text.String(), true}, nil
		}
		if c == '\\' && i+1 < len(s.rest) {
			if k := strings.IndexByte(`nrt\'"%`, s.rest[i+1]); k >= 0 {
				c = "\n\r\t\\'\"%"[k]
				i++
			}
		}
		text.WriteByte(c)
	}
	return token{}, fmt.Errorf("no closing quote after %.40q", s.rest)
}

// list takes one or more tokens with commas between them.
func (s *scanner) list(stops string) ([]token, error) {
	var tokens []token
	for len(tokens) < maxList {
		tok, err := s.token(stops)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, tok)
		if !s.accept(',') {
			return tokens, nil
		}
	}
	return nil, fmt.Errorf("more than the limit of %d values on a line", maxList)
}
