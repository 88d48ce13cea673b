package training

import (
	"testing"

	"github.com/attune/attune/internal/testing/spacetest"
)

func TestProblem(t *testing.T) { spacetest.Run(t, Problem(), 80, 8000) }
