package contract

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testing/testenv"
)

var update = flag.Bool("update", false, "write the listings anew")

// lacking returns the lines that are not among others.
func lacking(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

var (
	codeSpan = regexp.MustCompile("(?s)```.*?```|`[^`]+`|\n    [^\n]+")
	word     = regexp.MustCompile(`--[\w-]+|\w+`)
	// subject finds what a line of a listing is about: a field or a method, a
	// declared name, a flag, a JSON key, or a command.
	subject = regexp.MustCompile(`^.*(?:struct|interface), ([A-Z]\w*)|: (?:func \(.*?\)|func|type|const|var) (\w+)|(--[\w-]+)|json:"(\w+)|^attune (\w+)$`)
)

// shownNames returns the words that the manual sets as code.
func shownNames(t *testing.T) map[string]bool {
	root := testenv.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*", "*.md")) // the pattern is sound
	names := map[string]bool{}
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range word.FindAllString(strings.Join(codeSpan.FindAllString(string(text), -1), " "), -1) {
			names[name] = true
		}
	}
	return names
}

// subjectOf returns the name that a line is about, or "".
func subjectOf(line string) string {
	if match := subject.FindStringSubmatch(line); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

// checkListing holds today's lines against those of a committed file. With -update
// it writes the file anew, but keeps the lines of names that the manual shows.
func checkListing(t *testing.T, file string, lines []string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	listed, shown := linesOf(string(text)), shownNames(t)
	kept := slices.Clone(lines)
	for _, line := range lacking(listed, lines) {
		if shown[subjectOf(line)] {
			kept = append(kept, line)
			t.Errorf("gone or changed, though the manual shows it (if users gain, give the upgrade step in CHANGELOG.md and delete the line): %s", line)
		} else if !*update {
			t.Errorf("gone or changed (if no user needs it, run with -update): %s", line)
		}
	}
	if !*update {
		for _, line := range lacking(lines, listed) {
			t.Errorf("not in %s (if it is meant for users, run with -update): %s", file, line)
		}
		return
	}
	slices.Sort(kept)
	if err := os.WriteFile(file, []byte(strings.Join(slices.Compact(kept), "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestShownNames(t *testing.T) {
	shown := shownNames(t)
	for line, want := range map[string]bool{
		"palgo: func SortByKey[S ~[]E](S)":                 true,
		"db: func (*DB) StartRun(string) (Run, error)":     true,
		"palgo: type Matrix[T Scalar] struct, Stride int":  true,
		"attune install --budget VALUE":                    true,
		"attune merge":                                     true,
		"palgo: func Unheard()":                            false,
		"palgo: type Matrix[T Scalar] struct, Unheard int": false,
		"attune install --unheard VALUE":                   false,
		"attune install --unheard":                         false,
	} {
		if got := shown[subjectOf(line)]; got != want {
			t.Errorf("%s: shown is %v", line, got)
		}
	}
}
