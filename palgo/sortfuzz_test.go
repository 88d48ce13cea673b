package palgo_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/numsort/kernel"
)

func FuzzPartialSort(f *testing.F) {
	f.Add([]byte("a few bytes, read as numbers of several types, and as words, and then repeated"), uint8(60), uint16(70), false)
	f.Add([]byte{0, 0, 0, 0, 0, 0, 0xF8, 0xFF, 0, 0, 0, 0, 0, 0, 0, 0x80, 0, 0, 0, 0, 0, 0, 0, 0}, uint8(200), uint16(250), true)
	f.Fuzz(func(t *testing.T, data []byte, repeats uint8, k uint16, descending bool) {
		words, text := fuzzed(data, repeats)
		checkPartialSort(t, words, itself, descending, int(k))
		checkPartialSort(t, kernel.View[int32](words), itself, descending, int(k))
		checkPartialSort(t, kernel.View[float64](words), math.Float64bits, descending, int(k))
		checkPartialSort(t, kernel.View[float32](words), math.Float32bits, descending, int(k))
		checkPartialSort(t, text, itself, descending, int(k))
	})
}

func FuzzArgSort(f *testing.F) {
	f.Add([]byte("a few bytes, read as numbers of several types, and as words, and then repeated"), uint8(60), false)
	f.Add([]byte{0, 0, 0, 0, 0, 0, 0xF8, 0xFF, 0, 0, 0, 0, 0, 0, 0, 0x80, 0, 0, 0, 0, 0, 0, 0, 0}, uint8(90), true)
	f.Fuzz(func(t *testing.T, data []byte, repeats uint8, descending bool) {
		words, text := fuzzed(data, repeats)
		checkArgSort(t, words, descending)
		checkArgSort(t, kernel.View[float64](words), descending)
		checkArgSort(t, kernel.View[int32](words), descending)
		checkArgSort(t, text, descending)
	})
}

// fuzzed reads data as numbers and as words, and repeats both.
func fuzzed(data []byte, repeats uint8) (words []uint64, text []string) {
	data = data[:min(len(data), 512)]
	words = make([]uint64, len(data)/8)
	copy(kernel.View[byte](words), data)
	return slices.Repeat(words, int(repeats)+1), slices.Repeat(strings.Split(string(data), " "), int(repeats%16)+1)
}
