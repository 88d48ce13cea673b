// Package shapes lists the matrix products that are benchmarked.
package shapes

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
)

// A Shape describes the row-major product C = op(A)·op(B), where C is M×N and
// no matrix has gaps between its rows.
type Shape struct {
	M, N, K        int
	TransA, TransB bool
}

// Cube returns the shape of a product of square matrices.
func Cube(n int) Shape { return Shape{M: n, N: n, K: n} }

// Flops counts the operations of a real product.
func (s Shape) Flops() float64 { return 2 * float64(s.M) * float64(s.N) * float64(s.K) }

// Strides returns the lengths of the stored rows of A and B.
func (s Shape) Strides() (lda, ldb int) {
	lda, ldb = s.K, s.N
	if s.TransA {
		lda = s.M
	}
	if s.TransB {
		ldb = s.K
	}
	return lda, ldb
}

func (s Shape) String() string {
	name := fmt.Sprintf("%dx%dx%d", s.M, s.N, s.K)
	if s.TransA || s.TransB {
		letter := map[bool]string{false: "n", true: "t"}
		name += "-" + letter[s.TransA] + letter[s.TransB]
	}
	return name
}

// maxDimension keeps sums of products of entries exact in float32.
const maxDimension = 1 << 20

var shapeSyntax = regexp.MustCompile(`^(\d+)x(\d+)x(\d+)(?:-([nt])([nt]))?$`)

// Parse reads what String writes.
func Parse(text string) (Shape, error) {
	f := shapeSyntax.FindStringSubmatch(text)
	if f == nil {
		return Shape{}, errors.New("a shape looks like 100x200x300 or 100x200x300-tn")
	}
	return New(f[1], f[2], f[3], f[4] == "t", f[5] == "t")
}

// New returns the shape whose dimensions are given as text.
func New(m, n, k string, transA, transB bool) (Shape, error) {
	var size [3]int
	for i, text := range []string{m, n, k} {
		side, err := strconv.Atoi(text)
		if err != nil || side < 1 || side > maxDimension {
			return Shape{}, fmt.Errorf("dimension %q is not from 1 to %d", text, maxDimension)
		}
		size[i] = side
	}
	return Shape{M: size[0], N: size[1], K: size[2], TransA: transA, TransB: transB}, nil
}

// Squares returns cubes of many sizes.
func Squares() (shapes []Shape) {
	for _, n := range []int{4, 7, 8, 13, 16, 23, 32, 47, 64, 97, 128, 199, 256, 383, 512, 769, 1024, 1531, 2048, 4096} {
		shapes = append(shapes, Cube(n))
	}
	return shapes
}

// Skinny returns tall, wide, deep and shallow shapes.
func Skinny() []Shape {
	return []Shape{
		// Tall.
		{M: 10000, N: 16, K: 256}, {M: 10000, N: 16, K: 16}, {M: 100000, N: 8, K: 8}, {M: 5000, N: 100, K: 100},
		{M: 4096, N: 1, K: 1024}, {M: 10000, N: 32, K: 256, TransB: true},
		// Wide.
		{M: 16, N: 10000, K: 256}, {M: 16, N: 10000, K: 16}, {M: 8, N: 100000, K: 8}, {M: 100, N: 5000, K: 100},
		{M: 1, N: 4096, K: 1024}, {M: 32, N: 10000, K: 256, TransA: true},
		// Deep.
		{M: 16, N: 16, K: 10000}, {M: 8, N: 8, K: 100000}, {M: 64, N: 64, K: 10000}, {M: 256, N: 256, K: 10000},
		{M: 20, N: 20, K: 100000, TransA: true}, {M: 33, N: 33, K: 10000, TransB: true},
		// Shallow.
		{M: 1000, N: 1000, K: 1}, {M: 1000, N: 1000, K: 8}, {M: 2000, N: 2000, K: 64},
	}
}

// FewRows returns products of a few rows with a B like a layer's weights.
func FewRows() (shapes []Shape) {
	for _, b := range [][2]int{{256, 256}, {512, 512}, {1000, 1000}, {2048, 2048}, {4608, 1536}, {4096, 4096}} {
		for _, m := range []int{1, 2, 4, 7, 16, 32} {
			shapes = append(shapes, Shape{M: m, N: b[0], K: b[1]})
		}
	}
	return shapes
}

// Read returns the distinct shapes of up to 20 GFLOP in a CSV file with
// the columns set, m, n, k, transA and transB. The file's are column-major: the
// same memory, read by rows, has the two operands exchanged.
func Read(path string) ([]Shape, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	rows, err := csv.NewReader(f).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) == 0 || !slices.Equal(rows[0], []string{"set", "m", "n", "k", "transA", "transB"}) {
		return nil, fmt.Errorf("%s: the header is not set,m,n,k,transA,transB", path)
	}
	var shapes []Shape
	for i, row := range rows[1:] {
		transA, errA := strconv.ParseBool(row[4])
		transB, errB := strconv.ParseBool(row[5])
		s, err := New(row[2], row[1], row[3], transB, transA)
		if err := errors.Join(err, errA, errB); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+2, err)
		}
		if s.Flops() <= 20e9 && !slices.Contains(shapes, s) {
			shapes = append(shapes, s)
		}
	}
	return shapes, nil
}
