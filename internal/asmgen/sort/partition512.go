package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file holds the partitions of AVX-512. They have the registers to read a block
// ahead, so that choosing its end does not wait for the block before.

// ahead emits a turn of a loop that reads the block at from, and then distributes the
// one that was read before and puts the next in its place.
func (p partitioner) ahead(current block, from reg.Register) {
	next := loadBlock(from)
	p.distributeBlock(current)
	for i := range next {
		VMOVDQA64(next[i], current[i])
	}
}

// partitionHeld sets a block from each end aside in registers.
func partitionHeld(w width) {
	function(w.name("partition"), "func(x *byte, size int, pivot int64) int",
		"moves the keys above pivot to the end of the size bytes at x, and returns the bytes before them. size is at least 16 vectors.")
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
	p.ahead(current, p.nextBlock())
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
	p.ahead(current, p.prefetching(p.nextBlock()))
	SUBQ(U8(2), blocks)
	JNE(LabelRef("blocks"))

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
