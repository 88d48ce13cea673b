package algo

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

type byInPlace struct{}

func (byInPlace) sort32(x []int32, j Job) { inPlaceSort(x, j) }
func (byInPlace) sort64(x []int64, j Job) { inPlaceSort(x, j) }

// inPlaceSort is a distribution sort in the manner of IPS⁴o. Workers collect
// keys in a small buffer for each bucket and write full blocks back over what
// they have read; the blocks are then permuted into their buckets, and the rest
// fills the gaps. Its scratch does not grow with the input.
func inPlaceSort[K kernel.Key](x []K, j Job) {
	shape := newBlockShape(len(x), kernel.Size[K](), j)
	keys, table := scratch.Get[K](shape.keys()), scratch.Get[int](shape.ints())
	defer keys.Release()
	defer table.Release()
	cells := scratch.Get[uint16](rulerCells(len(x)))
	defer cells.Release()

	d := newBlockDistribution(x, shape, keys.S, table.S)
	sample := sharedSample(j.Workers, keys.S[:min(shape.buckets*rulerOversampling, len(x))], x)
	// Top bits are the quicker way to a bucket, but only splitters cope with any skew.
	if r, crowd := newRuler(sample, shape.buckets, cells.S); crowd <= max(len(sample)/16, 2*rulerOversampling) {
		d.classify = func(keys []K, buckets []uint8) { measure(&r, keys, buckets) }
	} else {
		d.classify = newTree(sample, shape.buckets).classify
	}
	parallel.For(j.Workers, shape.stripes, d.collect)
	d.layOut()
	parallel.For(j.Workers, shape.buckets, d.permute)
	parallel.For(j.Workers, shape.buckets, d.saveOverhang)
	parallel.For(j.Workers, shape.buckets, d.fillGaps)

	room := newWorkspace[K](min(len(x), 4*len(x)/shape.buckets), j)
	defer room.Release()
	sortBuckets(d.starts, j,
		func(lo, hi int) { quickWith(x[lo:hi], room, j) },
		func(worker, lo, hi int) { recurse(x[lo:hi], room.of(worker), j) })
}

// A blockShape holds the sizes of an in-place distribution.
type blockShape struct{ stripes, buckets, block int }

func newBlockShape(n, size int, j Job) blockShape {
	buckets := treeBuckets(min(n/256, max(8*j.Workers, n*size/(machine.L2()/8))))
	return blockShape{j.Workers, buckets, j.Block / size}
}

// keys returns the room for a block for each bucket in each stripe and in the
// overhangs, two more for each worker, and one past the end of the input.
func (s blockShape) keys() int { return ((s.stripes+1)*s.buckets + 2*s.stripes + 1) * s.block }

func (s blockShape) ints() int { return 2*s.stripes*s.buckets + s.stripes + s.buckets + 1 }

func (byInPlace) need(n, size int, j Job) int {
	s := newBlockShape(n, size, j)
	return scratch.Footprint(s.keys()*size) + scratch.Footprint(s.ints()*intBytes) + scratch.Footprint(2*rulerCells(n)) +
		s.buckets*int(unsafe.Sizeof(slots{})) + s.stripes*batchKeys
}
