//go:build !amd64 || purego

package blas

// vector is whether the assembly kernels can run. Here there are none.
const vector = false

func combine32(_, _, _ *float32, _, _, _, _ int, _, _ float32) { panic(noAssembly) }
func combine64(_, _, _ *float64, _, _, _, _ int, _, _ float64) { panic(noAssembly) }
func rankOne32(_, _, _ *float32, _, _, _, _ int, _ float32)    { panic(noAssembly) }
func rankOne64(_, _, _ *float64, _, _, _, _ int, _ float64)    { panic(noAssembly) }
func dots32(_, _, _ *float32, _, _, _ int)                     { panic(noAssembly) }
func dots64(_, _, _ *float64, _, _, _ int)                     { panic(noAssembly) }

const noAssembly = "palgo: this build has no vector kernels"
