package kernel

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/attune/attune/internal/run/machine"
)

// eachSet runs a test for every set that runs here.
func eachSet(t *testing.T, test func(*testing.T)) {
	defer func(was machine.KernelSet) { preferred = was }(preferred)
	var running []machine.KernelSet
	for _, s := range Sets() {
		running = append(running, s.Machine())
	}
	for _, s := range running {
		preferred = s // for the kernels that take no Set
		t.Run(s.String(), test)
	}
}

func TestKernels(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		t.Run("32", testKernels[int32])
		t.Run("64", testKernels[int64])
	})
}

func TestSetsThatDoNotRunGiveWay(t *testing.T) {
	for s := range machine.KernelSets {
		want := Set(0).Machine()
		if s.Runs() && sets[s] != nil {
			want = s
		}
		if got := SetOf(s).Machine(); got != want {
			t.Errorf("%v stands for %v, want %v", s, got, want)
		}
	}
}

// testKernels runs every kernel on keys that touch a guard page at either end.
func testKernels[K Key](t *testing.T) {
	long := maxCallBytes / Size[K]()
	lengths := []int{long, long + 1, 2*long + 77, 160, 161, 192, 193, 256, 257, 320, 321, 384, 385, 512, 513}
	for n := 1; n <= 640; n += 1 + 2*(n/140) {
		lengths = append(lengths, n)
	}
	if testing.Short() { // an emulated AVX-512 is some hundred times slower
		lengths = []int{long + 1, 1, 2, 3, 7, 16, 17, 31, 33, 48, 63, 64, 65, 100, 127, 129, 190, 255, 257, 300, 383, 511, 513, 640}
	}
	r := rand.New(rand.NewPCG(1, uint64(Size[K]())))
	for _, n := range lengths {
		for _, atEnd := range []bool{false, true} {
			// Keys of any width at any place in the word, so ties and extremes occur.
			keys, base := make([]K, n), K(r.Uint64())
			drop, shift := r.IntN(8*Size[K]())*r.IntN(2), r.IntN(8*Size[K]())*r.IntN(2)
			for i := range keys {
				keys[i] = base + K(r.Uint64())>>drop<<shift
			}
			keys[r.IntN(n)] |= Max[K]() * K(Bit(r.IntN(4) == 0)) // what networks are padded with, or −1
			c := kernelCase[K]{t, r, keys, slices.Sorted(slices.Values(keys)), guarded[K](t, n, atEnd), atEnd}
			c.partition()
			if testing.Short() && n > long {
				break // only partitions have kernels of their own for long input
			}
			c.network()
			c.survey()
			c.recode()
			c.merge()
			c.countAndFill()
			c.mirror()
			c.sift()
			c.tallyAndExpand()
			c.tag()
			c.extend()
			c.skip()
		}
	}
}

type kernelCase[K Key] struct {
	*testing.T
	r               *rand.Rand
	keys, sorted, x []K
	atEnd           bool
}

func (c kernelCase[K]) expect(what string, want []K) {
	c.Helper()
	if !slices.Equal(c.x, want) {
		c.Fatalf("%s is wrong for %d keys", what, len(want))
	}
}

func (c kernelCase[K]) partition() {
	for _, pivot := range []K{c.keys[0], Min[K](), Max[K]()} {
		copy(c.x, c.keys)
		low := Partition(c.x, pivot)
		if want := sort.Search(len(c.x), func(i int) bool { return c.sorted[i] > pivot }); low != want {
			c.Fatalf("Partition finds %d of %d keys low, want %d", low, len(c.x), want)
		}
		slices.Sort(c.x[:low])
		slices.Sort(c.x[low:])
		c.expect("Partition", c.sorted)
	}
}

