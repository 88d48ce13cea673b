package scatter

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/records"
)

// A side is one of the two slices that can hold an element.
type side uint8

const home, spare side = 0, 1

// pairs holds the keys and the values of a sort: first those to be sorted, and then
// spare ones that are as many. Its methods are all of the sort that depends on V.
type pairs[K kernel.Key, V any] struct {
	keys   [2][]K
	values [2][]V
}

// anyPairs is a pointer to pairs with any type of value.
type anyPairs[K kernel.Key] interface {
	AllKeys() [2][]K
	// CopyValues copies the values from lo to hi to a side, from the other.
	CopyValues(to side, lo, hi int)
	// Scatter moves the pairs of a part to the other side, each to the next place
	// in the bucket of its key.
	Scatter(from part, d digit, bucketOf *[maxCells]uint16, next *counters)
	// ScatterValues moves the spare values of a part home, each to the next place for
	// the cell of its key. The keys are on the part's side, and stay.
	ScatterValues(from part, d digit, next *counters)
	// FetchValues brings the spare values from lo to hi into the cache.
	FetchValues(lo, hi int)
	// Gather fills the home side from a place on, with the spare pairs whose
	// distances from lo are the tags' bits in mask.
	Gather(place, lo int, tags []int32, mask int32)
}

func (p *pairs[K, V]) AllKeys() [2][]K { return p.keys }

func (p *pairs[K, V]) CopyValues(to side, lo, hi int) {
	copy(p.values[to][lo:hi], p.values[to^1][lo:hi])
}

// The loops below take several pairs at a time, and find their places before they
// store. They call no plain function, since that would not be inlined into the
// instantiations in a caller's package.

func (p *pairs[K, V]) Scatter(from part, d digit, bucketOf *[maxCells]uint16, next *counters) {
	keys, values := p.keys[from.side][from.lo:from.hi], p.values[from.side][from.lo:from.hi]
	toKeys := p.keys[from.side^1]
	toValues := p.values[from.side^1][:len(toKeys)]
	least, shift := d.least, d.shift&63
	claim := func(key K) uint32 {
		counter := &next[bucketOf[uint64(int64(key)-least)>>shift%maxCells]%maxCells]
		place := *counter
		*counter = place + 1
		return place
	}
	_, _, values = bucketOf[0], next[0], values[:len(keys)]
	i := 0
	for ; i < len(keys)-1; i += 2 {
		k, l := keys[i], keys[i+1]
		a, b := claim(k), claim(l)
		toKeys[a], toKeys[b] = k, l
		toValues[a] = values[i]
		toValues[b] = values[i+1]
	}
	if i < len(keys) {
		a := claim(keys[i])
		toKeys[a], toValues[a] = keys[i], values[i]
	}
}

func (p *pairs[K, V]) ScatterValues(from part, d digit, next *counters) {
	keys, values, to := p.keys[from.side][from.lo:from.hi], p.values[spare][from.lo:from.hi], p.values[home]
	least, shift := d.least, d.shift&63
	claim := func(key K) uint32 {
		counter := &next[uint64(int64(key)-least)>>shift%maxCells]
		place := *counter
		*counter = place + 1
		return place
	}
	_, values = next[0], values[:len(keys)]
	i := 0
	for ; i < len(keys)-3; i += 4 {
		a, b, c, e := claim(keys[i]), claim(keys[i+1]), claim(keys[i+2]), claim(keys[i+3])
		to[a] = values[i]
		to[b] = values[i+1]
		to[c] = values[i+2]
		to[e] = values[i+3]
	}
	for ; i < len(keys); i++ {
		to[claim(keys[i])] = values[i]
	}
}

func (p *pairs[K, V]) FetchValues(lo, hi int) { records.Fetch(p.values[spare][lo:hi]) }

func (p *pairs[K, V]) Gather(place, lo int, tags []int32, mask int32) {
	toKeys, toValues := p.keys[home][place:][:len(tags)], p.values[home][place:][:len(tags)]
	keys := p.keys[spare][lo:]
	values := p.values[spare][lo:][:len(keys)]
	i := 0
	for ; i < len(tags)-1; i += 2 {
		a, b := uint32(tags[i]&mask), uint32(tags[i+1]&mask)
		toKeys[i], toKeys[i+1] = keys[a], keys[b]
		toValues[i] = values[a]
		toValues[i+1] = values[b]
	}
	if i < len(tags) {
		toKeys[i], toValues[i] = keys[tags[i]&mask], values[tags[i]&mask]
	}
}
