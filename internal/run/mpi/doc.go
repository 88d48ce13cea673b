// Package mpi is a [comm.Transport] over the MPI library that pkg-config knows as
// "mpi". It needs cgo and the build tag mpi; without them, Run only says so.
package mpi
