package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	late := strings.Repeat("plain\n", 20_000)
	for data, want := range map[string]string{
		"":                             "",
		"a\r\nb\rc\r\r\n\x1a":          "a\nb\nc\n",
		"\xef\xbb\xbfé\n\xef\xbb\xbfb": "é\nb",
		"\xff\xfe\xe9\x00\r\x00\n\x00": "é\n",
		"\xfe\xff\x00\xe9":             "é",
		"a\ncaf\xe9 \x80":              "a\ncafé €",
		late + "caf\xe9":               late + "café",
		late + "café":                  late + "café",
	} {
		if got, err := decode(data); got != want || err != nil {
			t.Errorf("%.40q: got %.40q, %v; want %.40q", data, got, err, want)
		}
	}
	for data, want := range map[string]string{"PK\x03\x04\x14\x00": "spreadsheet", "\x1f\x8b\x08\x00": "unpack", "abc\nd\x00": "line 2"} {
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
		if err == nil && strings.ContainsAny(text, "\r\x00") {
			t.Fatalf("%q gives %q", data, text)
		}
	})
}
