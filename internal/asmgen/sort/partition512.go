package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file holds the partitions of AVX-512. They have the registers to read a block
// ahead, so that choosing its end does not wait for the block before.

// ahead reads the block at from into next, and then distributes the one that was read before.
func (p partitioner) ahead(current, next block, from reg.Register) {
	for i, v := range next {
		move(Mem{Base: from, Disp: i * vectorBytes}, v)
	}
	p.distributeBlock(current)
}

func newBlock() (b block) {
	for i := range b {
		b[i] = vector()
	}
	return b
}

func (b block) moveTo(to block) {
	for i := range b {
		VMOVDQA64(b[i], to[i])
	}
}

// partitionHeld sets a block from each end aside in registers, and so needs 16 vectors.
func partitionHeld(w width) {
	function(w.name("partition"))
	p := newPartitioner(w)
	Load(Param("x"), p.left)
	Load(Param("size"), p.right)
	ADDQ(p.left, p.right)
	LEAQ(Mem{Base: p.left, Disp: blockBytes()}, p.readLeft)
	LEAQ(Mem{Base: p.right, Disp: -blockBytes()}, p.readRight)
	current, held := loadBlock(p.left), loadBlock(p.readRight)
	unread := GP64()
	MOVQ(p.readRight, unread)
	SUBQ(p.readLeft, unread)
	SUBQ(U32(blockBytes()), unread)
	JLT(LabelRef("rest"))
	Label("blocks")
	next := newBlock()
	p.ahead(current, next, p.nextBlock())
	next.moveTo(current)
	SUBQ(U32(blockBytes()), unread)
	JGE(LabelRef("blocks"))

	Label("rest")
	Comment("Less than a block is unread. What lies beyond it counts as low, and is overwritten.")
	ADDQ(U32(blockBytes()), unread)
	valid := w.validLanes(unread)
	for i, v := range loadBlock(p.readLeft) {
		above := K()
		w.greater(p.pivot, v, valid(i*vectorBytes), above)
		p.send(v, maskBits(above), i*vectorBytes)
	}
	ADDQ(unread, p.left)
	p.distributeBlock(current)
	p.distributeBlock(held)
	p.returnBoundary()
}

// partitionBlocksAhead counts in the blocks of AVX2, two to one of its own.
func partitionBlocksAhead(w width, recoded bool) {
	p, blocks, finish := startBlocks(w, recoded)
	current := loadBlock(p.nextBlock())
	SUBQ(U8(2), blocks)
	JEQ(LabelRef("last"))
	Label("blocks")
	next := newBlock()
	p.ahead(current, next, p.prefetching(p.nextBlock()))
	SUBQ(U8(2), blocks)
	JEQ(LabelRef("odd"))
	p.ahead(next, current, p.prefetching(p.nextBlock()))
	SUBQ(U8(2), blocks)
	JNE(LabelRef("blocks"))
	JMP(LabelRef("last"))
	Label("odd")
	next.moveTo(current)

	Label("last")
	Comment("One end may lack room for the last block. So put it back where it fits, and choose again.")
	to, room := GP64(), address(p.at(p.left, blockBytes()))
	before, after := address(Mem{Base: p.readLeft, Disp: -blockBytes()}), address(Mem{Base: p.readRight, Disp: blockBytes()})
	MOVQ(p.readRight, to)
	CMPQ(p.readLeft, room)
	CMOVQCC(before, to)
	CMOVQCC(before, p.readLeft)
	CMOVQCS(after, p.readRight)
	for i, v := range current {
		move(v, Mem{Base: to, Disp: i * vectorBytes})
	}
	p.distributeBlock(loadBlock(p.nextBlock()))
	finish()
}
