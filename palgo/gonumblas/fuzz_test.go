package gonumblas

import (
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/testing/fuzzing"
)

// FuzzRoutines compares every replaced routine with gonum's, at sizes that reach
// the recursion and the workers.
func FuzzRoutines(f *testing.F) {
	fuzzing.Seeds(f, 12)
	f.Fuzz(func(t *testing.T, seed []byte) {
		eager(t)
		ours, theirs, r := Implementation{}, gonum.Implementation{}, fuzzing.Start(t, seed)
		switch r.IntN(9) / 4 {
		case 0:
			trial[float64]{t, double(ours), double(theirs), 1e-11, r}.one()
		case 1:
			trial[float32]{t, single(ours), single(theirs), 2e-3, r}.one()
		default:
			m, n, k := fuzzing.Sides(r, 100, 1e6)
			complexGemm(t, r, m, n, k, ours.Zgemm, theirs.Zgemm)
			complexGemm(t, r, m, n, k, ours.Cgemm, theirs.Cgemm)
		}
	})
}

// one tries one of the four families of routines.
func (t trial[F]) one() {
	r := t.random
	trans, ul := chance.Pick(r, blas.NoTrans, blas.Trans, blas.ConjTrans), chance.Pick(r, triangles...)
	m := 1 + fuzzing.Length(r, 400)
	n := 1 + fuzzing.Length(r, min(3000, 100_000/m))
	switch r.IntN(4) {
	case 0:
		t.gemm(trans, m, n)
	case 1:
		t.syrk(ul, trans, m, n)
	case 2:
		t.triangular(chance.Pick(r, blas.Left, blas.Right), ul, trans, chance.Pick(r, blas.Unit, blas.NonUnit), m, n)
	default:
		m = 1 + fuzzing.Length(r, 20_000)
		t.level2(m, 1+fuzzing.Length(r, min(20_000, 500_000/m)))
	}
}
