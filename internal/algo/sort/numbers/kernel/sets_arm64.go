//go:build !purego

package kernel

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel/neon"
	"github.com/attune/attune/internal/run/machine"
)

var sets = table{
	machine.NEON: &neon.Set,
}
