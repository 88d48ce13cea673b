//go:build mpi && !cgo

package mpi

// The compiler's complaint about this line is the message.
var _ int = "the build tag mpi needs cgo: install a C compiler, and set CGO_ENABLED=1"
