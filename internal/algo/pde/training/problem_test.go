package training

import (
	"testing"

	"github.com/attune/attune/internal/testing/spacetest"
)

func TestPoisson(t *testing.T)   { spacetest.Run(t, Poisson(), 60, 20000) }
func TestHelmholtz(t *testing.T) { spacetest.Run(t, Helmholtz(), 60, 8000) }
