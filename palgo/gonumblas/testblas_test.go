package gonumblas

import (
	"testing"

	"gonum.org/v1/gonum/blas/testblas"
)

// eager sends even the smallest calls to our kernels, until the test ends.
func eager(t *testing.T) {
	saved := least
	t.Cleanup(func() { least = saved })
	least = cutoffs{}
}

func TestGonumSuite(t *testing.T) {
	suite := func(t *testing.T) {
		var impl Implementation
		t.Run("Dgemm", func(t *testing.T) { testblas.TestDgemm(t, impl) })
		t.Run("Zgemm", func(t *testing.T) { testblas.ZgemmTest(t, impl) })
		t.Run("Dsyrk", func(t *testing.T) { testblas.DsyrkTest(t, impl) })
		t.Run("Dtrsm", func(t *testing.T) { testblas.DtrsmTest(t, impl) })
		t.Run("Dtrmm", func(t *testing.T) { testblas.DtrmmTest(t, impl) })
		t.Run("Dgemv", func(t *testing.T) { testblas.DgemvTest(t, impl) })
		t.Run("Dtrsv", func(t *testing.T) { testblas.DtrsvTest(t, impl) })
		t.Run("Dnrm2", func(t *testing.T) { testblas.Dnrm2Test(t, impl) })
		t.Run("Dger", func(t *testing.T) { testblas.DgerTest(t, impl) })
	}
	t.Run("as shipped", suite)
	t.Run("on our kernels alone", func(t *testing.T) {
		eager(t)
		suite(t)
	})
}
