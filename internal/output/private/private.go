// Package private takes out of a text what should not leave the user's machine.
package private

import (
	"fmt"
	"hash/crc32"
	"path/filepath"
	"strings"
)

const omission = "…"

// Name returns an input's name as it may be handed on. Of an absolute path that
// is the last element, with a checksum of the rest to keep such names apart.
func Name(name string) string {
	if !filepath.IsAbs(name) {
		return name
	}
	folder, file := filepath.Split(name)
	return fmt.Sprintf("%s%08x/%s", omission, crc32.ChecksumIEEE([]byte(folder)), file)
}

// HasOtherForm reports whether [Name] changes a name, or may have made it.
func HasOtherForm(name string) bool { return filepath.IsAbs(name) || strings.HasPrefix(name, omission) }
