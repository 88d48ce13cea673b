package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/attune/attune/internal/output/outfile"
)

// CheckFile keeps a slip of the hand from replacing a database or source.
func CheckFile(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name a file, such as %s", path, filepath.Join(path, "report.html"))
	} else if ext := strings.ToLower(filepath.Ext(path)); err == nil && ext != ".html" && ext != ".htm" {
		return fmt.Errorf("%s exists, and is not replaced since its name does not end in .html", path)
	}
	return nil
}

// Save writes the page to a file, and makes its folder if need be.
func Save(path string, page Page) error {
	var file bytes.Buffer
	if err := Write(&file, page); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	if err := outfile.Write(path, file.Bytes()); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
