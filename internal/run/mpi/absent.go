//go:build !mpi

package mpi

import (
	"errors"

	"github.com/attune/attune/internal/run/comm"
)

// Built says whether the program was built with MPI.
const Built = false

// Run returns an error.
func Run(func(t comm.Transport, processors int) error) error {
	return errors.New("palgo: dist: this program was built without MPI; build it with -tags mpi")
}
