package example

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/attune/attune/internal/testing/testenv"
)

// Each block of Go on the page comes from the Go file that was linked last.
func TestPageShowsCodeThatIsBuilt(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", name))
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	file, blocks := "", 0
	linkOrBlock := regexp.MustCompile("(?s)\\]\\(([^)]+\\.go)\\)|```go\n(.*?)\n```")
	for _, match := range linkOrBlock.FindAllStringSubmatch(read("extending.md"), -1) {
		if match[1] != "" {
			file = match[1]
			continue
		}
		blocks++
		if file == "" || !strings.Contains(read(file), match[2]) {
			t.Errorf("%q does not hold\n%s", file, match[2])
		}
	}
	if blocks == 0 {
		t.Error("the page shows no code")
	}
}
