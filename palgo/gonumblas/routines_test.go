package gonumblas

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats/scalar"
)

// routines holds the replaced routines of one real type, ours or gonum's.
type routines[F float32 | float64] struct {
	gemm       func(tA, tB blas.Transpose, m, n, k int, alpha F, a []F, lda int, b []F, ldb int, beta F, c []F, ldc int)
	syrk       func(ul blas.Uplo, tA blas.Transpose, n, k int, alpha F, a []F, lda int, beta F, c []F, ldc int)
	trsm, trmm func(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha F, a []F, lda int, b []F, ldb int)
	gemv       func(tA blas.Transpose, m, n int, alpha F, a []F, lda int, x []F, incX int, beta F, y []F, incY int)
	ger        func(m, n int, alpha F, x []F, incX int, y []F, incY int, a []F, lda int)
	trsv       func(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []F, lda int, x []F, incX int)
	nrm2       func(n int, x []F, incX int) F
}

func double(i blas.Float64) routines[float64] {
	return routines[float64]{i.Dgemm, i.Dsyrk, i.Dtrsm, i.Dtrmm, i.Dgemv, i.Dger, i.Dtrsv, i.Dnrm2}
}

func single(i blas.Float32) routines[float32] {
	return routines[float32]{i.Sgemm, i.Ssyrk, i.Strsm, i.Strmm, i.Sgemv, i.Sger, i.Strsv, i.Snrm2}
}

var (
	transposes = []blas.Transpose{blas.NoTrans, blas.Trans}
	triangles  = []blas.Uplo{blas.Lower, blas.Upper}
)

// A trial compares our routines with gonum's.
type trial[F float32 | float64] struct {
	*testing.T
	ours, theirs routines[F]
	tolerance    float64
	random       *rand.Rand
}

// matrix returns random rows×cols entries with NaN between the rows, and the
// stride. A vector is a matrix of one column.
func (t trial[F]) matrix(rows, cols int) ([]F, int) {
	stride := cols + t.random.IntN(3)
	data := make([]F, (rows-1)*stride+cols)
	for i := range data {
		data[i] = F(math.NaN())
		if i%stride < cols {
			data[i] = F(2*t.random.Float64() - 1)
		}
	}
	return data, stride
}

func (t trial[F]) op(trans blas.Transpose, rows, cols int) ([]F, int) {
	if trans != blas.NoTrans {
		rows, cols = cols, rows
	}
	return t.matrix(rows, cols)
}

// agree runs call on both sets of routines, each with its own copy of out.
// Where gonum leaves a NaN, which is between the rows, so must we.
func (t trial[F]) agree(name string, out []F, call func(r routines[F], out []F)) {
	t.Helper()
	got, want := slices.Clone(out), slices.Clone(out)
	call(t.ours, got)
	call(t.theirs, want)
	for i := range got {
		g, w := float64(got[i]), float64(want[i])
		if math.IsNaN(g) != math.IsNaN(w) || math.Abs(g-w) > t.tolerance*(1+math.Abs(w)) {
			t.Fatalf("%s: element %d is %v, gonum's %v", name, i, g, w)
		}
	}
}

// factor returns an alpha or beta, often one of the special ones.
func (t trial[F]) factor() F { return []F{0, 1, -1, 0.75, -1.5}[t.random.IntN(5)] }

func (t trial[F]) alpha() F { return []F{1, -1, 0.75}[t.random.IntN(3)] }

func TestAgainstGonum(t *testing.T) {
	eager(t)
	ours, theirs, random := Implementation{}, gonum.Implementation{}, rand.New(rand.NewPCG(1, 2))
	t.Run("float64", func(t *testing.T) { trial[float64]{t, double(ours), double(theirs), 1e-11, random}.all() })
	t.Run("float32", func(t *testing.T) { trial[float32]{t, single(ours), single(theirs), 2e-3, random}.all() })
}

