package algo

import (
	"cmp"
	"slices"
	"sort"

	"github.com/attune/attune/internal/numsort/kernel"
	"github.com/attune/attune/internal/numsort/quick"
	"github.com/attune/attune/internal/parallel"
	"github.com/attune/attune/internal/scratch"
)

// extractSort is for nearly sorted or nearly reversed keys. It takes out those
// that break the order, sorts them, and merges them back. If they are more than
// half of all, it leaves the work to quicksort.
func extractSort[K kernel.Key](x []K, j Job) {
	if mostlyFalling(x) {
		Reverse(j.Workers, x)
	}
	buffer := scratch.Get[K](len(x))
	defer buffer.Release()
	tmp := buffer.S
	stripes := make([]stripe, distributeStripes(j.Workers, len(x)))
	if j.Workers == 1 {
		stripes = stripes[:1]
	}
	parallel.For(j.Workers, len(stripes), func(_, i int) {
		lo, hi := parallel.Span(len(x), len(stripes), i)
		stripes[i] = stripe{lo: lo, hi: hi, first: lo, end: lo + sift(tmp[lo:hi], x[lo:hi])}
	})
	joinStripes(tmp, stripes)
	extracted := 0
	for i, s := range stripes {
		stripes[i].before = extracted
		extracted += s.hi - s.lo - (s.end - s.first)
	}
	if extracted > len(x)/2 {
		quickSort(x, j)
		return
	}

	strays := scratch.Get[K](extracted)
	defer strays.Release()
	parallel.For(j.Workers, len(stripes), func(_, i int) {
		s := stripes[i]
		copy(strays.S[s.before+copy(strays.S[s.before:], tmp[s.lo:s.first]):], tmp[s.end:s.hi])
	})
	quickSort(strays.S, j)
	mergeStrays(j.Workers, x, tmp, strays.S, stripes)
}

func extractNeed(n, size int, j Job) int { return copyNeed(n, size, j) + copyNeed(n/2, size, j) }

// A stripe is the keys from lo to hi. Those from first to end are kept, and in
// order; before is the number extracted from earlier stripes.
type stripe struct{ lo, first, end, hi, before int }

func mostlyFalling[K kernel.Key](x []K) bool {
	var buffer [32]K
	sample := buffer[:min(len(buffer), len(x))]
	quick.Sample(sample, x)
	trend := 0
	for i, k := range sample[:len(sample)/2] {
		trend += cmp.Compare(k, sample[i+len(sample)/2])
	}
	return trend > 0
}

// sift copies an ascending subsequence of x to the front of out and the other
// keys to the back, and returns the length of the former. At a descent it drops
// both keys, which is at most twice as many as must go.
func sift[K kernel.Key](out, x []K) int {
	kept, back, last := 0, len(out), kernel.Min[K]()
	for _, k := range x {
		if k >= last {
			out[kept], last = k, k
			kept++
			continue
		}
		kept, back = kept-1, back-2
		out[back], out[back+1] = k, last
		if last = kernel.Min[K](); kept > 0 {
			last = out[kept-1]
		}
	}
	return kept
}

// joinStripes drops kept keys in pairs across the stripes' boundaries, until
// all that are kept ascend.
func joinStripes[K kernel.Key](keys []K, stripes []stripe) {
	for i := range stripes {
		b := &stripes[i]
		for earlier := i - 1; earlier >= 0 && b.first < b.end; earlier-- {
			a := &stripes[earlier]
			n := sort.Search(min(a.end-a.first, b.end-b.first), func(n int) bool { return keys[a.end-1-n] <= keys[b.first+n] })
			a.end, b.first = a.end-n, b.first+n
			if a.first < a.end {
				break
			}
		}
	}
}

// mergeStrays merges each stripe's kept keys with the sorted strays that belong
// among them. At least one key is kept.
func mergeStrays[K kernel.Key](workers int, x, kept, strays []K, stripes []stripe) {
	stripes = slices.DeleteFunc(stripes, func(s stripe) bool { return s.first == s.end })
	// below returns the number of strays that go before stripe i.
	below := func(i int) int {
		if i == 0 {
			return 0
		}
		if i == len(stripes) {
			return len(strays)
		}
		n, _ := slices.BinarySearch(strays, kept[stripes[i].first])
		return n
	}
	parallel.For(workers, len(stripes), func(_, i int) {
		at := below(i)
		a, b := kept[stripes[i].first:stripes[i].end], strays[at:below(i+1)]
		for _, s := range stripes[:i] {
			at += s.end - s.first
		}
		kernel.Merge(x[at:at+len(a)+len(b)], a, b)
	})
}
