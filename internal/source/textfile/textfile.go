// Package textfile reads a user's text file, whatever its encoding and line ends.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Text is a file's content as UTF-8, with no byte-order mark and "\n" for line ends.
type Text struct {
	Content string
	// Guessed is the first line that was not UTF-8, which made the file be
	// read as Windows-1252; or 0.
	Guessed int
}

// Read reads and decodes a file of at most limit bytes. Errors name the file.
func Read(path string, limit int64) (Text, error) {
	f, err := os.Open(path)
	if err != nil {
		return Text{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return Text{}, err
	}
	if info.IsDir() {
		return Text{}, fmt.Errorf("%s is a folder, not a file", path)
	}
	var buf strings.Builder   // so that plain UTF-8 is never copied
	if info.Size() <= limit { // a pipe has size 0, and is cut short instead
		buf.Grow(int(info.Size()))
		if _, err := io.Copy(&buf, io.LimitReader(f, limit+1)); err != nil {
			return Text{}, err
		}
	}
	if max(info.Size(), int64(buf.Len())) > limit {
		if limit < 1<<20 {
			return Text{}, fmt.Errorf("%s is larger than the limit of %d KiB", path, limit>>10)
		}
		return Text{}, fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	text, err := decode(buf.String())
	if err != nil {
		return Text{}, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// decode decodes UTF-8, UTF-16, UTF-32 or Windows-1252, and refuses what is not text.
func decode(data string) (Text, error) {
	for _, format := range [][2]string{
		{"PK\x03\x04", "a zip archive or a spreadsheet: unpack it, or save the sheet as CSV"},
		{"\xd0\xcf\x11\xe0", "a spreadsheet: save the sheet as CSV"},
		{"\x1f\x8b", "compressed with gzip: unpack it first"},
	} {
		if strings.HasPrefix(data, format[0]) {
			return Text{}, errors.New("this is " + format[1])
		}
	}
	var err error
	if wide := wideEncoding(data); wide != nil {
		if len(data)%2 != 0 {
			return Text{}, errors.New("the file ends in the middle of a UTF-16 or UTF-32 character")
		}
		if data, err = wide.NewDecoder().String(data); err != nil {
			return Text{}, err
		}
	}
	// Files joined end to end keep their marks, and DOS ends a file with Ctrl-Z.
	s := strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(data, "\ufeff"), "\ufeff", ""), "\x1a")
	s = unixLineEnds(s)
	if i := strings.IndexByte(s, 0); i >= 0 {
		return Text{}, fmt.Errorf("line %d holds a zero byte: this is not a text file", 1+strings.Count(s[:i], "\n"))
	}
	if utf8.ValidString(s) {
		return Text{Content: s}, nil
	}
	var text Text
	for line := range strings.Lines(s) {
		if text.Guessed++; !utf8.ValidString(line) {
			break
		}
	}
	text.Content, err = charmap.Windows1252.NewDecoder().String(s)
	return text, err
}

// wideEncoding recognises UTF-32 by its mark, and UTF-16 by its mark or by
// the zero halves of its first two characters.
func wideEncoding(b string) encoding.Encoding {
	starts := func(mark string) bool { return strings.HasPrefix(b, mark) }
	zeroAt := func(i int) bool { return len(b) >= 4 && b[i] == 0 && b[i+2] == 0 && b[1-i] != 0 && b[3-i] != 0 }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), zeroAt(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case starts("\xfe\xff"), zeroAt(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// unixLineEnds rewrites CR LF, a lone CR, and the CR CR LF that a file gets
// from being converted twice.
func unixLineEnds(s string) string {
	for _, end := range []string{"\r\r\n", "\r\n", "\r"} {
		s = strings.ReplaceAll(s, end, "\n")
	}
	return s
}
