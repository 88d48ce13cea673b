package lowrank

import (
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// svd is gonum's full decomposition. Should its iteration not converge, subspace
// iteration takes over.
func svd(j *job) decomposition {
	var a, u, v mat.Dense
	a.SetRawMatrix(blas64.General(j.a))
	var f mat.SVD
	if !f.Factorize(&a, mat.SVDThin) {
		j.plan = &Plan{rank: j.most, oversample: 8, whole: 50}
		return subspace(j)
	}
	f.UTo(&u)
	f.VTo(&v)
	d := decomposition{left: transpose(Matrix(u.RawMatrix())), right: transpose(Matrix(v.RawMatrix())), values: f.Values(nil)}
	for i, s := range d.values {
		d.values[i] = s * s
	}
	return d
}
