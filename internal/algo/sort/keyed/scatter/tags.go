package scatter

import (
	"math"
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/scratch"
)

// fewTies is the largest group of tags that is put in order by insertion.
const fewTies = 8

// A tagging gives each key of a bucket a 32-bit tag: the key's top bits, and below
// them its index. Tags sort as their keys do, but for keys that tie in those bits.
type tagging struct {
	least int64
	shift uint8 // to the left, so that the top bit in use is that of a word
	mask  int32 // selects the index
	exact bool  // no keys that differ tie
}

func newTagging[K kernel.Key](b kernel.Bounds[K], mask int32) tagging {
	shift := uint8(bits.LeadingZeros64(kernel.Distance(b.Lo, b.Hi)))
	return tagging{int64(b.Lo), shift, mask, bits.Len64(b.Span()) <= bits.LeadingZeros32(uint32(mask))}
}

func (t tagging) tag(key int64, index int32) int32 {
	return int32((key-t.least)<<(t.shift&63)>>32)&^t.mask + (index + math.MinInt32)
}

// sortByTags sorts a part from the spare side to its home. Its keys lie within b.
func (s *sorter[K]) sortByTags(p part, b kernel.Bounds[K]) {
	keys := s.keys[spare][p.lo:p.hi]
	if kernel.Ascending(keys, kernel.Recoding[K]{}) == len(keys) {
		s.move(p, home, 1)
		return
	}
	tags := scratch.Get[int32](len(keys))
	defer tags.Release()
	t := newTagging(b, 1<<bits.Len(uint(len(keys)-1))-1)
	tagAll(tags.S, keys, t)
	s.pairs.FetchValues(p.lo, p.hi)
	s.arrange(p.lo, p.lo, tags.S, t)
}

//go:noinline
func tagAll[K kernel.Key](tags []int32, keys []K, t tagging) {
	tags = tags[:len(keys)]
	i := 0
	for ; i < len(keys)-3; i += 4 {
		tags[i], tags[i+1] = t.tag(int64(keys[i]), int32(i)), t.tag(int64(keys[i+1]), int32(i)+1)
		tags[i+2], tags[i+3] = t.tag(int64(keys[i+2]), int32(i)+2), t.tag(int64(keys[i+3]), int32(i)+3)
	}
	for ; i < len(keys); i++ {
		tags[i] = t.tag(int64(keys[i]), int32(i))
	}
}

// arrange writes the spare pairs that the tags index from lo on to the home side,
// from a place on, in the stable order of their keys.
func (s *sorter[K]) arrange(place, lo int, tags []int32, t tagging) {
	quick.Sort(tags)
	s.pairs.Gather(place, lo, tags, t.mask)
	if t.exact {
		return
	}
	// Each descent lies in a group of tags that tie.
	keys := s.keys[home][place:][:len(tags)]
	for end := 0; ; {
		at := end + kernel.Ascending(keys[end:], kernel.Recoding[K]{})
		if at == len(keys) {
			return
		}
		start, top := at-1, tags[at]&^t.mask
		for start > end && tags[start-1]&^t.mask == top {
			start--
		}
		for end = at + 1; end < len(tags) && tags[end]&^t.mask == top; {
			end++
		}
		s.arrangeTies(place+start, lo, tags[start:end], t.mask)
	}
}

// arrangeTies is arrange for tags that tie, whose keys are at the place already.
func (s *sorter[K]) arrangeTies(place, lo int, tags []int32, mask int32) {
	keys := s.keys[home][place:][:len(tags)]
	if len(keys) > fewTies {
		finer := newTagging(kernel.Survey(keys), mask)
		for i, key := range keys {
			tags[i] = finer.tag(int64(key), tags[i]&mask)
		}
		s.arrange(place, lo, tags, finer)
		return
	}
	for i := 1; i < len(keys); i++ {
		for k := i; k > 0 && keys[k] < keys[k-1]; k-- {
			keys[k], keys[k-1] = keys[k-1], keys[k]
			tags[k], tags[k-1] = tags[k-1], tags[k]
		}
	}
	s.pairs.Gather(place, lo, tags, mask)
}
