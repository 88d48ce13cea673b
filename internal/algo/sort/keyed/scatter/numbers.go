package scatter

import (
	"cmp"
	"math"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
)

// Takes reports whether [Sort] takes the keys: whether they are numbers of 32 or
// 64 bits that are equal only if their bits are. So it refuses a NaN, and −0.
func Takes[N cmp.Ordered](keys []N, workers int) bool {
	switch t := reflect.TypeFor[N](); t.Kind() {
	case reflect.Float32:
		return allOrdinary(kernel.View[int32](keys), int32(math.Float32bits(float32(math.Inf(1)))), workers)
	case reflect.Float64:
		return allOrdinary(kernel.View[int64](keys), int64(math.Float64bits(math.Inf(1))), workers)
	default:
		return t.Kind() != reflect.String && t.Size() >= 4
	}
}

func allOrdinary[K kernel.Key](floats []K, infinity K, workers int) bool {
	var special atomic.Bool
	parallel.Chunks(workers, len(floats), taskKeys, func(lo, hi int) {
		sign := kernel.Min[K]()
		for _, bits := range floats[lo:hi] {
			if bits&^sign > infinity || bits == sign {
				special.Store(true)
				return
			}
		}
	})
	return !special.Load()
}

// Sort stably sorts pairs whose keys [Takes] takes. Each argument holds what is to be
// sorted, and then a spare slice.
func Sort[N cmp.Ordered, V any](j Job, keys [2][]N, values [2][]V, descending bool) {
	kind := reflect.TypeFor[N]().Kind()
	if unsafe.Sizeof(keys[0][0]) == 4 {
		j.sort32(&pairs[int32, V]{[2][]int32{kernel.View[int32](keys[0]), kernel.View[int32](keys[1])}, values}, recoding[int32](kind, descending))
	} else {
		j.sort64(&pairs[int64, V]{[2][]int64{kernel.View[int64](keys[0]), kernel.View[int64](keys[1])}, values}, recoding[int64](kind, descending))
	}
}

func recoding[K kernel.Key](kind reflect.Kind, descending bool) (r kernel.Recoding[K]) {
	switch {
	case kind >= reflect.Float32:
		r.FlipNegative = kernel.Max[K]()
	case kind >= reflect.Uint:
		r.Flip = kernel.Min[K]()
	}
	if descending {
		return r.Reversed()
	}
	return r
}