func (t trial[F]) all() {
	// Around the widths of a vector and a tile, the order of a leaf, and the
	// sizes at which work is shared by rows and by columns.
	sizes := [][2]int{{1, 1}, {3, 70}, {64, 33}, {65, 3}, {129, 67}, {200, 1}, {40, 600}}
	for _, s := range sizes {
		for _, trans := range transposes {
			t.gemm(trans, s[0], s[1])
			for _, ul := range triangles {
				t.syrk(ul, trans, s[0], s[1])
				for _, d := range []blas.Diag{blas.Unit, blas.NonUnit} {
					t.triangular(blas.Left, ul, trans, d, s[0], s[1])
					t.triangular(blas.Right, ul, trans, d, s[0], s[1])
				}
			}
		}
	}
	for n := 1; n <= 140; n++ {
		t.level2(1+n%19, n)
	}
	for _, s := range [][2]int{{20000, 1}, {9000, 20}, {700, 301}, {5, 40000}, {300, 2000}} {
		t.level2(s[0], s[1])
	}
}

func (t trial[F]) gemm(tA blas.Transpose, m, n int) {
	for _, tB := range transposes {
		k, alpha, beta := 1+t.random.IntN(90), t.factor(), t.factor()
		a, lda := t.op(tA, m, k)
		b, ldb := t.op(tB, k, n)
		c, ldc := t.matrix(m, n)
		t.agree(fmt.Sprintf("gemm %c%c %d×%d×%d", tA, tB, m, n, k), c, func(r routines[F], c []F) {
			r.gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
		})
	}
}

func (t trial[F]) syrk(ul blas.Uplo, trans blas.Transpose, n, k int) {
	alpha, beta := t.alpha(), t.factor()
	a, lda := t.op(trans, n, k)
	c, ldc := t.matrix(n, n)
	t.agree(fmt.Sprintf("syrk %c%c %d×%d", ul, trans, n, k), c, func(r routines[F], c []F) {
		r.syrk(ul, trans, n, k, alpha, a, lda, beta, c, ldc)
	})
}

// triangular tests TRSM and TRMM with a well-conditioned triangle, and NaN in
// every element that must not be read.
func (t trial[F]) triangular(s blas.Side, ul blas.Uplo, trans blas.Transpose, d blas.Diag, order, others int) {
	a, lda := t.matrix(order, order)
	for i := range order {
		for j := range order {
			switch at := &a[i*lda+j]; {
			case i == j && d == blas.NonUnit:
				*at += 2
			case i == j || (i > j) != (ul == blas.Lower):
				*at = F(math.NaN())
			default:
				*at *= 4 / F(order+4)
			}
		}
	}
	m, n, alpha := order, others, t.alpha()
	if s == blas.Right {
		m, n = n, m
	}
	b, ldb := t.matrix(m, n)
	name := fmt.Sprintf(" %c%c%c%c %d×%d", s, ul, trans, d, m, n)
	t.agree("trsm"+name, b, func(r routines[F], b []F) { r.trsm(s, ul, trans, d, m, n, alpha, a, lda, b, ldb) })
	t.agree("trmm"+name, b, func(r routines[F], b []F) { r.trmm(s, ul, trans, d, m, n, alpha, a, lda, b, ldb) })
	x, incX := t.matrix(order, 1)
	t.agree("trsv"+name, x, func(r routines[F], x []F) { r.trsv(ul, trans, d, order, a, lda, x, incX) })
}

func (t trial[F]) level2(m, n int) {
	alpha, beta := t.alpha(), t.factor()
	a, lda := t.matrix(m, n)
	u, incU := t.matrix(m, 1)
	v, incV := t.matrix(n, 1)
	name := fmt.Sprintf(" %d×%d", m, n)
	t.agree("ger"+name, a, func(r routines[F], a []F) { r.ger(m, n, alpha, u, incU, v, incV, a, lda) })
	t.agree("nrm2"+name, []F{0}, func(r routines[F], norm []F) { norm[0] = r.nrm2(m, u, incU) })
	t.agree("gemv N"+name, u, func(r routines[F], u []F) { r.gemv(blas.NoTrans, m, n, alpha, a, lda, v, incV, beta, u, incU) })
	t.agree("gemv T"+name, v, func(r routines[F], v []F) { r.gemv(blas.Trans, m, n, alpha, a, lda, u, incU, beta, v, incV) })
}

