//go:build amd64 && !purego

package tiled

import "github.com/attune/attune/internal/run/machine"

// Use switches to a kernel set, and returns what switches back.
func Use(s machine.KernelSet) (restore func()) {
	setBefore, typesBefore := inUse, types
	inUse, types = place(s)
	return func() { inUse, types = setBefore, typesBefore }
}
