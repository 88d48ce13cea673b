package algo

import (
	"slices"
	"sort"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

type byExtract struct{}

func (byExtract) sort32(x []int32, j Job) { extractSort(x, j) }
func (byExtract) sort64(x []int64, j Job) { extractSort(x, j) }

// extractSort is for nearly sorted or nearly reversed keys. It takes out those
// that break the order, sorts them, and merges them back.
func extractSort[K kernel.Key](x []K, j Job) {
	if !handOn(x, j, byRuns{}, tryFewRuns) && !tryExtract(x, j) && !handOn(x, j, byRuns{}, tryRuns) {
		giveUpOrder(x, j)
	}
}

// tryExtract sorts x, and reports so, unless samples show too many strays.
func tryExtract[K kernel.Key](x []K, j Job) bool {
	falling, strays := trendOf(x)
	if strays > j.MostStrays {
		return false
	}
	if falling {
		Reverse(j.Streaming(len(x)).Workers, x)
	}
	extract(x, j.on(len(x)/2))
	return true
}

// extract is extractSort for keys that mostly rise.
func extract[K kernel.Key](x []K, j Job) {
	buffer := scratch.Get[K](len(x))
	defer buffer.Release()
	if j.Workers > 1 {
		extractStripes(x, buffer.S, j)
		return
	}
	kept := kernel.Sift(buffer.S, x)
	quickSort(buffer.S[kept:], j)
	kernel.MergeWith(j.Kernels, x, buffer.S[:kept], buffer.S[kept:])
}

// extractStripes is extract on several workers. If more than half of the keys
// break the order, it leaves the work to quicksort.
func extractStripes[K kernel.Key](x, tmp []K, j Job) {
	stripes := make([]stripe, min(chunks(j.Workers, len(x)), 4*j.Workers))
	parallel.Near(j.Workers, len(stripes), func(_, i int) {
		lo, hi := parallel.Span(len(x), len(stripes), i)
		stripes[i] = stripe{lo: lo, hi: hi, first: lo, end: lo + kernel.Sift(tmp[lo:hi], x[lo:hi])}
	})
	joinStripes(tmp, stripes)
	extracted := 0
	for i, s := range stripes {
		stripes[i].before = extracted
		extracted += s.hi - s.lo - (s.end - s.first)
	}
	if extracted > len(x)/2 {
		move(j.Workers, x, tmp)
		quickSort(x, j)
		return
	}

	strays := scratch.Get[K](extracted)
	defer strays.Release()
	parallel.Near(j.Workers, len(stripes), func(_, i int) {
		s := stripes[i]
		copy(strays.S[s.before+copy(strays.S[s.before:], tmp[s.lo:s.first]):], tmp[s.end:s.hi])
	})
	quickSort(strays.S, j.on(extracted))
	mergeStrays(j.Kernels, j.Workers, x, tmp, strays.S, stripes)
}

func (byExtract) need(n, size int, j Job) int {
	return scratch.Footprint(n*size) + scratch.Footprint(n/2*size)
}

// A stripe is the keys from lo to hi. Those from first to end are kept, and in
// order; before is the number extracted from earlier stripes.
type stripe struct{ lo, first, end, hi, before int }

// trendOf reports whether x, of two keys or more, falls as a whole, and the
// percentage of keys far apart or of neighbours that go against that. What only
// the former show counts twice: it comes from runs, of which extraction keeps one.
func trendOf[K kernel.Key](x []K) (falling bool, strays int) {
	var buffer [96]K
	sample := buffer[:min(len(buffer), len(x), len(x)/256+16)]
	quick.Sample(sample, x)
	var apart, near [2]int // the rises and the falls
	pairs := 0
	for eighths := 1; eighths <= 5; eighths += 2 {
		far := (len(sample)-1)*eighths/8 + 1
		for i, k := range sample[far:] {
			apart[0], apart[1] = apart[0]+kernel.Bit(k > sample[i]), apart[1]+kernel.Bit(k < sample[i])
		}
		pairs += len(sample) - far
	}
	step := (len(x) - 1) / len(sample)
	for i := range sample {
		a, b := x[i*step], x[i*step+1]
		near[0], near[1] = near[0]+kernel.Bit(b > a), near[1]+kernel.Bit(b < a)
	}
	falling = apart[1] > apart[0]
	against := kernel.Bit(!falling)
	distant, adjacent := 100*apart[against]/pairs, 100*near[against]/len(sample)
	return falling, max(adjacent, 2*distant-adjacent)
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
func mergeStrays[K kernel.Key](set kernel.Set, workers int, x, kept, strays []K, stripes []stripe) {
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
	parallel.Near(workers, len(stripes), func(_, i int) {
		at := below(i)
		a, b := kept[stripes[i].first:stripes[i].end], strays[at:below(i+1)]
		for _, s := range stripes[:i] {
			at += s.end - s.first
		}
		kernel.MergeWith(set, x[at:at+len(a)+len(b)], a, b)
	})
}
