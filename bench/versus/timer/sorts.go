package main

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"log"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/palgo"
)

// batchKeys is how many keys a turn sorts at least, in different inputs, so that
// the branch predictor cannot learn them.
const batchKeys = 1 << 17

func batchOf(n int) int { return max(1, batchKeys/n) }

// sorting returns the work of sorting each n elements of input.
func sorting[E any](input []E, n int, sort func([]E), number func(E) uint64) work {
	x := slices.Clone(input)
	return work{
		restore: func() { copy(x, input) },
		run: func() {
			for part := range slices.Chunk(x, n) {
				sort(part)
			}
		},
		checksum: func() uint64 { return checksumOf(x, number) },
	}
}

// Adding 0 makes −0 and +0 alike.
func ofNumber[E keys.Number](key E) uint64 { return math.Float64bits(float64(key) + 0) }

func ofString(s string) uint64 { return uint64(crc32.ChecksumIEEE([]byte(s))) }

func sortAll[E cmp.Ordered](x []E) { palgo.Sort(x) }

func sortCells(data string) ([]cell, error) {
	cells := slices.Concat(numberCells[int32](), numberCells[int64](), numberCells[float64]())
	for exponent := 2; exponent <= 6; exponent += 2 {
		n := int(math.Pow10(exponent))
		cells = append(cells, numberCell[uint8](keys.Random, exponent),
			cell{fmt.Sprint("strings/words/1e", exponent), func() work { return sorting(keys.Words(n*batchOf(n)), n, sortAll, ofString) }},
			cell{fmt.Sprint("strings/urls/1e", exponent), func() work { return sorting(keys.URLs(n*batchOf(n)), n, sortAll, ofString) }})
	}
	if data == "" {
		return cells, nil
	}
	paths, err := filepath.Glob(filepath.Join(data, "sort", "*.txt"))
	for _, path := range paths {
		cells = append(cells, cell{"columns/" + strings.TrimSuffix(filepath.Base(path), ".txt"), func() work {
			c, err := keys.ReadColumn(path)
			switch {
			case err != nil:
				log.Fatal(err)
			case c.Ints != nil:
				return sorting(c.Ints, len(c.Ints), sortAll, ofNumber)
			case c.Floats != nil:
				return sorting(c.Floats, len(c.Floats), sortAll, ofNumber)
			}
			return sorting(c.Text, len(c.Text), sortAll, ofString)
		}})
	}
	return cells, err
}

func numberCells[E keys.Number]() (cells []cell) {
	for _, p := range keys.All {
		for exponent := 1; exponent <= 7; exponent++ {
			cells = append(cells, numberCell[E](p, exponent))
		}
	}
	return cells
}

func numberCell[E keys.Number](p keys.Pattern, exponent int) cell {
	n := int(math.Pow10(exponent))
	return cell{fmt.Sprintf("numbers/%T/%s/1e%d", E(0), p, exponent), func() work {
		return sorting(keys.Make[E](p, n, batchOf(n)), n, sortAll, ofNumber)
	}}
}

type record struct{ key, second, payload int64 }

func recordKey(r record) int64 { return r.key }
func byKey(a, b record) int    { return cmp.Compare(a.key, b.key) }
func ofRecord(r record) uint64 { return uint64(r.key) }
func secondKey(r record) int64 { return r.second }
func firstHundredth(n int) int { return max(1, n/100) }

func recordCells() (cells []cell) {
	twoKeys := []palgo.Key[record]{palgo.Asc(secondKey), palgo.Desc(recordKey)}
	jobs := []struct {
		name string
		sort func([]record)
	}{
		{"func/unstable", func(x []record) { palgo.SortFunc(x, byKey) }},
		{"func/stable", func(x []record) { palgo.SortStableFunc(x, byKey) }},
		{"keyed/one", func(x []record) { palgo.SortByKey(x, recordKey) }},
		{"keyed/two", func(x []record) { palgo.SortByKeys(x, twoKeys) }},
	}
	for _, p := range []keys.Pattern{keys.Random, keys.Zipf, keys.Displaced} {
		for exponent := 2; exponent <= 6; exponent += 2 {
			n, suffix := int(math.Pow10(exponent)), fmt.Sprintf("/%s/1e%d", p, exponent)
			input := func() []int64 { return keys.Make[int64](p, n, batchOf(n)) }
			for _, job := range jobs {
				cells = append(cells, cell{job.name + suffix, func() work { return sorting(recordsOf(input()), n, job.sort, ofRecord) }})
			}
			cells = append(cells,
				cell{"keyed/argsort" + suffix, func() work { return argSorting(input(), n) }},
				cell{"partial" + suffix, func() work { return partialSorting(input(), n) }})
		}
	}
	return cells
}

func recordsOf(x []int64) []record {
	records := make([]record, len(x))
	for i, key := range x {
		records[i] = record{key, key & 255, int64(i)}
	}
	return records
}

func argSorting(input []int64, n int) work {
	var order []int
	w := sorting(input, n, func(x []int64) { order = palgo.ArgSort(x) }, ofNumber)
	w.checksum = func() uint64 { return checksumOf(order, func(i int) uint64 { return uint64(i) }) }
	return w
}

func partialSorting(input []int64, n int) work {
	var least []int64
	w := sorting(input, n, func(x []int64) {
		least = x[:firstHundredth(n)]
		palgo.PartialSort(x, len(least))
	}, ofNumber)
	w.checksum = func() uint64 { return checksumOf(least, ofNumber) }
	return w
}
