package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/attune/attune/internal/output/outfile"
)

// title is what tells our pages from other files.
const title = "<title>Attune report</title>"

func isReport(file []byte) bool {
	return bytes.HasPrefix(file, []byte("<!DOCTYPE html>")) && bytes.Contains(file[:min(len(file), 1<<10)], []byte(title))
}

// CheckFile returns an error if [Save] would refuse to replace what is at a path.
func CheckFile(path string) error { return outfile.Check(path, "a report", isReport) }

// Save writes the page to a file, and makes its folder if need be. It replaces only
// an earlier report.
func Save(path string, page Page) error {
	var file bytes.Buffer
	if err := Write(&file, page); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return outfile.Replace(path, file.Bytes(), "a report", isReport)
}
