// Command cluster generates the AVX2 kernels that load a tile of points, find
// their nearest centres, and sum their distances.
package main

//go:generate go run .

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

const (
	vector  = 32
	vectors = 4 // in a row of a tile
	// less is the predicate LT_OQ.
	less = 0x11
)

func main() {
	nearest()
	lower()
	roots()
	transpose()
	amd64.WriteAVX2("cluster/kernel", "Runs")
}

func at(base reg.Register, i int) operand.Mem { return operand.Mem{Base: base, Disp: i * vector} }

// roots emits SumOfRoots.
func roots() {
	amd64.Kernel("rootsAVX2", "func(squares *[16]float64) float64")
	squares, sum := amd64.Integer("squares"), build.YMM()
	build.VSQRTPD(at(squares, 0), sum)
	for i := 1; i < vectors; i++ {
		root := build.YMM()
		build.VSQRTPD(at(squares, i), root)
		build.VADDPD(root, sum, sum)
	}
	total := across(sum)
	build.VZEROUPPER()
	build.Store(total, build.ReturnIndex(0))
	build.RET()
}

// transpose emits Load for the first pairs of coordinates of a whole tile.
func transpose() {
	amd64.Kernel("transposeAVX2", "func(tile *[16]float64, points *float64, stride, pairs int)")
	tile, points, stride, pairs := amd64.Integer("tile"), amd64.Integer("points"), amd64.Integer("stride"), amd64.Integer("pairs")
	build.SHLQ(operand.U8(3), stride)
	point := build.GP64()
	build.Label("pair")
	build.MOVQ(points, point)
	for i := range vectors {
		// Of four points, even takes the first and the third, and odd the others.
		even, odd, row := build.YMM(), build.YMM(), build.YMM()
		this, next := operand.Mem{Base: point}, operand.Mem{Base: point, Index: stride, Scale: 1}
		skip := operand.Mem{Base: point, Index: stride, Scale: 2}
		build.VMOVUPD(this, even.AsX())
		build.VMOVUPD(next, odd.AsX())
		build.LEAQ(skip, point)
		build.VINSERTF128(operand.U8(1), this, even, even)
		build.VINSERTF128(operand.U8(1), next, odd, odd)
		build.LEAQ(skip, point)
		build.VUNPCKLPD(odd, even, row)
		build.VMOVUPD(row, at(tile, i))
		build.VUNPCKHPD(odd, even, row)
		build.VMOVUPD(row, at(tile, vectors+i))
	}
	build.ADDQ(operand.U8(16), points)
	build.ADDQ(operand.U32(2*vectors*vector), tile)
	build.DECQ(pairs)
	build.JNZ(operand.LabelRef("pair"))
	amd64.Leave()
}

// nearest emits Nearest for the centres from up to to, of which centres is the first.
func nearest() {
	amd64.Kernel("nearestAVX2", "func(tile *[16]float64, dimensions int, centres *float64, from, to int, labels *[16]int, squares *[16]float64)")
	tile, dimensions, centres := amd64.Integer("tile"), amd64.Integer("dimensions"), amd64.Integer("centres")
	centre, to, labels, squares := amd64.Integer("from"), amd64.Integer("to"), amd64.Integer("labels"), amd64.Integer("squares")

	var best, label [vectors]reg.VecVirtual
	for i := range vectors {
		best[i], label[i] = build.YMM(), build.YMM()
		build.VMOVUPD(at(squares, i), best[i])
		build.VMOVUPD(at(labels, i), label[i])
	}
	row := build.GP64()
	build.Label("centre")
	build.MOVQ(tile, row)
	sum := distances(row, centres, dimensions)
	number := build.YMM()
	build.VMOVQ(centre, number.AsX())
	build.VPBROADCASTQ(number.AsX(), number)
	for i := range vectors {
		nearer := build.YMM()
		build.VCMPPD(operand.U8(less), best[i], sum[i], nearer)
		build.VMINPD(sum[i], best[i], best[i])
		build.VBLENDVPD(nearer, number, label[i], label[i])
	}
	build.INCQ(centre)
	build.CMPQ(centre, to)
	build.JL(operand.LabelRef("centre"))

	for i := range vectors {
		build.VMOVUPD(best[i], at(squares, i))
		build.VMOVUPD(label[i], at(labels, i))
	}
	amd64.Leave()
}

// lower emits Lower for count tiles.
func lower() {
	amd64.Kernel("lowerAVX2", "func(tiles *[16]float64, count, dimensions int, centre *float64, from, to *[16]float64, sums *float64)")
	row, count, dimensions, centre := amd64.Integer("tiles"), amd64.Integer("count"), amd64.Integer("dimensions"), amd64.Integer("centre")
	from, to, sums := amd64.Integer("from"), amd64.Integer("to"), amd64.Integer("sums")

	coordinates := build.GP64()
	build.Label("tile")
	build.MOVQ(centre, coordinates)
	squares := distances(row, coordinates, dimensions)
	total := squares[0]
	for i, q := range squares {
		build.VMINPD(at(from, i), q, q)
		build.VMOVUPD(q, at(to, i))
		if i > 0 {
			build.VADDPD(q, total, total)
		}
	}
	build.VMOVSD(across(total), at(sums, 0))
	build.ADDQ(operand.U32(vectors*vector), from)
	build.ADDQ(operand.U32(vectors*vector), to)
	build.ADDQ(operand.U8(8), sums)
	build.DECQ(count)
	build.JNZ(operand.LabelRef("tile"))
	amd64.Leave()
}

// distances returns the squared distances from a tile's points to a centre, and
// moves the pointers to both past them.
func distances(row, centre, dimensions reg.Register) (sum [vectors]reg.VecVirtual) {
	left := build.GP64()
	// dimension adds one coordinate's part to the sums, or starts them with it.
	dimension := func(first bool) {
		coordinate := build.YMM()
		build.VBROADCASTSD(at(centre, 0), coordinate)
		for i := range vectors {
			d := build.YMM()
			build.VSUBPD(at(row, i), coordinate, d)
			build.VMULPD(d, d, d)
			if first {
				sum[i] = d
			} else {
				build.VADDPD(d, sum[i], sum[i])
			}
		}
		build.ADDQ(operand.U8(8), centre)
		build.ADDQ(operand.U32(vectors*vector), row)
		build.DECQ(left)
	}
	build.MOVQ(dimensions, left)
	dimension(true)
	build.JZ(operand.LabelRef("summed"))
	build.Label("dimension")
	dimension(false)
	build.JNZ(operand.LabelRef("dimension"))
	build.Label("summed")
	return sum
}

// across returns the sum of the lanes of v, which it spoils.
func across(v reg.VecVirtual) reg.VecVirtual {
	sum := build.XMM()
	build.VHADDPD(v, v, v)
	build.VEXTRACTF128(operand.U8(1), v, sum)
	build.VADDSD(sum, v.AsX(), sum)
	return sum
}
