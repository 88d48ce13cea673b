// Package packed sorts by keys with the sort for machine words.
//
// Each element is stood for by a word: its index in the low bits, and above
// them a digit, which is as much of its key as fits. Sorting the words orders
// the elements by digit, and by index among equal digits. Each group of equal
// digits then gets the next digit of its keys, and so on. This is a most
// significant digit radix sort with digits of about 40 bits, and it is stable.
package packed

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"

	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/noescape"
	"github.com/attune/attune/internal/run/parallel"
)

const (
	// chunk is the number of words in a task.
	chunk = 4096
	// patience is how often a group may fail to shrink by an eighth before it
	// is finished by comparisons, which bounds both the time and the stack.
	patience = 12
	// ampleCopies is the scratch, in copies of the order, that has room for the blocks that
	// groups of all lengths leave behind. With less, the groups are sorted in place.
	ampleCopies = 16
)

// usual holds the parameters of the sorts that no plan gives any.
var usual = call.WordsPlan{Prefetch: 1 << 15, Group: 4}

// Parameters returns those of a problem whose algorithm "radix" is this sort.
func Parameters(plan *sortplan.Plan) []dispatch.Parameter {
	radix := dispatch.For("radix")
	return []dispatch.Parameter{
		sortplan.Tuned("prefetch", &plan.Words.Prefetch, usual.Prefetch, 1<<11, 1<<17, radix),
		sortplan.Tuned("group", &plan.Words.Group, usual.Group, 2, 16, radix),
	}
}

// Sort makes o the stable order by the columns. It must just have been reset, unless
// the first column holds numbers. The caller has acquired the workers. It uses up to
// spare bytes of scratch. The plan may be zero.
func (o Order) Sort(columns Columns, plan call.WordsPlan, workers, spare int) {
	plan = cmp.Or(plan, usual)
	n, shift := len(o.words.S), uint(bits.Len64(uint64(o.mask)))
	s := sorter{
		columns: columns, shift: shift, mask: o.mask, width: min(6, int(63-countBits-shift)/8),
		length: n, spare: spare, group: plan.Group, fetchAbove: ahead,
	}
	if n < plan.Prefetch {
		s.fetchAbove = max(ahead, n-1)
	}
	if workers == 1 { // no other goroutine gets the sorter
		noescape.Pointer(&s).sortAll(o.words.S, 1)
		return
	}
	shared := s
	shared.sortAll(o.words.S, workers)
}

// A sorter holds what is the same for all groups of one sort.
type sorter struct {
	columns Columns
	shift   uint  // the bits of an index
	mask    int64 // selects them
	width   int   // the bytes of a string in a digit
	length  int   // of the whole order
	spare   int
	group   int // see [call.WordsPlan]
	// The strings of a group that is longer than fetchAbove are fetched ahead.
	fetchAbove int
}

// A cursor says how much of their keys the words of a group are known to share.
type cursor struct {
	column   int
	depth    int // bytes of a string
	patience int
}

func (c cursor) nextColumn() cursor { return cursor{c.column + 1, 0, patience} }

// A round is one sort of a group by a digit.
type round struct {
	next cursor // for the words that tie, unless their strings ended
	text bool
	size int
}

func (s *sorter) sortAll(w []int64, workers int) {
	at := cursor{patience: patience}
	if len(w) > 0 && len(s.columns) > 0 && s.columns[0].Strings == nil {
		if r, differ := s.encodeFirst(w, at, workers); differ {
			s.sortRound(w, r, workers)
			return
		}
		at = at.nextColumn()
	}
	s.sort(w, at, workers)
}

// sort sorts a group, whose words are in the order of their indices.
func (s *sorter) sort(w []int64, at cursor, workers int) {
	for ; at.column < len(s.columns); at = at.nextColumn() {
		if len(w) <= s.group || at.patience < 0 {
			s.sortByComparing(w, at)
			return
		}
		r, differ := s.encode(w, at, workers)
		if !differ {
			continue
		}
		s.sortRound(w, r, workers)
		return
	}
}

// sortRound sorts words that were just encoded, and then those that tie.
func (s *sorter) sortRound(w []int64, r round, workers int) {
	s.sortWords(w, workers)
	switch {
	case r.next.column == len(s.columns):
	case workers == 1:
		s.sortTies(w, r)
	default:
		s.sortTiesOn(w, r, workers)
	}
}

func (s *sorter) sortWords(w []int64, workers int) {
	if workers == 1 && len(w) <= 8*chunk {
		quick.Sort(w)
		return
	}
	o := call.Options{Workers: workers, MaxScratch: s.spare}
	if len(w) < s.length && s.spare/ampleCopies < Bytes(s.length) {
		o.MaxScratch = 0
	}
	parallel.Lend(workers, func() { numbers.Sort(w, &o) })
}

// sortTies sorts each group of equal digits in w.
func (s *sorter) sortTies(w []int64, r round) {
	mask, touched := s.mask, 0
	for i := 1; i < len(w); i++ {
		if w[i]^w[i-1] > mask {
			continue
		}
		lo := i - 1
		if lo >= touched && r.text && r.size > ahead && s.fetchAbove == ahead {
			touched = min(lo+ahead, len(w))
			s.touchTies(w[lo:touched], r.next)
		}
		for i++; i < len(w) && w[i]^w[lo] <= mask; {
			i++
		}
		s.sort(w[lo:i], s.after(r, w[lo:i]), 1)
	}
}

// after returns the cursor of a group that tied in a round.
func (s *sorter) after(r round, group []int64) cursor {
	at := r.next
	if r.text && s.ended(group[0], at.column) {
		return at.nextColumn()
	}
	if len(group) > r.size-r.size/8 {
		at.patience--
	}
	return at
}

// sortTiesOn cuts w into tasks between groups. Large groups are left for all
// workers to sort together.
func (s *sorter) sortTiesOn(w []int64, r round, workers int) {
	var tasks, large [][]int64
	step := max(min(chunk, len(w)/(4*workers)), len(w)/(512*workers), 1)
	for rest := w; len(rest) > 0; {
		probe := min(step, len(rest)) - 1
		digit := rest[probe] &^ s.mask
		lo := sort.Search(probe, func(i int) bool { return rest[i] >= digit })
		hi := probe + 1
		for stride := 1; hi < len(rest) && rest[hi]&^s.mask == digit; stride *= 2 {
			tail := rest[hi:min(hi+stride, len(rest))]
			hi += sort.Search(len(tail), func(i int) bool { return tail[i]&^s.mask > digit })
		}
		if hi-lo > min(4*chunk*workers, max(len(w)/(2*workers), chunk/2)) {
			tasks, large = append(tasks, rest[:lo]), append(large, rest[lo:hi])
		} else {
			tasks = append(tasks, rest[:hi])
		}
		rest = rest[hi:]
	}
	parallel.For(workers, len(tasks), func(_, i int) { s.sortTies(tasks[i], r) })
	for _, group := range large {
		s.sort(group, s.after(r, group), workers)
	}
}

func (s *sorter) sortByComparing(w []int64, at cursor) {
	if len(w) > s.group {
		slices.SortFunc(w, func(a, b int64) int { return s.compare(a, b, at) })
		return
	}
	for i := 1; i < len(w); i++ {
		for k := i; k > 0 && s.compare(w[k-1], w[k], at) > 0; k-- {
			w[k-1], w[k] = w[k], w[k-1]
		}
	}
}
