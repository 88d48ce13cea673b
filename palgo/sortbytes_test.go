package palgo_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/palgo"
)

func namedRows(r *rand.Rand, n int) []row {
	rows, names := rowsOf(someKeys(r, n, 0)), someStrings(r, 1+n/3)
	for i := range rows {
		rows[i].name = names[r.IntN(len(names))]
	}
	return rows
}

func TestBytesFromOneBuffer(t *testing.T) {
	r := rand.New(rand.NewPCG(40, 1))
	var buffer []byte
	name := func(r row) []byte {
		buffer = append(buffer[:0], r.name...)
		return buffer
	}
	keys := []palgo.Key[row]{palgo.DescBytes(name), palgo.Asc(rowKey)}
	compare := func(a, b row) int { return cmp.Or(strings.Compare(b.name, a.name), byKey(a, b)) }
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for turn, n := range []int{0, 1, 10, 100, 128, 400, 9000} {
		input, descending := namedRows(r, n), turn%2 == 0
		for i := 7; i < n; i += 90 { // some keys are far longer than a sample suggests
			input[i].name += strings.Repeat("long", r.IntN(1000))
		}
		want := stablySorted(input, compare, descending)
		check := func(w way, more ...palgo.Option) {
			x := slices.Clone(input)
			w.run(t, func(opts ...palgo.Option) { palgo.SortByKeys(x, keys, append(opts, more...)...) })
			if !slices.Equal(x, want) {
				t.Fatalf("%d rows, %+v: wrong result", n, w)
			}
		}
		for _, w := range ways("sortkeys", n, true, descending) {
			check(w)
		}
		for _, bytesEach := range []int{10, 30, 45, 70} {
			check(way{descending: descending}, palgo.MaxScratch(bytesEach*n))
		}
	}
}

func TestBytesInTheElement(t *testing.T) {
	type entity struct {
		id    [16]byte
		place int
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	r := rand.New(rand.NewPCG(41, 1))
	for _, n := range []int{12, 20_000} {
		input := make([]entity, n)
		for i := range input {
			input[i] = entity{[16]byte(drawAmong[byte](r, 16, 0, 0xff)), i}
		}
		want := stablySorted(input, func(a, b entity) int { return bytes.Compare(a.id[:], b.id[:]) }, false)
		keys := []palgo.Key[entity]{palgo.AscBytes(func(e entity) []byte { return e.id[:] })}
		for _, opt := range []palgo.Option{{}, palgo.Concurrent(), palgo.MaxScratch(20 * n)} {
			x := slices.Clone(input)
			palgo.SortByKeys(x, keys, opt)
			if !slices.Equal(x, want) {
				t.Errorf("%d entities: wrong result", n)
			}
		}
	}
}

// With a quarter of its scratch, a sort splits the rows in place.
func TestKeysUnderACap(t *testing.T) {
	const n = 12_000
	input := namedRows(rand.New(rand.NewPCG(43, 1)), n)
	want := stablySorted(input, func(a, b row) int { return cmp.Or(strings.Compare(a.name, b.name), cmp.Compare(b.key%3, a.key%3)) }, false)
	for _, fatal := range []int{0, 100, n / 2, n + n/2} {
		x, calls := slices.Clone(input), 0
		second := func(r row) int64 {
			calls++
			if calls == fatal {
				panic("boom")
			}
			return r.key % 3
		}
		func() {
			defer func() {
				if got := recover(); (got == "boom") != (fatal > 0) || !isPermutation(x, input) {
					t.Errorf("a panic at call %d: recovered %v, or lost a row", fatal, got)
				}
			}()
			palgo.SortByKeys(x, []palgo.Key[row]{palgo.Asc(rowName), palgo.Desc(second)}, palgo.MaxScratch(16*n))
		}()
		if fatal == 0 && (!slices.Equal(x, want) || calls > 3*n+n/2) {
			t.Errorf("%d calls for %d rows; right: %v", calls, n, slices.Equal(x, want))
		}
	}
}

func ExampleAscBytes() {
	type user struct {
		ID   [2]byte
		Name string
	}
	users := []user{{[2]byte{9, 0}, "Ada"}, {[2]byte{1, 7}, "Bo"}, {[2]byte{1, 2}, "Cy"}}
	palgo.SortByKeys(users, []palgo.Key[user]{palgo.AscBytes(func(u user) []byte { return u.ID[:] })})
	fmt.Println(users)
	// Output: [{[1 2] Cy} {[1 7] Bo} {[9 0] Ada}]
}

func ExampleDescBytes() {
	lines := bytes.Fields([]byte("fig pear apple"))
	palgo.SortByKeys(lines, []palgo.Key[[]byte]{palgo.DescBytes(func(line []byte) []byte { return line })})
	fmt.Printf("%s\n", lines)
	// Output: [pear fig apple]
}
