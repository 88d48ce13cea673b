package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/attune/attune/internal/asmgen/amd64"
)

// A block is what the partition loop reads at a time.
type block [blockVectors]reg.VecVirtual

const blockVectors = 8

func blockBytes() int { return blockVectors * vectorBytes }

func loadBlock(from reg.Register) (b block) {
	for i := range b {
		b[i] = loaded(Mem{Base: from, Disp: i * vectorBytes})
	}
	return b
}

// A partitioner holds the registers of an in-place partition. The keys between
// readLeft and readRight are unread. The next low key goes to left+unit*moved,
// and the high keys start at right+unit*moved, where moved is minus the number of
// mask units sent right: one subtraction a vector advances both ends.
type partitioner struct {
	width
	permutations
	pivot                                   reg.VecVirtual
	readLeft, readRight, left, right, moved reg.GPVirtual
	// recode, unless nil, turns a copy of the keys into what is compared with the pivot.
	recode func(reg.VecVirtual)
}

// newSender returns a partitioner that is ready for send, once it has both ends.
func newSender(w width) partitioner {
	p := partitioner{width: w, readLeft: GP64(), readRight: GP64(), left: GP64(), right: GP64(), moved: GP64()}
	p.permutations = newPermutations(w)
	XORL(p.moved.As32(), p.moved.As32())
	return p
}

func newPartitioner(w width) partitioner {
	p := newSender(w)
	p.pivot = w.splat("pivot", vector())
	return p
}

func (p partitioner) at(base reg.Register, offset int) Mem {
	return Mem{Base: base, Index: p.moved, Scale: p.maskUnit(), Disp: offset}
}

// send stores v at both ends with the keys that the bits of mask mark last, so that
// each end keeps its own keys. Those at the left stay in their order. It overwrites
// mask. The caller advances left.
func (p partitioner) send(v reg.VecVirtual, mask reg.GPVirtual, offset int) {
	count := GP64()
	POPCNTL(mask.As32(), count.As32())
	t := p.markedLast(v, mask)
	move(t, p.at(p.left, offset))
	move(t, p.at(p.right, -vectorBytes))
	SUBQ(count, p.moved)
}

// distribute sends the keys of v that are above the pivot right.
func (p partitioner) distribute(v reg.VecVirtual, offset int) {
	compared := v
	if p.recode != nil {
		compared = vector()
		move(v, compared)
		p.recode(compared)
	}
	p.send(v, maskBits(p.below(p.pivot, compared)), offset)
}

func (p partitioner) distributeBlock(b block) {
	for i, v := range b {
		p.distribute(v, i*vectorBytes)
	}
	ADDQ(U32(blockBytes()), p.left)
}

// nextBlock takes a block from the unread keys, without a branch, and returns its
// address. If two blocks of room were free in all, each end then has one.
func (p partitioner) nextBlock() reg.Register {
	from, room := GP64(), address(p.at(p.left, blockBytes()))
	nextLeft, nextRight := address(Mem{Base: p.readLeft, Disp: blockBytes()}), address(Mem{Base: p.readRight, Disp: -blockBytes()})
	MOVQ(p.readLeft, from)
	CMPQ(p.readLeft, room)
	CMOVQHI(nextRight, from)
	CMOVQHI(nextRight, p.readRight)
	CMOVQLS(nextLeft, p.readLeft)
	return from
}

// prefetching returns what nextBlock did, after asking for a later block from the same
// end. Reads that change ends at random are too much for the processor's own prefetcher.
func (p partitioner) prefetching(from reg.Register) reg.Register {
	const distance, line = 2048, 64
	later, earlier := address(Mem{Base: from, Disp: distance}), address(Mem{Base: from, Disp: -distance})
	CMPQ(from, p.readRight)
	CMOVQEQ(earlier, later)
	for offset := 0; offset < blockBytes(); offset += line {
		PREFETCHT0(Mem{Base: later, Disp: offset})
	}
	return from
}

func (p partitioner) returnBoundary() {
	LEAQ(p.at(p.right, 0), p.right)
	SUBQ(amd64.Integer("x"), p.right)
	Store(p.right, ReturnIndex(0))
	amd64.Leave()
}

