// Package models holds the shipped predictors as model files, so that an install
// can race against them and keep parts of them. Only the installer carries it.
package models

import (
	"embed"
	"path"
)

//go:embed *
var files embed.FS

// FileName returns the path of a problem's file in this folder, for a kernel set or for "".
func FileName(kernelSet, problem string) string { return path.Join(kernelSet, problem+".json") }

// Of returns a problem's model file, or nil if none is shipped.
func Of(kernelSet, problem string) []byte {
	data, _ := files.ReadFile(FileName(kernelSet, problem))
	return data
}
