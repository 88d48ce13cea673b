//go:build !purego

package kernel

import "github.com/attune/attune/internal/run/machine"

var vector = machine.AVX2.Runs()
