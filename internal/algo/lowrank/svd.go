package lowrank

import (
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// svd is gonum's full decomposition. Ours takes over if that does not converge, or
// would take too long for something that cannot be interrupted.
func svd(j *job) decomposition {
	if float64(j.long())*float64(j.short())*float64(j.short()) > maxSVD {
		return j.whole()
	}
	var a, u, v mat.Dense
	a.SetRawMatrix(blas64.General(j.a))
	var f mat.SVD
	if !f.Factorize(&a, mat.SVDThin) {
		return j.whole()
	}
	f.UTo(&u)
	f.VTo(&v)
	d := decomposition{q: transpose(Matrix(u.RawMatrix())), b: transpose(Matrix(v.RawMatrix())), values: f.Values(nil)}
	if j.flip == transposed {
		d.q, d.b = d.b, d.q
	}
	for i, s := range d.values {
		d.values[i] = s * s
	}
	return d
}
