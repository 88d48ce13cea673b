// Package spec holds what the generators for all processors must agree on with
// internal/algo/gemm/kernel.
package spec

// An Element is an element type.
type Element struct {
	Name  string // as in the kernels' names
	Real  int    // bytes of a real number
	Parts int    // 1, or 2 if complex
}

// Elements lists the types, the real ones first.
var Elements = []Element{{"Float32", 4, 1}, {"Float64", 8, 1}, {"Complex64", 4, 2}, {"Complex128", 8, 2}}

// Size returns the bytes of an element.
func (e Element) Size() int { return e.Real * e.Parts }

// A Shape is a kernel.Shape.
type Shape struct{ Height, Bytes int }

// Tiles holds the shapes of a kernel.Set, and its Vector.
type Tiles struct {
	Tall, Wide, Flat Shape
	Vector           int
}

// The tiles for 512 bytes of registers, and for the 2048 of AVX-512.
var (
	Small = Tiles{Shape{6, 64}, Shape{4, 96}, Shape{2, 128}, 32}
	Large = Tiles{Shape{8, 192}, Shape{6, 256}, Shape{2, 256}, 64}
)

// MaxRows returns the height of the tallest tile.
func (t Tiles) MaxRows(e Element) int { return t.Tall.Height / e.Parts }

// MaxBytes returns the width of the widest tile that has so many rows.
func (t Tiles) MaxBytes(e Element, rows int) int {
	for _, s := range []Shape{t.Flat, t.Wide} {
		if rows*e.Parts <= s.Height {
			return s.Bytes
		}
	}
	return t.Tall.Bytes
}

// PanelWidths lists the bytes in a row of a packed panel.
func (t Tiles) PanelWidths() (widths []int) {
	for bytes := t.Flat.Bytes; bytes > 0; bytes -= t.Vector {
		widths = append(widths, bytes)
	}
	return widths
}

// The values of kernel.Flags.
const (
	ConjA = 1 << iota
	ConjB
	AlphaOne
	BetaZero
	BetaOne
)

// FarAhead is kernel.FarAhead.
const FarAhead = 2048

// MaxDots is kernel.MaxDots.
const MaxDots = 4

// SignWords is the number of 32-bit words in a complex type's table of signs.
const SignWords = 4 * 16

// SignWord returns a word of the table of signs. The table has two vectors of 32
// bytes for each setting of ConjA and ConjB. The first holds the sign bits to
// flip in the sums (ar·br, ar·bi), the second those in (ai·bi, ai·br).
func (e Element) SignWord(i int) uint32 {
	words := e.Real / 4
	conjA, conjB := i/16&ConjA != 0, i/16&ConjB != 0
	negate := [2][2]bool{{false, conjB}, {conjA == conjB, conjA}}
	if i%words == words-1 && negate[i/8%2][i/words%2] {
		return 1 << 31
	}
	return 0
}