func TestNegativeIncrements(t *testing.T) {
	eager(t)
	var impl Implementation
	a := make([]float64, 2*5)
	impl.Dger(2, 5, 1, []float64{1, 0, 10}, -2, []float64{1, 2, 3, 4, 5}, -1, a, 5)
	if want := []float64{50, 40, 30, 20, 10, 5, 4, 3, 2, 1}; !slices.Equal(a, want) {
		t.Fatalf("ger gives %v, want %v", a, want)
	}
	y := make([]float64, 3)
	impl.Dgemv(blas.NoTrans, 2, 5, 1, a, 5, []float64{1, 0, 0, 0, 100}, -1, 0, y, -2)
	if want := []float64{501, 0, 5010}; !slices.Equal(y, want) {
		t.Errorf("gemv N gives %v, want %v", y, want)
	}
	y = make([]float64, 5)
	impl.Dgemv(blas.Trans, 2, 5, 1, a, 5, []float64{1, 100}, -1, 0, y, -1)
	if want := []float64{1001, 2002, 3003, 4004, 5005}; !slices.Equal(y, want) {
		t.Errorf("gemv T gives %v, want %v", y, want)
	}
}

func TestNrm2Extremes(t *testing.T) {
	const n = 2500
	var impl Implementation
	for _, inc := range []int{1, 3} {
		for _, v := range []float64{0, 1e-320, 1e-200, 1e-160, 1e153, 1e300, math.Inf(1), math.NaN()} {
			if got := impl.Dnrm2(n, slices.Repeat([]float64{v}, n*inc), inc); !scalar.Same(got, 50*v) && !scalar.EqualWithinAbs(got/v, 50, 1e-11) {
				t.Errorf("Dnrm2 of %d × %g is %g", n, v, got)
			}
		}
		for _, v := range []float32{1e-30, 1e-21, 1e18, 1e30} {
			if got := impl.Snrm2(n, slices.Repeat([]float32{v}, n*inc), inc); !scalar.EqualWithinAbs(float64(got/v), 50, 1e-3) {
				t.Errorf("Snrm2 of %d × %g is %g", n, v, got)
			}
		}
	}
}

func TestBetaZeroDoesNotRead(t *testing.T) {
	const n = 100
	ones := slices.Repeat([]float64{1}, n*n)
	var impl Implementation
	for name, call := range map[string]func(out []float64){
		"gemm":   func(c []float64) { impl.Dgemm(blas.NoTrans, blas.Trans, n, n, n, 1, ones, n, ones, n, 0, c, n) },
		"syrk":   func(c []float64) { impl.Dsyrk(blas.Upper, blas.Trans, n, n, 1, ones, n, 0, c, n) },
		"gemv N": func(y []float64) { impl.Dgemv(blas.NoTrans, n, n, 1, ones, n, ones, 1, 0, y, 1) },
		"gemv T": func(y []float64) { impl.Dgemv(blas.Trans, n, n, 1, ones, n, ones, 1, 0, y, 1) },
	} {
		out := slices.Repeat([]float64{math.NaN()}, n*n)
		call(out)
		if !slices.Equal(out[:n], slices.Repeat([]float64{n}, n)) {
			t.Errorf("%s: the first row is %v", name, out[:n])
		}
	}
}

func TestComplexGemm(t *testing.T) {
	ours, theirs, r := Implementation{}, gonum.Implementation{}, rand.New(rand.NewPCG(3, 4))
	complexGemm(t, r, 37, 45, 52, ours.Zgemm, theirs.Zgemm)
	complexGemm(t, r, 37, 45, 52, ours.Cgemm, theirs.Cgemm)
}

