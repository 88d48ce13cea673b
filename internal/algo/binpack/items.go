package binpack

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/attune/attune/internal/run/scratch"
)

// Number is the type of a size.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// The errors of a call.
var (
	ErrCapacity = errors.New("invalid capacity")
	ErrItem     = errors.New("invalid item")
	ErrTooLarge = errors.New("item larger than a bin")
	ErrAccuracy = errors.New("invalid accuracy")
)

// Items holds checked sizes as whole numbers.
type Items struct {
	sizes              scratch.Buffer[int64]
	capacity, smallest int64
	// total is the sum of the sizes, in bins, and least that rounded up.
	total float64
	least int
	// rounding bounds the error of a mean fill.
	rounding float64
}

// NewItems checks the sizes and the capacity. Release the result.
//
// Floats are scaled so that the capacity has 62 bits. The capacity is raised by
// one rounding error of the items and one of its own, so that items whose
// decimal values add up to it fit.
func NewItems[E Number](sizes []E, capacity E) (*Items, error) {
	isFloat := E(1)/2 != 0
	switch c := float64(capacity); {
	case !(c > 0) || math.IsInf(c, 0):
		return nil, fmt.Errorf("binpack: %w: %v is not a finite number above 0", ErrCapacity, capacity)
	case !isFloat && int64(capacity) < 0:
		return nil, fmt.Errorf("binpack: %w: %v is past the limit of 2^63-1", ErrCapacity, capacity)
	}
	// Two factors, since one would overflow for a tiny capacity.
	_, exponent := math.Frexp(float64(capacity))
	up, further := math.Ldexp(1, 31-exponent/2), math.Ldexp(1, 31-exponent+exponent/2)

	it := &Items{sizes: scratch.Get[int64](len(sizes)), rounding: 0x1p-50}
	whole, smallest := it.sizes.S[:len(sizes)], int64(math.MaxInt64)
	var high, low uint64
	for i, size := range sizes {
		if fits := size >= 0 && size <= capacity; !fits {
			it.Release()
			return nil, badItem(i, size, capacity)
		}
		w := int64(size)
		if isFloat {
			w = int64(float64(size) * up * further)
		}
		whole[i], smallest = w, min(smallest, w)
		var carry uint64
		low, carry = bits.Add64(low, uint64(w), 0)
		high += carry
	}

	nominal := int64(capacity)
	it.capacity, it.smallest = nominal, smallest
	if isFloat {
		nominal = int64(float64(capacity) * up * further)
		it.capacity = nominal + nominal>>52
		if unsafe.Sizeof(capacity) == 4 {
			it.capacity, it.rounding = nominal+nominal>>23, 0x1p-23
		}
	}
	full, rest := bits.Div64(high, low, uint64(it.capacity))
	it.least = max(int(full+min(rest, 1)), min(len(sizes), 1))
	full, rest = bits.Div64(high, low, uint64(nominal))
	it.total = float64(full) + float64(rest)/float64(nominal)
	return it, nil
}

func badItem[E Number](i int, size, capacity E) error {
	if size > capacity {
		return fmt.Errorf("binpack: %w: item %d is %v, and the capacity %v", ErrTooLarge, i, size, capacity)
	}
	return fmt.Errorf("binpack: %w: item %d is %v, and must be a number from 0 up", ErrItem, i, size)
}

// Release gives the memory of the items back.
func (it *Items) Release() { it.sizes.Release() }

// load returns the sum of the sizes from lo to hi, in bins.
func (it *Items) load(lo, hi int) float64 {
	var sum int64
	shift := uint(max(bits.Len64(uint64(it.capacity))+bits.Len(uint(hi-lo))-63, 0)) // against overflow
	for _, size := range it.sizes.S[lo:hi] {
		sum += size >> (shift % 64)
	}
	return float64(sum) / float64(it.capacity>>shift)
}

// fill returns the mean fill of so many bins.
func (it *Items) fill(bins int) float64 {
	if bins == 0 {
		return 1
	}
	return min(it.total/float64(bins), 1)
}

// NextFitMeets reports whether next fit reaches a mean fill. It gives up as soon
// as the bins behind it have more room left than the target allows.
func (it *Items) NextFitMeets(target float64) bool {
	capacity := it.capacity
	allowed := (it.total/target - it.total + 1) * float64(capacity) // with a bin to spare for rounding
	room, bins, left := capacity, 1, 0.0
	for sizes := range slices.Chunk(it.sizes.S, 256) {
		// The room left in closed bins, without its low bits so that it cannot overflow.
		shift, closed := uint(max(bits.Len64(uint64(capacity))-54, 0)), int64(0)
		for _, size := range sizes {
			full := (room - size) >> 63
			closed, bins = closed+(room&full)>>shift, bins-int(full)
			room += (capacity-room)&full - size
		}
		left += float64(closed) * float64(int64(1)<<shift)
		if left > allowed {
			return false
		}
	}
	return it.fill(bins) >= target
}

// lowerBound returns the bound L2 of Martello and Toth on the bins that sizes
// need, which are in falling order.
//
// Each item above a half needs a bin. Going down through the others, all items
// so far can share a bin only with the large ones that leave room for the last.
func lowerBound(sizes []int64, capacity int64) int {
	large := 0
	for large < len(sizes) && sizes[large] > capacity/2 {
		large++
	}
	// The items so far exceed that room by extra*capacity - spare.
	bound, extra, spare, next := large, 0, int64(0), large-1
	for _, size := range sizes[large:] {
		for ; next >= 0 && capacity-sizes[next] >= size; next-- {
			spare -= sizes[next]
			if spare >= 0 {
				extra--
			} else {
				spare += capacity
			}
		}
		spare -= size
		if spare < 0 {
			spare += capacity
			extra++
		}
		bound = max(bound, large+extra)
	}
	return bound
}
