package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A block is what the partition loop reads at a time.
const (
	blockVectors = 8
	blockBytes   = blockVectors * vectorBytes
)

// partitionTable holds, for every mask of eight 32-bit lanes, the permutation
// that moves the marked lanes last and otherwise keeps their order. A 64-bit
// key marks two lanes, so one table serves both widths.
func partitionTable() Mem {
	m := GLOBL("compress", RODATA|NOPTR)
	for mask := range 256 {
		var lanes []uint64
		for _, marked := range []int{0, 1} {
			for lane := range 8 {
				if mask>>lane&1 == marked {
					lanes = append(lanes, uint64(lane))
				}
			}
		}
		for i := 0; i < 8; i += 2 {
			DATA(mask*vectorBytes+4*i, U64(lanes[i]|lanes[i+1]<<32))
		}
	}
	return m
}

// A partitioner holds the registers of an in-place partition. The keys between
// readLeft and readRight are unread. The next low key goes to left+4*moved,
// and the high keys start at right+4*moved, where moved is minus the number of
// 32-bit lanes sent right: one subtraction a vector advances both ends.
type partitioner struct {
	width
	pivot                                          reg.VecVirtual
	table, readLeft, readRight, left, right, moved reg.GPVirtual
}

func newPartitioner(w width, table Mem) partitioner {
	p := partitioner{w, w.splat("pivot", YMM()), GP64(), GP64(), GP64(), GP64(), GP64(), GP64()}
	LEAQ(table, p.table)
	XORL(p.moved.As32(), p.moved.As32())
	return p
}

func (p partitioner) at(base reg.Register, offset int) Mem {
	return Mem{Base: base, Index: p.moved, Scale: 4, Disp: offset}
}

// distribute sends the keys of v that are above the pivot right.
func (p partitioner) distribute(v reg.VecVirtual, offset int, valid reg.GPVirtual) {
	above := YMM()
	p.greater(p.pivot, v, above)
	p.send(v, above, offset, valid)
}

// send stores v at both ends with the keys that t marks last, so that each end
// keeps its own keys. Lanes outside valid, if given, stay at neither. It
// overwrites t. The caller advances left.
func (p partitioner) send(v, t reg.VecVirtual, offset int, valid reg.GPVirtual) {
	mask, count := GP64(), GP64()
	VMOVMSKPS(t, mask.As32())
	if valid != nil {
		ANDL(valid.As32(), mask.As32())
	}
	POPCNTL(mask.As32(), count.As32())
	SHLL(U8(5), mask.As32())
	VMOVDQU(Mem{Base: p.table, Index: mask, Scale: 1}, t)
	VPERMD(v, t, t)
	VMOVDQU(t, p.at(p.left, offset))
	VMOVDQU(t, p.at(p.right, -vectorBytes))
	SUBQ(count, p.moved)
}

// block reads a block from the end that has less free room, without a branch,
// and distributes it. Two blocks' worth of room are free in all.
func (p partitioner) block() {
	from, room, nextLeft, nextRight := GP64(), GP64(), GP64(), GP64()
	LEAQ(p.at(p.left, blockBytes), room)
	LEAQ(Mem{Base: p.readLeft, Disp: blockBytes}, nextLeft)
	LEAQ(Mem{Base: p.readRight, Disp: -blockBytes}, nextRight)
	MOVQ(p.readLeft, from)
	CMPQ(p.readLeft, room)
	CMOVQHI(nextRight, from)
	CMOVQHI(nextRight, p.readRight)
	CMOVQLS(nextLeft, p.readLeft)
	var v [blockVectors]reg.VecVirtual
	for i := range v {
		v[i] = YMM()
		VMOVDQU(Mem{Base: from, Disp: i * vectorBytes}, v[i])
	}
	for i := range v {
		p.distribute(v[i], i*vectorBytes, nil)
	}
	ADDQ(U32(blockBytes), p.left)
}

