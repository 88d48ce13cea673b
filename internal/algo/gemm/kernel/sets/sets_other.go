//go:build !(amd64 || arm64) || purego

package sets

import (
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/machine"
)

var sets = table{
	machine.Plain: &kernel.Plain,
}
