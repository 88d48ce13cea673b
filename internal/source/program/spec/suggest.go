package spec

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/lists"
)

// mostListed bounds the names that a message lists.
const mostListed = 24

// Suggest returns the end of a message about a wrong name: the nearest right
// one, or all of them if none is near.
func Suggest(wrong string, names []string) string {
	if name, ok := nearest(wrong, names); ok {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	if len(names) == 0 {
		return "; there are none"
	}
	quoted := lists.Map(names[:min(len(names), mostListed)], strconv.Quote)
	if len(names) > mostListed {
		quoted = append(quoted, "…")
	}
	return "; there are " + strings.Join(quoted, ", ")
}

// nearest returns the name that the fewest slips of the hand turn into wrong,
// if they leave most of it standing.
func nearest(wrong string, names []string) (best string, ok bool) {
	const longest = 64
	a := []rune(strings.ToLower(wrong))
	least := longest
	for _, name := range names {
		b := []rune(strings.ToLower(name))
		if max(len(a), len(b)) > longest {
			continue
		}
		if d := distance(a, b); d < least && 2*d <= max(len(a), len(b)) {
			best, least, ok = name, d, true
		}
	}
	return best, ok
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-2][j-2])
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
