package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

// strideBytes is what the scanning kernels take at a time.
const strideBytes = 128

func strideVectors() int { return strideBytes / vectorBytes }

// eachStride runs body on every vector of the size > 0 bytes at x, and after
// each stride runs then.
func eachStride(x reg.Register, body func(i int, at Mem), then func()) {
	end := amd64.Integer("size")
	ADDQ(x, end)
	Label("loop")
	for i := range strideVectors() {
		body(i, Mem{Base: x, Disp: i * vectorBytes})
	}
	if then != nil {
		then()
	}
	ADDQ(U32(strideBytes), x)
	CMPQ(x, end)
	JCS(LabelRef("loop"))
}

// extend lowers lo to newLo and raises hi to newHi, lane by lane.
func (w width) extend(lo, hi, newLo, newHi reg.VecVirtual) {
	if w.bytes == 4 || avx512() {
		w.min(newLo, lo, lo)
		w.max(newHi, hi, hi)
		return
	}
	below, above := YMM(), YMM()
	VPCMPGTQ(newLo, lo, below)
	VPCMPGTQ(hi, newHi, above)
	VBLENDVPD(below, newLo, lo, lo)
	VBLENDVPD(above, newHi, hi, hi)
}

// lowered returns a vector that starts with the distance bytes of v from there on.
func lowered(v reg.VecVirtual, distance int) reg.VecVirtual {
	out := vector()
	switch {
	case distance < 16:
		VPSRLDQ(U8(distance), v, out)
	case distance == 16:
		VPERMQ(U8(0x4E), v, out)
	default:
		VSHUFI32X4(U8(0x4E), v, v, out)
	}
	return out
}

func survey(w width) {
	function(w.name("survey"))
	x := amd64.Integer("x")
	first, differ := vector(), zero()
	w.broadcast(Mem{Base: x}, first)
	var lo, hi []reg.VecVirtual
	for i := range strideVectors() {
		lo, hi = append(lo, vector()), append(hi, vector())
		move(first, lo[i])
		move(first, hi[i])
	}
	eachStride(x, func(i int, at Mem) {
		v := loaded(at)
		w.extend(lo[i], hi[i], v, v)
		xor(first, v, v)
		or(v, differ, differ)
	}, nil)
	for i := 1; i < len(lo); i++ {
		w.extend(lo[0], hi[0], lo[i], hi[i])
	}
	results := []reg.VecVirtual{lo[0], hi[0], differ}
	for distance := vectorBytes / 2; distance >= w.bytes; distance /= 2 {
		w.extend(lo[0], hi[0], lowered(lo[0], distance), lowered(hi[0], distance))
		or(lowered(differ, distance), differ, differ)
	}
	for i, r := range results {
		out := GP64()
		VMOVQ(r.AsX(), out)
		Store(out, ReturnIndex(i))
	}
	amd64.Leave()
}

func count(w width) {
	function(w.name("count"))
	keys, sums := []reg.VecVirtual{w.splat("a", vector()), w.splat("b", vector())}, []reg.VecVirtual{zero(), zero()}
	tally := func(match Op, sum reg.VecVirtual) { VPSUBD(match, sum, sum) }
	if avx512() {
		ones := loaded(table(16, func(int) int { return 1 }))
		tally = func(match Op, sum reg.VecVirtual) { w.add(ones, sum, match, sum) }
	}
	eachStride(amd64.Integer("x"), func(_ int, at Mem) {
		v := loaded(at)
		for i, k := range keys {
			match := newMask()
			w.equal(v, k, match)
			tally(match, sums[i])
		}
	}, nil)
	for i, sum := range sums {
		for distance := vectorBytes / 2; distance >= 4; distance /= 2 {
			VPADDD(lowered(sum, distance), sum, sum)
		}
		out := GP32()
		VMOVD(sum.AsX(), out)
		Store(out, ReturnIndex(i))
	}
	amd64.Leave()
}

func fill(w width) {
	function(w.name("fill"))
	key := w.splat("key", vector())
	eachStride(amd64.Integer("x"), func(_ int, at Mem) { move(key, at) }, nil)
	amd64.Leave()
}

// recoder loads a kernel.Recoding and returns code that applies it to v.
func (w width) recoder() func(v reg.VecVirtual) {
	from := Mem{Base: amd64.Integer("r")}
	var c [4]reg.VecVirtual
	for i := range c {
		c[i] = vector()
		w.broadcast(from.Offset(i*w.bytes), c[i])
	}
	if avx512() {
		return func(v reg.VecVirtual) {
			flips := vector()
			w.add(c[0], v, v)
			w.shiftSigned(U8(8*w.bytes-1), v, flips)
			w.ternary(U8(andThenXor), c[2], c[1], flips)
			xor(flips, v, v)
			w.add(c[3], v, v)
		}
	}
	zeros := zero()
	return func(v reg.VecVirtual) {
		w.add(c[0], v, v)
		negative := both(c[1], w.below(v, zeros))
		xor(c[2], v, v)
		xor(negative, v, v)
		w.add(c[3], v, v)
	}
}

func recode(w width) {
	function(w.name("recode"))
	apply := w.recoder()
	eachStride(amd64.Integer("x"), func(_ int, at Mem) {
		v := loaded(at)
		apply(v)
		move(v, at)
	}, nil)
	amd64.Leave()
}

// flipper is recoder for a Recoding that has only Flip set.
func (w width) flipper() func(v reg.VecVirtual) {
	flip := vector()
	w.broadcast(Mem{Base: amd64.Integer("r"), Disp: 2 * w.bytes}, flip)
	return func(v reg.VecVirtual) { xor(flip, v, v) }
}

func ascending(w width, name string, recoder func() func(reg.VecVirtual)) {
	function(w.name(name))
	apply := recoder()
	x := amd64.Integer("x")
	var descents []Op
	eachStride(x, func(_ int, at Mem) {
		v, next := loaded(at), loaded(at.Offset(w.bytes))
		apply(v)
		apply(next)
		descents = append(descents, w.below(next, v))
	}, func() { jumpIfAny("done", descents...) })
	Label("done")
	SUBQ(amd64.Integer("x"), x)
	Store(x, ReturnIndex(0))
	amd64.Leave()
}
