//go:build !cgo

package db

import "errors"

var errNoDriver = errors.New("the database needs cgo, and this program was built without it: " +
	"install a C compiler (gcc or clang; on Debian, apt-get install gcc; on macOS, xcode-select --install) " +
	"and build again with CGO_ENABLED=1")

func explain(err error, _ string) error { return err }

func isDiskError(error) bool { return false }

func isLockError(error) bool { return false }

func needsRecovery(error) bool { return false }
