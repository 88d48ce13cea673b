// Package usage marks the errors that are mistakes in what was asked for.
package usage

import (
	"errors"
	"fmt"
)

// Err matches every error of this package, under [errors.Is].
var Err = errors.New("wrong options")

type mistake struct{ error }

func (m mistake) Unwrap() []error { return []error{Err, m.error} }

// Mark returns an error that reads as err does, and matches [Err].
func Mark(err error) error { return mistake{err} }

// Errorf is [fmt.Errorf] for a mistake.
func Errorf(format string, args ...any) error { return Mark(fmt.Errorf(format, args...)) }
