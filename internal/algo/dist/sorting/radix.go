package sorting

import (
	"math/bits"
	"slices"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/internal/run/scratch"
)

const (
	// widestDigit bounds the tables of radix sort.
	widestDigit = 16
	// Keys are only counted if there are at most leastValues values that they can
	// have, or at most mostValues and one for every keysPerValue of a share.
	leastValues, mostValues, keysPerValue = 256, 1 << 20, 4
)

// radixSort counts the keys of all ranks by their most significant digit, among
// the bits that differ. That tells which rank gets each digit, but for those that
// a border runs through. Keys move once, unsorted, and are sorted where they land.
// If the digit is the whole key, none need move.
func radixSort[K kernel.Key](j *job[K]) {
	b := j.bounds()
	if b.Span() < uint64(min(max(j.Total()/j.Size()/keysPerValue, leastValues), mostValues)) {
		count(j, j.x, j.out, digits[K]{b.Lo, 0, b.Shift, int(b.Span()) + 1}, j.even[j.Rank()])
		return
	}
	width := min(j.bits+bits.Len(uint(j.Size()-1)), widestDigit, bits.Len(uint(j.Total()/j.Size()))+1)
	distance := kernel.Distance(b.Lo, b.Hi)
	shift := max(bits.Len64(distance)-width, int(b.Shift))
	d := digits[K]{b.Lo, 0, uint8(shift), int(distance>>shift) + 1}

	into := j.out
	if len(j.out) <= len(j.x) {
		received := j.borrow(len(j.out))
		defer received.Release()
		into = received.S
	}
	j.deliver(j.split(j.bordersByDigit(d)), into)
	if len(j.out) <= len(j.x) {
		copy(j.out, into)
	}
	j.sort(j.out)
}

// bounds returns those of all ranks' keys, of which there must be some.
func (j *job[K]) bounds() kernel.Bounds[K] {
	type known struct {
		kernel.Bounds[K]
		some bool
	}
	all := []known{{}}
	if len(j.x) > 0 {
		all[0] = known{kernel.Survey(j.x), true}
	}
	comm.Allreduce(j, all, func(into, from []known) {
		if !into[0].some {
			into[0] = from[0]
		} else if from[0].some {
			into[0].Bounds = into[0].Union(from[0].Bounds)
		}
	})
	return all[0].Bounds
}

// bordersByDigit narrows each border to one digit. It partitions this rank's keys
// around those digits, and sorts the keys that have them.
func (j *job[K]) bordersByDigit(d digits[K]) []border {
	// Both tables end as the place where each digit begins, and the total.
	tables := scratch.Get[int](2 * (d.values + 1))
	defer tables.Release()
	local, global := tables.S[:d.values+1], tables.S[d.values+1:]
	clear(local)
	d.tally(j.x, local[1:])
	accumulate(local)
	copy(global, local)
	comm.Sum(j, global)

	borders, edges := make([]border, j.Size()-1), make([]int, 0, 2*j.Size())
	for i := range borders {
		after, _ := slices.BinarySearch(global, j.even[i+1])
		borders[i] = border{span{local[after-1], local[after]}, span{global[after-1], global[after]}}
		edges = append(edges, after-1, after)
	}
	slices.Sort(edges)
	j.partition(span{0, len(j.x)}, slices.Compact(edges), local, d)
	for i, b := range borders {
		if i == 0 || b != borders[i-1] {
			j.sort(j.x[b.local.lo:b.local.hi])
		}
	}
	return borders
}

// partition moves the keys in s so that, for each of the ascending edges, those
// with a lower digit come first. starts holds where each digit must begin.
func (j *job[K]) partition(s span, edges, starts []int, d digits[K]) {
	if len(edges) == 0 {
		return
	}
	middle := len(edges) / 2
	at := starts[edges[middle]]
	if s.lo < at && at < s.hi {
		kernel.Partition(j.x[s.lo:s.hi], d.least(edges[middle])-1)
	}
	j.partition(span{s.lo, at}, edges[:middle], starts, d)
	j.partition(span{at, s.hi}, edges[middle+1:], starts, d)
}

// A word is the bits of an element.
type word interface{ uint8 | uint16 | kernel.Key }

// digits maps words to so many values, in order.
type digits[W word] struct {
	lo, flip W
	shift    uint8
	values   int
}

// least returns the first word that has a digit.
func (d digits[W]) least(digit int) W { return (d.lo + W(digit)<<d.shift) ^ d.flip }

// tally adds to the count of each digit in x.
func (d digits[W]) tally(x []W, counts []int) {
	lo, flip, shift := int64(d.lo), d.flip, d.shift&63
	for _, w := range x {
		counts[uint64(int64(w^flip)-lo)>>shift]++
	}
}

// count sorts words that their digits tell apart. It fills out with those from
// the place first on, among the x of all ranks.
func count[W word](t comm.Transport, x, out []W, d digits[W], first int) {
	table := scratch.Get[int](d.values)
	defer table.Release()
	clear(table.S)
	d.tally(x, table.S)
	comm.Sum(t, table.S)
	for digit := 0; len(out) > 0; digit++ {
		n := table.S[digit]
		skipped := min(n, first)
		n, first = min(n-skipped, len(out)), first-skipped
		kernel.Repeat(out[:n], d.least(digit))
		out = out[n:]
	}
}

// countShort is radix sort for 8- and 16-bit integers, which are one digit.
func countShort[W uint8 | uint16](in *Input, out []W, first int) {
	d := digits[W]{flip: W(in.local.Flip()), values: 1 << (8 * in.local.Size)}
	count(in, probe.Bits[W](&in.local), out, d, first)
}
