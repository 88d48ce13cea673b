// Package outfile writes the files that Attune hands to users, and keeps it from
// replacing what is not its own.
package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// ErrNotOurs is wrapped by the error of [Check] and [Replace].
var ErrNotOurs = errors.New("it is not overwritten")

// Write replaces a file's content in one step, so that it is never seen half
// written. A new file gets the mode that the umask leaves, and an old one keeps
// its own. A symbolic link, a pipe or a device is written through.
func Write(path string, data []byte) error {
	info, err := os.Stat(path)
	_, errLink := os.Lstat(path)
	switch {
	case err == nil && info.Mode().IsRegular():
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
	case errLink == nil:
		return os.WriteFile(path, data, 0o666)
	}
	return maybe.WriteFile(path, data, 0o666)
}

// Check returns an error if there is a file at path with content that ours does
// not accept. What describes the files that it accepts, as in "a report".
func Check(path, what string, ours func(old []byte) bool) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder, so %w", path, ErrNotOurs)
	case !info.Mode().IsRegular() || info.Size() == 0:
		return nil
	}
	const largest = 1 << 30 // of what Attune writes
	if info.Size() <= largest {
		old, err := os.ReadFile(path)
		if err != nil || ours(old) {
			return err
		}
	}
	return fmt.Errorf("%s is not %s that Attune wrote, so %w: move it away, or name another place", path, what, ErrNotOurs)
}

// Replace is [Write] where [Check] finds nothing against it.
func Replace(path string, data []byte, what string, ours func(old []byte) bool) error {
	if err := Check(path, what, ours); err != nil {
		return err
	}
	return Write(path, data)
}
