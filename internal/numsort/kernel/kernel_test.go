package kernel

import (
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
)

func TestKernels32(t *testing.T) { testKernels[int32](t) }
func TestKernels64(t *testing.T) { testKernels[int64](t) }

// testKernels runs every kernel on keys that touch a guard page at either end.
func testKernels[K Key](t *testing.T) {
	long := maxCallBytes / Size[K]()
	lengths := []int{long, long + 1, 2*long + 77}
	for n := 1; n <= 400; n++ {
		lengths = append(lengths, n)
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
			c := kernelCase[K]{t, r, keys, slices.Sorted(slices.Values(keys)), guarded[K](t, n, atEnd), atEnd}
			c.partition()
			c.network()
			c.survey()
			c.recode()
			c.merge()
			c.countAndFill()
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
		Small(c.x)
		c.expect("Small", c.sorted)
	}
	from := c.r.IntN(n)
	to := from + c.r.IntN(min(n-from, NetworkSize[K]())+1)
	copy(c.x, c.sorted)
	part := c.x[from:to]
	c.r.Shuffle(len(part), func(i, j int) { part[i], part[j] = part[j], part[i] })
	Network(c.x, from, to, c.sorted[0], c.sorted[n-1])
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
