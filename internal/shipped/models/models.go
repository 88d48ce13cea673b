// Package models holds the shipped predictors as model files, so that an install
// can race against them and keep parts of them. Only the installer carries it.
package models

import "embed"

//go:embed *.json
var files embed.FS

// FileName returns the name of a problem's file in this folder.
func FileName(problem string) string { return problem + ".json" }

// Of returns a problem's model file, or nil if none is shipped.
func Of(problem string) []byte {
	data, _ := files.ReadFile(FileName(problem))
	return data
}
