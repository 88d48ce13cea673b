package phrase

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testing/testenv"
)

func TestPhrases(t *testing.T) {
	for _, c := range [][2]string{
		{Count(0, "input"), "0 inputs"}, {Count(1, "input"), "1 input"}, {Count(999, "run"), "999 runs"},
		{Count(1234567, "run"), "1,234,567 runs"}, {Count(-123456, "run"), "-123,456 runs"},
		{Printable("größe 2"), "größe 2"}, {Printable(""), `""`}, {Printable("a\nb"), `"a\nb"`},
		{Printable("\x1b[2J"), `"\x1b[2J"`}, {Printable("\xff"), `"\xff"`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestShellReadsTheWordsBack(t *testing.T) {
	words := []string{"plain", "#threads", "", "it's", "a b", "$HOME", "~", "time(s)", "x=*", "two\nlines", "größe"}
	out, err := exec.Command(testenv.Program(t, "sh"), "-c", "printf '%s|' "+ForShell(words...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
