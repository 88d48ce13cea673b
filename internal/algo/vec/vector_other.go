//go:build !amd64 || purego

package vec

// There are no assembly kernels, and the functions below are never called.
const vector = false

func avxAdd2(_ int, _, _, _ *float64, _, _ float64)                                        {}
func avxAdd3(_ int, _, _, _, _ *float64, _, _, _ float64)                                  {}
func avxRotate(_ int, _, _ *float64, _, _ float64)                                         {}
func avxDot(_ int, _, _ *float64) float64                                                  { return 0 }
func avxInterleave(_ int, _, _, _ *float64)                                                {}
func avxDeinterleave(_ int, _, _, _ *float64)                                              {}
func avxUniform(_ int, _, _, _, _, _, _ *float64, _, _, _, _ float64)                      {}
func avxVariableResidual(_, _, _, _, _, _, _ int, _, _, _, _, _, _, _ *float64, _ float64) {}
func avxVariableRelax(_, _, _, _, _, _, _ int, _, _, _, _, _, _, _ *float64, _ float64)    {}
func avxTridiagonal(int, int, *float64, *float64, float64)                                 {}