func (c kernelCase[K]) network() {
	n := len(c.x)
	if n <= NetworkSize[K]() {
		copy(c.x, c.keys)
		SmallWith(0, c.x)
		c.expect("Small", c.sorted)
	}
	for _, r := range []*Recoding[K]{nil, {FlipNegative: K(c.r.Uint64()) & Max[K](), Flip: K(c.r.Uint64()), AddAfter: K(c.r.Uint64())}} {
		want := slices.Clone(c.sorted)
		copy(c.x, c.keys)
		if r != nil {
			for i := range want {
				c.x[i], want[i] = r.Inverse().Of(c.x[i]), r.Inverse().Of(want[i])
			}
		}
		if SmallRecoded(0, c.x, r) {
			c.expect("SmallRecoded", want)
		} else if n <= maxScalar {
			c.Fatalf("SmallRecoded refuses %d keys", n)
		}
	}
	from := c.r.IntN(n)
	to := from + c.r.IntN(min(n-from, NetworkSize[K]())+1)
	copy(c.x, c.sorted)
	part := c.x[from:to]
	c.r.Shuffle(len(part), func(i, j int) { part[i], part[j] = part[j], part[i] })
	NetworkWith(0, c.x, from, to, c.sorted[0], c.sorted[n-1])
	c.expect("Network", c.sorted)
}

func (c kernelCase[K]) survey() {
	copy(c.x, c.keys)
	want := Bounds[K]{c.sorted[0], c.sorted[len(c.x)-1], uint8(8*Size[K]() - 1)}
	for _, k := range c.keys {
		for (k-c.keys[0])&(1<<want.Shift-1) != 0 {
			want.Shift--
		}
	}
	if got := Survey(c.x); got != want {
		c.Fatalf("Survey of %d keys is %+v, want %+v", len(c.x), got, want)
	}
	if Narrows(len(c.x), want) {
		packed, bounds := Narrow(c.x, want)
		if slices.Sort(packed); packed[0] != bounds.Lo || packed[len(packed)-1] != bounds.Hi {
			c.Fatalf("Narrow gives the bounds %+v to keys from %d to %d", bounds, packed[0], packed[len(packed)-1])
		}
		Widen(c.x, want)
		c.expect("sorting between Narrow and Widen", c.sorted)
	}
}

func (c kernelCase[K]) recode() {
	word := func() K { return K(c.r.Uint64()) }
	for _, r := range []Recoding[K]{{Flip: word()}, {word(), word() & Max[K](), word(), word()}} {
		copy(c.x, c.sorted)
		Recode(c.x, r.Inverse())
		if got := Ascending(c.x, r); got != len(c.x) {
			c.Fatalf("Ascending stops at %d of %d sorted keys", got, len(c.x))
		}
		if at := c.r.IntN(len(c.x)); at > 0 && c.sorted[at-1] > Min[K]() {
			held := c.x[at]
			c.x[at] = r.Inverse().Of(c.sorted[at-1] - 1)
			if got := Ascending(c.x, r); got != at {
				c.Fatalf("Ascending stops at %d of %d keys, want %d", got, len(c.x), at)
			}
			c.x[at] = held
		}
		if got, want := r.Reversed().Of(c.x[0]), ^c.sorted[0]; got != want {
			c.Fatalf("the reversed recoding gives %d, want %d", got, want)
		}
		Recode(c.x, r)
		c.expect("Recode after its inverse", c.sorted)
	}
}

func (c kernelCase[K]) merge() {
	n := len(c.x)
	cut := c.r.IntN(n+1) >> (c.r.IntN(2) * c.r.IntN(10))
	a, b := guarded[K](c.T, cut, c.atEnd), guarded[K](c.T, n-cut, c.atEnd)
	copy(b, c.keys[copy(a, c.keys):])
	slices.Sort(a)
	slices.Sort(b)
	first := c.r.IntN(n+1) * c.r.IntN(2)
	i := MergeSplit(a, b, first)
	clear(c.x)
	Merge(c.x[:first], a[:i], b[:first-i])
	Merge(c.x[first:], a[i:], b[first-i:])
	c.expect("Merge", c.sorted)
}

