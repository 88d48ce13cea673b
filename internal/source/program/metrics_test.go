package program

import (
	"maps"
	"strings"
	"testing"
	"testing/iotest"
)

// FuzzScan holds the reader of a program's output against one that has it all in memory.
func FuzzScan(f *testing.F) {
	f.Add("\ufeffa=1\r\n b = 2 \nab=3\nmy a=4", uint16(0))
	f.Add("a=1\rb=2\r", uint16(0))
	f.Add("a=1\n*\ra=2\n", uint16(3*longestLine))
	f.Add("a=1\n*a=2\nb=*\n", uint16(longestLine+1))
	f.Add("a=*", uint16(longestLine-2))
	f.Fuzz(func(t *testing.T, output string, width uint16) {
		output = strings.Replace(output, "*", strings.Repeat(" ", int(width)), 2)
		want := map[string]string{}
		for line := range strings.SplitSeq(strings.ReplaceAll(output, "\r", "\n"), "\n") {
			name, value, ok := strings.Cut(strings.TrimPrefix(line, "\ufeff"), "=")
			name = strings.TrimSpace(name)
			if ok && len(line) <= longestLine && (name == "a" || name == "b") {
				want[name] = strings.TrimSpace(value)
			}
		}
		got := map[string]string{}
		if err := scan(iotest.HalfReader(strings.NewReader(output)), []string{"a", "b"}, got); err != nil || !maps.Equal(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}
