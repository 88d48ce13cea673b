package packed

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/run/call"
)

// The strings are the starts of one text, a few with a changed byte, so that their
// shared prefixes have every length and end at every place in a word.
func TestStringsWithSharedPrefixes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 600 {
		keys, want := make([]string, 2+r.IntN(5<<(trial%7))), []int(nil)
		for i := range keys {
			key := []byte(strings.Repeat("ab\x00", 20)[:trial%50+r.IntN(3)])
			if len(key) > 0 && r.IntN(len(keys)) < 3 {
				key[r.IntN(len(key))]++
			}
			keys[i], want = string(key), append(want, i)
		}
		slices.SortStableFunc(want, func(a, b int) int { return strings.Compare(keys[a], keys[b]) })
		order, got := OrderIn(make([]int64, len(keys))), make([]int, len(keys))
		order.Reset(0, len(keys))
		order.Sort(Columns{{Strings: keys}}, call.WordsPlan{Prefetch: 1 + r.IntN(400), Group: 2 + r.IntN(4)}, 1, 0)
		order.Indices(got, 1)
		if !slices.Equal(got, want) {
			t.Fatalf("%q: got the order %v, want %v", keys, got, want)
		}
	}
}
