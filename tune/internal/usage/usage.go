// Package usage holds what package tune and its command line agree on: the default
// budgets, and the mark of a mistake in what was asked for.
package usage

import (
	"errors"
	"fmt"
	"time"
)

// Budget is how long measuring takes unless told otherwise, and ValidationBudget
// how long validating does.
const (
	Budget           = 5 * time.Minute
	ValidationBudget = time.Minute
)

// Err matches every error of this package, under [errors.Is].
var Err = errors.New("wrong options")

type mistake struct{ error }

func (m mistake) Unwrap() []error { return []error{Err, m.error} }

// Mark returns an error that reads as err does, and matches [Err].
func Mark(err error) error { return mistake{err} }

// Errorf is [fmt.Errorf] for a mistake.
func Errorf(format string, args ...any) error { return Mark(fmt.Errorf(format, args...)) }
