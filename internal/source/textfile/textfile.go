// Package textfile reads a user's text file, whatever its encoding and line ends.
package textfile

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file of at most limit bytes as UTF-8, with no byte-order mark
// and "\n" for line ends. Errors name the file.
func Read(path string, limit int64) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	if info.IsDir() {
		return "", fmt.Errorf("%s is a folder, not a file", path)
	}
	var data strings.Builder
	if info.Size() <= limit { // a pipe has size 0, and is cut short instead
		data.Grow(int(info.Size()))
		if _, err := io.Copy(&data, io.LimitReader(f, limit+1)); err != nil {
			return "", err
		}
	}
	if max(info.Size(), int64(data.Len())) > limit {
		if limit < 1<<20 {
			return "", fmt.Errorf("%s is larger than the limit of %d KiB", path, limit>>10)
		}
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	text, err := decode(data.String())
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

func decode(data string) (string, error) {
	// The detectors of charset libraries look only at a file's start, and so
	// misread one whose first accent comes late.
	unmarked := encoding.Nop
	if !utf8.ValidString(data) {
		unmarked = charmap.Windows1252
	}
	text, _, err := transform.String(unicode.BOMOverride(unmarked.NewDecoder()), data)
	if err != nil {
		return "", err
	}
	// Files joined end to end keep their marks, and DOS ends a file with Ctrl-Z.
	text = strings.TrimSuffix(strings.ReplaceAll(text, "\ufeff", ""), "\x1a")
	for _, end := range []string{"\r\r\n", "\r\n", "\r"} {
		text = strings.ReplaceAll(text, end, "\n")
	}
	if before, _, binary := strings.Cut(text, "\x00"); binary {
		return "", fmt.Errorf("line %d holds a zero byte, so this is not plain text: unpack an archive, save a spreadsheet as CSV, and other text as UTF-8",
			1+strings.Count(before, "\n"))
	}
	return text, nil
}
