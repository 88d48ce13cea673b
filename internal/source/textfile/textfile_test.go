package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for data, want := range map[string]Text{
		"a\r\nb\rc\r\r\n\x1a":           {Content: "a\nb\nc\n"},
		"\xef\xbb\xbfé":                 {Content: "é"},
		"\xff\xfe\xe9\x00\r\x00\n\x00":  {Content: "é\n"},
		"\xfe\xff\x00\xe9":              {Content: "é"},
		"a\x00b\x00":                    {Content: "ab"},
		"\x00a\x00b":                    {Content: "ab"},
		"\xff\xfe\x00\x00a\x00\x00\x00": {Content: "a"},
		"a\ncaf\xe9 \x80":               {Content: "a\ncafé €", Guessed: 2},
	} {
		if got, err := decode(data); got != want || err != nil {
			t.Errorf("%q: got %+v, %v; want %+v", data, got, err, want)
		}
	}
	for data, want := range map[string]string{
		"PK\x03\x04": "spreadsheet", "\x1f\x8b\x08": "gzip", "abc\nd\x00": "line 2", "\xff\xfea\x00b": "middle",
	} {
		if _, err := decode(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	dir := t.TempDir()
	big := filepath.Join(dir, "big")
	if err := os.WriteFile(big, make([]byte, 1<<20+1), 0o666); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{big: "limit of 1 MiB", dir: "is a folder", big + "x": "bigx"} {
		if _, err := Read(path, 1<<20); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := decode(string(data))
		if err == nil && (!utf8.ValidString(text.Content) || strings.ContainsAny(text.Content, "\r\x00")) {
			t.Fatalf("%q gives %q", data, text.Content)
		}
	})
}
