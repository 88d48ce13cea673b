package palgo_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/attune/attune/palgo"
)

// awkwardTimes returns the ends of every range that a sort of times could rely
// on, each with its neighbours, in several locations.
func awkwardTimes() []time.Time {
	const zeroTime = -62135596800 // in Unix seconds
	now := time.Now()             // has a monotonic reading
	var times []time.Time
	for _, t := range []time.Time{
		{}, now, now.Round(0), time.Unix(0, 0), time.Unix(0, math.MinInt64), time.Unix(0, math.MaxInt64),
		time.Date(9999, 12, 31, 23, 59, 59, 999_999_999, time.UTC), time.Date(-5000, 1, 1, 0, 0, 0, 0, time.UTC),
		time.Unix(1<<32, 0), time.Unix(-1<<32, 0), time.Unix(1<<62, 0), time.Unix(-1<<62, 0),
		time.Unix(math.MaxInt64+zeroTime-10, 0), time.Unix(math.MaxInt64, 0), time.Unix(math.MinInt64, 0),
	} {
		for _, step := range []time.Duration{-4 * time.Second, -time.Second, -1, 0, 1, time.Second, 3 * time.Second} {
			near := t.Add(step)
			times = append(times, near, near.In(time.FixedZone("east", 14*3600)), near.UTC())
		}
	}
	return times
}

func TestTimesSortByTheirInstants(t *testing.T) {
	r := rand.New(rand.NewPCG(30, 1))
	for _, n := range []int{25, 400, 9000} {
		times := drawAmong(r, n, awkwardTimes()...)
		when := func(r row) time.Time { return times[r.place] }
		input := rowsOf(drawAmong[int64](r, n, 1, 2))
		for sign, key := range map[int]palgo.Key[row]{1: palgo.AscTime(when), -1: palgo.DescTime(when)} {
			compare := func(a, b row) int {
				if order := when(a).Compare(when(b)); order != 0 {
					return sign * order
				}
				return byKey(a, b)
			}
			descending := n == 400
			want := stablySorted(input, compare, descending)
			for _, w := range ways("sortkeys", n, true, descending) {
				x := slices.Clone(input)
				w.run(t, func(opts ...palgo.Option) { palgo.SortByKeys(x, []palgo.Key[row]{key, palgo.Asc(rowKey)}, opts...) })
				if !slices.Equal(x, want) {
					t.Errorf("%d times, sign %d, %+v: wrong result", n, sign, w)
				}
			}
		}
	}
}

func ExampleAscTime() {
	type lease struct {
		Name string
		Ends time.Time
	}
	leases := []lease{
		{"for ever", time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)},
		{"soon", time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)},
		{"unset", time.Time{}},
	}
	palgo.SortByKeys(leases, []palgo.Key[lease]{palgo.AscTime(func(l lease) time.Time { return l.Ends })})
	for _, l := range leases {
		fmt.Println(l.Name)
	}
	// Output:
	// unset
	// soon
	// for ever
}
