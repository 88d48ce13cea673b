// Package migrations holds the schema of the database, as numbered SQL files
// for goose. A released file never changes: a change is a new file.
// The first released schema has the number 2.
package migrations

import "embed"

// FS holds the files.
//
//go:embed *.sql
var FS embed.FS