func (c kernelCase[K]) countAndFill() {
	cut, a := c.r.IntN(len(c.x)+1), c.keys[0]
	b := a ^ 1<<c.r.IntN(8*Size[K]())
	Fill(c.x[:cut], a)
	Fill(c.x[cut:], b)
	c.expect("Fill", append(slices.Repeat([]K{a}, cut), slices.Repeat([]K{b}, len(c.x)-cut)...))
	if as, bs := Count(c.x, a, b); as != cut || bs != len(c.x)-cut {
		c.Fatalf("Count finds %d and %d, want %d and %d", as, bs, cut, len(c.x)-cut)
	}
}

func (c kernelCase[K]) mirror() {
	copy(c.x, c.sorted)
	slices.Reverse(c.x)
	half := len(c.x) / 2
	Mirror(c.x[:half], c.x[len(c.x)-half:])
	c.expect("Mirror", c.sorted)
}

func (c kernelCase[K]) sift() {
	n := len(c.x)
	from, swaps := guarded[K](c.T, n, c.atEnd), c.r.IntN(n)>>c.r.IntN(8)
	copy(from, c.sorted)
	for range swaps {
		i, j := c.r.IntN(n), c.r.IntN(n)
		from[i], from[j] = from[j], from[i]
	}
	kept := Sift(c.x, from)
	if !slices.IsSorted(c.x[:kept]) || n-kept > 6*swaps {
		c.Fatalf("Sift keeps %d of %d keys after %d swaps, in order: %v", kept, n, swaps, slices.IsSorted(c.x[:kept]))
	}
	slices.Sort(c.x)
	c.expect("Sift", c.sorted)
}

func (c kernelCase[K]) tallyAndExpand() {
	values, shift := 1+c.r.IntN(1<<c.r.IntN(18)), uint8(c.r.IntN(8))
	b := Bounds[K]{-1000, -1000 + K(values-1)<<shift, shift}
	for i := range c.x {
		c.x[i] = b.Lo + K(c.r.IntN(values)>>c.r.IntN(3))<<shift
	}
	want, counts := slices.Sorted(slices.Values(c.x)), View[uint32](guarded[int32](c.T, values, c.atEnd))
	Tally(c.x, counts, b)
	cut := c.r.IntN(len(c.x) + 1) // the counts may go on beyond the keys
	Expand(c.x[:cut], counts, b.Lo, K(1)<<shift)
	if !slices.Equal(c.x[:cut], want[:cut]) {
		c.Fatalf("Expand is wrong for %d of %d keys", cut, len(c.x))
	}
	Expand(c.x, counts, b.Lo, K(1)<<shift)
	c.expect("Expand after Tally", want)
}

func (c kernelCase[K]) tag() {
	n, b := len(c.x), Survey(c.keys)
	if !Vector() || n > MaxTagged || Distance(b.Lo, b.Hi)>>32 == 0 {
		return
	}
	copy(c.x, c.keys)
	held, want := make([]K, 1<<bits.Len(uint(n-1))), slices.Clone(c.keys)
	slices.Sort(Tag(c.x, held, b))
	Untag(c.x, held)
	shift := TagShift(n, b)
	slices.SortStableFunc(want, func(p, q K) int { return cmp.Compare(Distance(b.Lo, p)>>shift, Distance(b.Lo, q)>>shift) })
	c.expect("sorting between Tag and Untag", want)
}

func (c kernelCase[K]) extend() {
	copy(c.x, c.keys)
	shorts, flip := View[uint16](c.x), uint16(c.r.Uint32())
	wide := guarded[int32](c.T, len(shorts), c.atEnd)
	Extend(wide, shorts, flip)
	for i, e := range shorts {
		if wide[i] != int32(e^flip) {
			c.Fatalf("Extend makes %d of element %d, %d, with the flip %d", wide[i], i, e, flip)
		}
	}
	clear(c.x)
	Truncate(wide, shorts, flip)
	c.expect("Truncate after Extend", c.keys)
}
