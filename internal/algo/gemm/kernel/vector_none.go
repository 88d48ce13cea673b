//go:build !(amd64 || arm64) || purego

package kernel

// vector is whether the assembly kernels can run.
const vector = false

// Without assembly these are never called.
var (
	stripFloat32, stripFloat64, stripComplex64, stripComplex128 func(*Strip)
	dotsFloat32, dotsFloat64                                    func(*Dots)
	linesVector, transpose4, transpose8, transpose16            func(*Copy)
	panelsVector                                                func(*Copy, int)
)
