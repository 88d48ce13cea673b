// Package measurements holds what the shipped predictors were learned from. It
// is a package of its own so that only the installer carries the data.
package measurements

import "embed"

// Limit is the number of bytes that all the measurements together stay under.
const Limit = 3 << 19

//go:embed *.json.gz
var files embed.FS

// FileName returns the name of a problem's file in this folder.
func FileName(problem string) string { return problem + ".json.gz" }

// Of returns a problem's snapshot, or nil if none is shipped.
func Of(problem string) []byte {
	data, err := files.ReadFile(FileName(problem))
	if err != nil {
		return nil
	}
	return data
}
