//go:build !linux

package worker

import "errors"

// AllowedCores returns nil: they are only known on Linux.
func AllowedCores() []int { return nil }

// Pin fails: only Linux keeps a process to some cores.
func Pin([]int) (unpin func(), err error) { return func() {}, errors.ErrUnsupported }
