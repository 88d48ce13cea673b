package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// strideVectors is how many vectors the scanning kernels take at a time.
const (
	strideVectors = 4
	strideBytes   = strideVectors * vectorBytes
)

// eachStride runs body on every vector of the size > 0 bytes at x, and after
// each stride runs then.
func eachStride(x reg.Register, body func(i int, at Mem), then func()) {
	end := Load(Param("size"), GP64())
	ADDQ(x, end)
	Label("loop")
	for i := range strideVectors {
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
	if w.bytes == 4 {
		VPMINSD(newLo, lo, lo)
		VPMAXSD(newHi, hi, hi)
		return
	}
	below, above := YMM(), YMM()
	VPCMPGTQ(newLo, lo, below)
	VPCMPGTQ(hi, newHi, above)
	VBLENDVPD(below, newLo, lo, lo)
	VBLENDVPD(above, newHi, hi, hi)
}

func survey(w width) {
	function(w.name("survey"), "func(x *byte, size int) (lo, hi, differ int64)",
		"returns the least and greatest key of whole strides, and the bits in which any key differs from the first.")
	x := Load(Param("x"), GP64())
	first, differ := YMM(), YMM()
	w.broadcast(Mem{Base: x}, first)
	VPXOR(differ, differ, differ)
	var lo, hi [strideVectors]reg.VecVirtual
	for i := range lo {
		lo[i], hi[i] = YMM(), YMM()
		VMOVDQA(first, lo[i])
		VMOVDQA(first, hi[i])
	}
	eachStride(x, func(i int, at Mem) {
		v := YMM()
		VMOVDQU(at, v)
		w.extend(lo[i], hi[i], v, v)
		VPXOR(first, v, v)
		VPOR(v, differ, differ)
	}, nil)
	for i := 1; i < strideVectors; i++ {
		w.extend(lo[0], hi[0], lo[i], hi[i])
	}
	results := []reg.VecVirtual{lo[0], hi[0], differ}
	for distance := 16; distance >= w.bytes; distance /= 2 {
		other := []reg.VecVirtual{YMM(), YMM(), YMM()}
		for i, r := range results {
			if distance == 16 {
				VPERMQ(U8(0x4E), r, other[i])
			} else {
				VPSRLDQ(U8(distance), r, other[i])
			}
		}
		w.extend(lo[0], hi[0], other[0], other[1])
		VPOR(other[2], differ, differ)
	}
	for i, r := range results {
		out := GP64()
		VMOVQ(r.AsX(), out)
		Store(out, ReturnIndex(i))
	}
	leave()
}

func count(w width) {
	function(w.name("count"), "func(x *byte, size int, a, b int64) (lanesA, lanesB uint32)",
		"returns the 32-bit lanes of whole strides that belong to keys equal to a, and to b.")
	keys, sums := []reg.VecVirtual{w.splat("a", YMM()), w.splat("b", YMM())}, []reg.VecVirtual{YMM(), YMM()}
	for _, sum := range sums {
		VPXOR(sum, sum, sum)
	}
	eachStride(Load(Param("x"), GP64()), func(_ int, at Mem) {
		for i, k := range keys {
			match := YMM()
			w.equal(at, k, match)
			VPSUBD(match, sums[i], sums[i])
		}
	}, nil)
	total, upper := sums[0], XMM()
	VPHADDD(sums[1], total, total)
	VPHADDD(total, total, total)
	VEXTRACTI128(U8(1), total, upper)
	VPADDD(total.AsX(), upper, upper)
	for i := range sums {
		out := GP32()
		VPEXTRD(U8(i), upper, out)
		Store(out, ReturnIndex(i))
	}
	leave()
}

func fill(w width) {
	function(w.name("fill"), "func(x *byte, size int, key int64)", "sets whole strides to key.")
	key := w.splat("key", YMM())
	eachStride(Load(Param("x"), GP64()), func(_ int, at Mem) { VMOVDQU(key, at) }, nil)
	leave()
}

// recoder loads a kernel.Recoding and returns code that applies it to v.
func (w width) recoder() func(v reg.VecVirtual) {
	from := Mem{Base: Load(Param("r"), GP64())}
	var c [4]reg.VecVirtual
	for i := range c {
		c[i] = YMM()
		w.broadcast(from.Offset(i*w.bytes), c[i])
	}
	zero := YMM()
	VPXOR(zero, zero, zero)
	return func(v reg.VecVirtual) {
		negative := YMM()
		w.add(c[0], v, v)
		w.greater(v, zero, negative)
		VPAND(c[1], negative, negative)
		VPXOR(c[2], v, v)
		VPXOR(negative, v, v)
		w.add(c[3], v, v)
	}
}

func recode(w width) {
	function(w.name("recode"), "func(x *byte, size int, r *byte)", "applies a Recoding to whole strides.")
	apply := w.recoder()
	eachStride(Load(Param("x"), GP64()), func(_ int, at Mem) {
		v := YMM()
		VMOVDQU(at, v)
		apply(v)
		VMOVDQU(v, at)
	}, nil)
	leave()
}

// flipper is recoder for a Recoding that has only Flip set.
func (w width) flipper() func(v reg.VecVirtual) {
	flip := YMM()
	w.broadcast(Mem{Base: Load(Param("r"), GP64()), Disp: 2 * w.bytes}, flip)
	return func(v reg.VecVirtual) { VPXOR(flip, v, v) }
}

func ascending(w width, name string, recoder func() func(reg.VecVirtual)) {
	function(w.name(name), "func(x *byte, size int, r *byte) int",
		"returns the bytes of the leading strides in which no key, once recoded, is above the next. It reads one key past size.")
	apply := recoder()
	x, descents := Load(Param("x"), GP64()), YMM()
	VPXOR(descents, descents, descents)
	eachStride(x, func(_ int, at Mem) {
		v, next := YMM(), YMM()
		VMOVDQU(at, v)
		VMOVDQU(at.Offset(w.bytes), next)
		apply(v)
		apply(next)
		w.greater(next, v, v)
		VPOR(v, descents, descents)
	}, func() {
		VPTEST(descents, descents)
		JNE(LabelRef("done"))
	})
	Label("done")
	SUBQ(Load(Param("x"), GP64()), x)
	Store(x, ReturnIndex(0))
	leave()
}

// conversion loads the arguments that narrow and widen share.
func conversion(name, doc string) (wide, packed Mem, n reg.Register, base, shift reg.VecVirtual) {
	function(name, "func(wide, packed *byte, n int, base, shift int64)", doc+" n is a positive multiple of 8.")
	wide, packed = Mem{Base: Load(Param("wide"), GP64())}, Mem{Base: Load(Param("packed"), GP64())}
	return wide, packed, Load(Param("n"), GP64()), w64.splat("base", YMM()), w64.splat("shift", YMM())
}

func narrow() {
	wide, packed, n, base, shift := conversion("narrow", "sets packed[i] = int32((wide[i]-base) >> shift), from first to last.")
	narrowing(wide, packed, n, base, shift, func(reg.VecVirtual) {})
}

// narrowing emits the loop of narrow, with a last step on each packed vector.
func narrowing(wide, packed Mem, n reg.Register, base, shift reg.VecVirtual, finish func(reg.VecVirtual)) {
	i := GP64()
	XORL(i.As32(), i.As32())
	Label("loop")
	v := []reg.VecVirtual{YMM(), YMM()}
	for j := range v {
		VMOVDQU(wide.Offset(j*vectorBytes).Idx(i, 8), v[j])
		VPSUBQ(base, v[j], v[j])
		VPSRLVQ(shift, v[j], v[j])
	}
	VSHUFPS(U8(0x88), v[1], v[0], v[0])
	VPERMQ(U8(0xD8), v[0], v[0])
	finish(v[0])
	VMOVDQU(v[0], packed.Idx(i, 4))
	ADDQ(U8(8), i)
	CMPQ(i, n)
	JNE(LabelRef("loop"))
	leave()
}

func widen() {
	wide, packed, n, base, shift := conversion("widen", "sets wide[i] = int64(packed[i])<<shift + base, from last to first.")
	Label("loop")
	v := []reg.VecVirtual{YMM(), YMM()}
	for j := range v {
		VPMOVSXDQ(packed.Offset((j-2)*16).Idx(n, 4), v[j])
	}
	for j := range v {
		VPSLLVQ(shift, v[j], v[j])
		VPADDQ(base, v[j], v[j])
		VMOVDQU(v[j], wide.Offset((j-2)*vectorBytes).Idx(n, 8))
	}
	SUBQ(U8(8), n)
	JNE(LabelRef("loop"))
	leave()
}
