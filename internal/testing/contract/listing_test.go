package contract

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new lines to the listings")

// lacking returns the lines that are not among others.
func lacking(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

// checkListing holds today's lines against those of a committed file.
func checkListing(t *testing.T, file string, lines []string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if first := *update && errors.Is(err, fs.ErrNotExist); err != nil && !first {
		t.Fatal(err)
	}
	listed := linesOf(string(text))
	for _, line := range lacking(listed, lines) {
		t.Errorf("gone or changed, which breaks users: %s", line)
	}
	added := lacking(lines, listed)
	if !*update {
		for _, line := range added {
			t.Errorf("not in %s (if it is meant for users, run with -update): %s", file, line)
		}
		return
	}
	all := slices.Compact(slices.Sorted(slices.Values(append(listed, added...))))
	if err := os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}
