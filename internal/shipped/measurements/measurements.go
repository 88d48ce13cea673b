// Package measurements holds what the shipped predictors were learned from. It
// is a package of its own so that only the installer carries the data.
package measurements

import (
	"embed"
	"path"
)

// Limit is the number of bytes that the measurements for one processor stay under.
const Limit = 3 << 19

//go:embed *
var files embed.FS

// FileName returns the path of a problem's file in this folder, for a kernel set or for "".
func FileName(kernelSet, problem string) string { return path.Join(kernelSet, problem+".json.gz") }

// Of returns a problem's snapshot, or nil if none is shipped.
func Of(kernelSet, problem string) []byte {
	data, err := files.ReadFile(FileName(kernelSet, problem))
	if err != nil {
		return nil
	}
	return data
}