// complexGemm uses small whole numbers, so that both results are exact.
func complexGemm[T complex64 | complex128](t *testing.T, r *rand.Rand, m, n, k int, ours, theirs func(tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)) {
	stride := max(m, n, k) + 1
	random := func() []T {
		x := make([]T, stride*stride)
		for i := range x {
			x[i] = T(complex(float64(r.IntN(9)-4), float64(r.IntN(9)-4)))
		}
		return x
	}
	ops := []blas.Transpose{blas.NoTrans, blas.Trans, blas.ConjTrans}
	for _, tA := range ops {
		for _, tB := range ops {
			a, b, got := random(), random(), random()
			want := slices.Clone(got)
			ours(tA, tB, m, n, k, 2-1i, a, stride, b, stride, 1i, got, stride)
			theirs(tA, tB, m, n, k, 2-1i, a, stride, b, stride, 1i, want, stride)
			if !slices.Equal(got, want) {
				t.Errorf("%T, %c%c: differs from gonum", got, tA, tB)
			}
		}
	}
}

// TestArguments draws arguments of which many are bad, or at the edge. Each call
// must panic with gonum's message, or else give gonum's result.
func TestArguments(t *testing.T) {
	eager(t)
	outcome := func(r routines[float64], seed uint64) (result string) {
		random := rand.New(rand.NewPCG(seed, 0))
		rarely := func(bad, good int) int {
			if random.IntN(12) == 0 {
				return bad
			}
			return good
		}
		pick := func(choices string) byte { return byte(rarely('X', int(choices[random.IntN(len(choices))]))) }
		trans := func() blas.Transpose { return blas.Transpose(pick("NTC")) }
		size := func() int { return rarely(random.IntN(2)-1, 1+random.IntN(4)) }
		stride := func() int { return rarely(random.IntN(4)-1, 3+random.IntN(2)) }
		data := func() []float64 { return slices.Repeat([]float64{2}, rarely(random.IntN(12), 13+random.IntN(4))) }
		side, ul, diag := blas.Side(pick("LR")), blas.Uplo(pick("LU")), blas.Diag(pick("NU"))
		alpha, out := float64(rarely(0, 3)), data()
		defer func() { result = fmt.Sprint(recover(), out) }()
		switch seed % 8 {
		case 0:
			r.gemm(trans(), trans(), size(), size(), size(), alpha, data(), stride(), data(), stride(), 2, out, stride())
		case 1:
			r.syrk(ul, trans(), size(), size(), alpha, data(), stride(), 2, out, stride())
		case 2:
			r.trsm(side, ul, trans(), diag, size(), size(), alpha, data(), stride(), out, stride())
		case 3:
			r.trmm(side, ul, trans(), diag, size(), size(), alpha, data(), stride(), out, stride())
		case 4:
			r.gemv(trans(), size(), size(), alpha, data(), stride(), data(), stride(), 2, out, stride())
		case 5:
			// Not negative increments, for which gonum is no reference.
			r.ger(size(), size(), alpha, data(), max(0, stride()), data(), max(0, stride()), out, stride())
		case 6:
			r.trsv(ul, trans(), diag, size(), data(), stride(), out, stride())
		case 7:
			out = []float64{float64(float32(r.nrm2(size(), out, stride())))}
		}
		return
	}
	unsigned := strings.NewReplacer("-0 ", "0 ", "-0]", "0]") // the sign of a zero may differ
	for seed := range uint64(12000) {
		got, want := outcome(double(Implementation{}), seed), outcome(double(gonum.Implementation{}), seed)
		if unsigned.Replace(got) != unsigned.Replace(want) {
			t.Fatalf("seed %d: got %s, gonum gives %s", seed, got, want)
		}
	}
}