func copyBlock(from, to Mem) {
	for i := 0; i < blockBytes; i += vectorBytes {
		v := YMM()
		VMOVDQU(from.Offset(i), v)
		VMOVDQA(v, to.Offset(i))
	}
}

func partition(w width, table Mem) {
	function(w.name("partition"), "func(x *byte, size int, pivot int64) int",
		"moves the keys above pivot to the end of the size bytes at x, and returns the bytes before them. size is at least two blocks.")
	p := newPartitioner(w, table)
	held := alignedLocal(3 * blockBytes)
	odd := GP64()
	Load(Param("x"), p.left)
	Load(Param("size"), odd)
	LEAQ(Mem{Base: p.left, Index: odd, Scale: 1}, p.right)
	ANDQ(U32(blockBytes-1), odd)

	Comment("Set aside a block from each end, and the keys that fill no block.")
	copyBlock(Mem{Base: p.right, Disp: -blockBytes}, held)
	copyBlock(Mem{Base: p.left}, held.Offset(blockBytes))
	copyBlock(Mem{Base: p.left, Disp: blockBytes}, held.Offset(2*blockBytes))
	LEAQ(Mem{Base: p.left, Disp: blockBytes, Index: odd, Scale: 1}, p.readLeft)
	LEAQ(Mem{Base: p.right, Disp: -blockBytes}, p.readRight)
	CMPQ(p.readLeft, p.readRight)
	JEQ(LabelRef("rest"))
	Label("blocks")
	p.block()
	CMPQ(p.readLeft, p.readRight)
	JNE(LabelRef("blocks"))

	Label("rest")
	Comment("The keys set aside fill the gap exactly. The partial vector goes first.")
	v, valid, partial := YMM(), GP64(), GP64()
	MOVQ(odd, partial)
	ANDQ(U8(vectorBytes-1), partial)
	SUBQ(partial, odd)
	VMOVDQA(held.Offset(2*blockBytes).Idx(odd, 1), v)
	MOVQ(partial, reg.RCX)
	SHRL(U8(2), reg.ECX)
	MOVL(U32(1), valid.As32())
	SHLL(reg.CL, valid.As32())
	DECL(valid.As32())
	p.distribute(v, 0, valid)
	ADDQ(partial, p.left)
	TESTQ(odd, odd)
	JEQ(LabelRef("ends"))
	Label("vectors")
	VMOVDQA(held.Offset(2*blockBytes-vectorBytes).Idx(odd, 1), v)
	p.distribute(v, 0, nil)
	ADDQ(U8(vectorBytes), p.left)
	SUBQ(U8(vectorBytes), odd)
	JNE(LabelRef("vectors"))
	Label("ends")
	for i := 0; i < 2*blockBytes; i += vectorBytes {
		VMOVDQA(held.Offset(i), v)
		p.distribute(v, i, nil)
	}
	LEAQ(p.at(p.right, 0), p.right)
	SUBQ(Load(Param("x"), GP64()), p.right)
	Store(p.right, ReturnIndex(0))
	leave()
}

func partitionBlocks(w width, table Mem) {
	function(w.name("partitionBlocks"), "func(x *byte, ends *[4]int, blocks int, pivot int64)",
		"carries a partition on for blocks > 0 blocks. ends holds byte offsets from x: the end of the low keys, both ends of the unread keys, and the start of the high keys.")
	p := newPartitioner(w, table)
	x, ends := Load(Param("x"), GP64()), Mem{Base: Load(Param("ends"), GP64())}
	blocks := Load(Param("blocks"), GP64())
	cursors := []reg.GPVirtual{p.left, p.readLeft, p.readRight, p.right}
	for i, r := range cursors {
		MOVQ(ends.Offset(8*i), r)
		ADDQ(x, r)
	}
	Label("blocks")
	p.block()
	DECQ(blocks)
	JNE(LabelRef("blocks"))
	LEAQ(p.at(p.left, 0), p.left)
	LEAQ(p.at(p.right, 0), p.right)
	for i, r := range cursors {
		SUBQ(x, r)
		MOVQ(r, ends.Offset(8*i))
	}
	leave()
}
