package lists

import (
	"reflect"
	"strconv"
	"testing"
)

func TestResults(t *testing.T) {
	x := []int{3, 4, 1, 3, 2}
	odd := func(n int) bool { return n%2 == 1 }
	rising := func(a, b int) bool { return a < b }
	for name, c := range map[string]struct{ got, want any }{
		"Map":            {Map(x, strconv.Itoa), []string{"3", "4", "1", "3", "2"}},
		"Map of none":    {Map([]int{}, strconv.Itoa), []string(nil)},
		"At":             {At(x, []int32{4, 0, 4}), []int{2, 3, 2}},
		"Filter":         {Filter(x, odd), []int{3, 1, 3}},
		"Without":        {Without(x, 3, 2, 9), []int{4, 1}},
		"Without all":    {Without(x, x...), []int(nil)},
		"Unique":         {Unique(x, odd), []int{3, 4}},
		"Distinct":       {Distinct(x), []int{1, 2, 3, 4}},
		"Groups":         {Groups(x, rising), [][]int{{3, 4}, {1, 3}, {2}}},
		"a longer group": {append(Groups(x, rising)[0], 7), []int{3, 4, 7}},
		"UpTo":           {UpTo(3.0), []float64{0, 1, 2}},
		"the argument":   {x, []int{3, 4, 1, 3, 2}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s: got %#v, want %#v", name, c.got, c.want)
		}
	}
}
