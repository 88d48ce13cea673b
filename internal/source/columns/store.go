package columns

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/output/outfile"
	"github.com/attune/attune/problem"
)

// A stored column is a line with the format and its version, a line with the
// quoted name, and the content: a letter for the type, then the values. Numbers
// take 8 bytes, little-endian; a string is its length as a varint, and its bytes.
// Rows of numbers have their width as a varint before them.
const (
	format    = "attune column "
	version   = "1"
	extension = ".column"
	idBytes   = 12
)

// Save stores a column in dir, which it creates if need be, and returns its id.
// The id depends on the values alone. The file appears whole or not at all.
func Save(dir string, c *problem.Column) (id string, err error) {
	content, err := encode(c)
	if err != nil {
		return "", err
	}
	id = digest(content)
	head := fmt.Appendf(nil, "%s%s\n%q\n", format, version, c.Name)
	err = os.MkdirAll(dir, 0o777)
	if err == nil {
		err = outfile.Write(filepath.Join(dir, id+extension), append(head, content...))
	}
	if err != nil {
		return "", fmt.Errorf("cannot store column %q: %w", c.Name, err)
	}
	return id, nil
}

// Load returns the column that Save gave this id, after checking its content.
// If there is none, the error wraps [os.ErrNotExist].
func Load(dir, id string) (*problem.Column, error) {
	if raw, err := hex.DecodeString(id); err != nil || len(raw) != idBytes {
		return nil, fmt.Errorf("%q is not the id of a column", id)
	}
	path := filepath.Join(dir, id+extension)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("a stored column: %w", err)
	}
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	if found, ours := strings.CutPrefix(string(first), format); ours && found != version {
		return nil, fmt.Errorf("%s has format %.10q, and this version of Attune reads format %s", path, found, version)
	}
	quoted, content, _ := bytes.Cut(rest, []byte("\n"))
	name, err := strconv.Unquote(string(quoted))
	c, ok := decode(content)
	if err != nil || !ok || string(first) != format+version || digest(content) != id {
		return nil, fmt.Errorf("%s is damaged: give its data file again to replace it", path)
	}
	c.Name = name
	return c, nil
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:idBytes])
}

func encode(c *problem.Column) ([]byte, error) {
	switch c.Len() {
	case 0:
		return nil, fmt.Errorf("column %q is empty", c.Name)
	case len(c.Ints):
		return binary.Append([]byte{'i'}, binary.LittleEndian, c.Ints)
	case len(c.Floats) / max(c.Width, 1):
		head := []byte{'f'}
		if c.Width > 0 {
			head = binary.AppendUvarint([]byte{'r'}, uint64(c.Width))
		}
		return binary.Append(head, binary.LittleEndian, c.Floats)
	case len(c.Strings):
		b := []byte{'s'}
		for _, s := range c.Strings {
			b = append(binary.AppendUvarint(b, uint64(len(s))), s...)
		}
		return b, nil
	}
	return nil, fmt.Errorf("column %q holds values of several types", c.Name)
}

func decode(content []byte) (c *problem.Column, ok bool) {
	if len(content) == 0 {
		return nil, false
	}
	c, values := &problem.Column{}, content[1:]
	var err error
	switch content[0] {
	case 'i':
		c.Ints = make([]int64, len(values)/8)
		_, err = binary.Decode(values, binary.LittleEndian, c.Ints)
	case 'r':
		width, n := binary.Uvarint(values)
		if n <= 0 || width == 0 || width > uint64(len(values)) {
			return nil, false
		}
		c.Width, values = int(width), values[n:]
		fallthrough
	case 'f':
		c.Floats = make([]float64, len(values)/8)
		_, err = binary.Decode(values, binary.LittleEndian, c.Floats)
	case 's':
		text := string(values) // one allocation for all
		for at := 0; at < len(values); {
			length, n := binary.Uvarint(values[at:])
			at += n
			if n <= 0 || length > uint64(len(values)-at) {
				return nil, false
			}
			c.Strings = append(c.Strings, text[at:at+int(length)])
			at += int(length)
		}
	}
	return c, err == nil && c.Len() > 0
}