func copyBlock(from, to Mem) {
	for i := 0; i < blockBytes(); i += vectorBytes {
		v := YMM()
		VMOVDQU(from.Offset(i), v)
		VMOVDQA(v, to.Offset(i))
	}
}

func partition(w width) {
	function(w.name("partition"))
	p := newPartitioner(w)
	held := alignedLocal(3 * blockBytes())
	odd := GP64()
	Load(Param("x"), p.left)
	Load(Param("size"), odd)
	LEAQ(Mem{Base: p.left, Index: odd, Scale: 1}, p.right)
	ANDQ(U32(blockBytes()-1), odd)

	Comment("Set aside a block from each end, and the keys that fill no block.")
	copyBlock(Mem{Base: p.right, Disp: -blockBytes()}, held)
	copyBlock(Mem{Base: p.left}, held.Offset(blockBytes()))
	copyBlock(Mem{Base: p.left, Disp: blockBytes()}, held.Offset(2*blockBytes()))
	LEAQ(Mem{Base: p.left, Disp: blockBytes(), Index: odd, Scale: 1}, p.readLeft)
	LEAQ(Mem{Base: p.right, Disp: -blockBytes()}, p.readRight)
	CMPQ(p.readLeft, p.readRight)
	JEQ(LabelRef("rest"))
	Label("blocks")
	p.distributeBlock(loadBlock(p.nextBlock()))
	CMPQ(p.readLeft, p.readRight)
	JNE(LabelRef("blocks"))

	Label("rest")
	Comment("The keys set aside fill the gap exactly. The partial vector goes first.")
	v, valid, partial := YMM(), GP64(), GP64()
	MOVQ(odd, partial)
	ANDQ(U8(vectorBytes-1), partial)
	SUBQ(partial, odd)
	VMOVDQA(held.Offset(2*blockBytes()).Idx(odd, 1), v)
	MOVQ(partial, reg.RCX)
	SHRL(U8(2), reg.ECX)
	MOVL(U32(1), valid.As32())
	SHLL(reg.CL, valid.As32())
	DECL(valid.As32())
	above := maskBits(p.below(p.pivot, v))
	ANDL(valid.As32(), above.As32())
	p.send(v, above, 0)
	ADDQ(partial, p.left)
	TESTQ(odd, odd)
	JEQ(LabelRef("ends"))
	Label("vectors")
	VMOVDQA(held.Offset(2*blockBytes()-vectorBytes).Idx(odd, 1), v)
	p.distribute(v, 0)
	ADDQ(U8(vectorBytes), p.left)
	SUBQ(U8(vectorBytes), odd)
	JNE(LabelRef("vectors"))
	Label("ends")
	for i := 0; i < 2*blockBytes(); i += vectorBytes {
		VMOVDQA(held.Offset(i), v)
		p.distribute(v, i)
	}
	p.returnBoundary()
}

func partitionBlocks(w width, recoded bool) {
	p, blocks, finish := startBlocks(w, recoded)
	Label("blocks")
	p.distributeBlock(loadBlock(p.prefetching(p.nextBlock())))
	DECQ(blocks)
	JNE(LabelRef("blocks"))
	finish()
}

// startBlocks starts the kernel partitionBlocks or partitionRecoded, and returns what ends it.
func startBlocks(w width, recoded bool) (p partitioner, blocks reg.Register, finish func()) {
	if recoded {
		function(w.name("partitionRecoded"))
	} else {
		function(w.name("partitionBlocks"))
	}
	p = newPartitioner(w)
	if recoded {
		p.recode = w.recoder()
	}
	cursors := []reg.GPVirtual{p.left, p.readLeft, p.readRight, p.right}
	x, ends := amd64.Integer("x"), Mem{Base: amd64.Integer("ends")}
	for i, r := range cursors {
		MOVQ(ends.Offset(8*i), r)
		ADDQ(x, r)
	}
	return p, amd64.Integer("blocks"), func() {
		x, ends := amd64.Integer("x"), Mem{Base: amd64.Integer("ends")}
		LEAQ(p.at(p.left, 0), p.left)
		LEAQ(p.at(p.right, 0), p.right)
		for i, r := range cursors {
			SUBQ(x, r)
			MOVQ(r, ends.Offset(8*i))
		}
		amd64.Leave()
	}
}
