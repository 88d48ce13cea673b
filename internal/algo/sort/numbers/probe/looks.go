package probe

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
)

// Looks holds what has been seen of an input. Each look is taken when it is first
// asked for, and gives several attributes. Its sample grows with the input, so that
// its share of the time stays small. Below [LeastSampled], it is that of random keys.
type Looks struct {
	order    Order
	trend    Trend
	descents Descents
	values   Values

	hasOrder, hasTrend, hasDescents, hasValues bool
}

// Order is what five keys at each of eight places say. The five span the shortest
// run that is worth merging.
type Order struct {
	// Strength is the greater of Monotone and how steadily the places rise or fall.
	// It is near 0 for random keys.
	Strength float64
	// Monotone is the share of places that only rise or only fall.
	Monotone float64
	// Ties is the share of the steps within places that stay level.
	Ties float64
}

// Trend is what keys from all over the input say, in their order.
type Trend struct {
	// Strays is the share of neighbours in the sample that go against the trend.
	Strays float64
	// Inversions is that share among any two: near 0 for nearly sorted or reversed
	// keys, and from ¼ to ½ for runs over the same values.
	Inversions float64
	// Pieces is the number of rising or falling stretches in the sample.
	Pieces float64
}

// Descents is what following the input for a few steps against its trend says.
type Descents struct {
	// Share is that of such steps among all.
	Share float64
	// Reach is log₂ of about how far the keys at them lie from their places.
	Reach float64
}

// Values is what a sorted sample says. All are logarithms to the base 2. Low bits
// that all sampled keys share do not count.
type Values struct {
	// Window is the number of values that 13 in 16 keys lie among, and Sparsity
	// that for each key of the input.
	Window, Sparsity float64
	// Skew is the window over that of half of the keys, and Outliers the whole
	// sample's range over the window.
	Skew, Outliers float64
	// Distinct is the number of different values, as far as repeats tell.
	Distinct float64
}

// Bends returns the share of eight steps between neighbours that go the rarer way:
// 0 in a long run, and mostly ⅜ or ½ among random keys. It reads a cache line or
// two, and so costs as little as asking for the processors.
func (in *Input) Bends() float64 {
	var rarer int
	switch {
	case in.Len < LeastSampled:
		return 0.5
	case in.Size == 8:
		rarer = bends(Bits[int64](in))
	case in.Size == 4:
		rarer = bends(Bits[int32](in))
	case in.Size == 2:
		rarer = bends(Bits[int16](in))
	default:
		rarer = bends(Bits[int8](in))
	}
	return float64(rarer) / 8
}

// bends may compare bits: near each other, nearly all numbers keep or reverse their order in those.
func bends[E Element](x []E) int {
	y := x[len(x)/16*7+1:][:9]
	ups, downs := 0, 0
	for i, e := range y[1:] {
		ups, downs = ups+kernel.Bit(e > y[i]), downs+kernel.Bit(e < y[i])
	}
	return min(ups, downs)
}

// Disorder is Bends if two steps or more go the rarer way. Otherwise it also takes
// eight long steps through each quarter of the input, and counts those that do not go
// its way. It is near 0 only for different keys in a few runs, with few strays.
func (in *Input) Disorder() float64 {
	near := in.Bends()
	var far int
	switch {
	case near >= 0.25:
		return near
	case in.Size == 8:
		far = detours[int64](in)
	case in.Size == 4:
		far = detours[int32](in)
	case in.Size == 2:
		far = detours[int16](in)
	default:
		far = detours[int8](in)
	}
	return (8*near + float64(far)) / 40
}

func detours[E Element](in *Input) (n int) {
	var k Keys[E]
	k.Read(in)
	step, at, last := (in.Len-1)/32, 0, k.At(0)
	for range 4 {
		ups, downs := 0, 0
		for range 8 {
			at += step
			key := k.At(at)
			ups, downs, last = ups+kernel.Bit(key > last), downs+kernel.Bit(key < last), key
		}
		n += 8 - max(ups, downs)
	}
	return n
}

// Order returns that look at in.
func (l *Looks) Order(in *Input) *Order {
	if !l.hasOrder && in.Len >= LeastSampled {
		l.hasOrder = true
		switch in.Size {
		case 8:
			lookAtOrder[int64](in, &l.order)
		case 4:
			lookAtOrder[int32](in, &l.order)
		case 2:
			lookAtOrder[int16](in, &l.order)
		default:
			lookAtOrder[int8](in, &l.order)
		}
	}
	return &l.order
}

const places, placeSteps = 8, 4

// offsets says where in its part of the keys each place lies, in 64ths. They are
// irregular, so that runs of equal length do not fool the sample.
var offsets = [places]uint8{23, 57, 2, 38, 63, 11, 46, 5}

// lookAtOrder looks at every other place, and at the rest unless those show no order.
func lookAtOrder[E Element](in *Input, o *Order) {
	var k Keys[E]
	k.Read(in)
	var m [places]E // a key from each place that is seldom a stray
	step, part := kernel.LeastRun(in.Len)/placeSteps, in.Len/places
	ups, downs, monotone := 0, 0, 0
	for first := range 2 {
		for i := first; i < places; i += 2 {
			y := k.X[i*part+int(int64(part-placeSteps*step-1)*int64(offsets[i])>>6):]
			e, d, c, b, a := k.Of(y[4*step]), k.Of(y[3*step]), k.Of(y[2*step]), k.Of(y[step]), k.Of(y[0])
			m[i] = max(min(a, c), min(max(a, c), e))
			up := kernel.Bit(a < b) + kernel.Bit(b < c) + kernel.Bit(c < d) + kernel.Bit(d < e)
			down := kernel.Bit(a > b) + kernel.Bit(b > c) + kernel.Bit(c > d) + kernel.Bit(d > e)
			ups, downs, monotone = ups+up, downs+down, monotone+kernel.Bit((up > 0) != (down > 0))
		}
		if first == 1 {
			break
		}
		rises := kernel.Bit(m[0] < m[2]) + kernel.Bit(m[2] < m[4]) + kernel.Bit(m[4] < m[6])
		falls := kernel.Bit(m[0] > m[2]) + kernel.Bit(m[2] > m[4]) + kernel.Bit(m[4] > m[6])
		if rises*falls*kernel.Bit(monotone == 0) != 0 {
			o.Ties = 1 - share(2*(ups+downs), places*placeSteps)
			return
		}
	}
	rises, falls := 0, 0
	for i, key := range m[1:] {
		rises, falls = rises+kernel.Bit(key > m[i]), falls+kernel.Bit(key < m[i])
	}
	o.Monotone, o.Ties = share(monotone, places), 1-share(ups+downs, places*placeSteps)
	o.Strength = max(o.Monotone, share(max(rises-falls, falls-rises), rises+falls+1))
}

// Trend returns that look at in.
func (l *Looks) Trend(in *Input) *Trend {
	switch {
	case l.hasTrend:
	case in.Len < LeastSampled:
		l.trend = Trend{Strays: 0.5, Inversions: 0.5, Pieces: leastSample / 2}
	default:
		var buffer [128]int64
		keys := buffer[:min(len(buffer), in.Len/256+12)]
		in.gather(keys, 1)
		l.trend = trendOf(keys)
	}
	l.hasTrend = true
	return &l.trend
}

func trendOf(keys []int64) Trend {
	rises, falls, pieces, way := 0, 0, 1, 0
	for i, k := range keys[1:] {
		up, down := kernel.Bit(k > keys[i]), kernel.Bit(k < keys[i])
		rises, falls = rises+up, falls+down
		// A step against the way of a piece starts the next, which has no way yet.
		turn := kernel.Bit(way*(up-down) < 0)
		pieces += turn
		way = (way | (up - down)) & (turn - 1)
	}
	ordered, inverted := 0, 0
	for i, distance := 0, 0; i < len(keys); i++ {
		// Distances of all sizes, so that runs of equal length do not fool it.
		distance += len(keys)*3/8 + 1
		distance -= (len(keys) - 1) * kernel.Bit(distance >= len(keys))
		j := i + distance
		j -= len(keys) * kernel.Bit(j >= len(keys))
		a, b := keys[min(i, j)], keys[max(i, j)]
		ordered, inverted = ordered+kernel.Bit(a < b), inverted+kernel.Bit(a > b)
	}
	return Trend{
		Strays:     share(min(rises, falls), len(keys)-1),
		Inversions: share(min(ordered, inverted), max(1, ordered+inverted)),
		Pieces:     float64(pieces),
	}
}

// Descents returns that look at in.
func (l *Looks) Descents(in *Input) *Descents {
	switch {
	case l.hasDescents:
	case in.Len < LeastSampled:
		l.descents = Descents{Share: 0.5, Reach: farthest}
	case in.Size == 8:
		l.descents = descentsOf[int64](in)
	case in.Size == 4:
		l.descents = descentsOf[int32](in)
	case in.Size == 2:
		l.descents = descentsOf[int16](in)
	default:
		l.descents = descentsOf[int8](in)
	}
	l.hasDescents = true
	return &l.descents
}

// farthest is the Reach of keys that lie further than was looked.
const farthest = 11

func descentsOf[E Element](in *Input) Descents {
	var k Keys[E]
	k.Read(in)
	last, from := in.Len-1, in.Len/2
	k.Turn(kernel.Bit(k.At(0) > k.At(from))+kernel.Bit(k.At(last/4) > k.At(last-last/4))+kernel.Bit(k.At(from) > k.At(last)) > 1)
	end, looked := from+min(in.Len/4, 64<<10/int(unsafe.Sizeof(k.add))), min(1<<(farthest-1), in.Len/8)
	at, found, reach := from, 0, 0
	for ; found < min(12, 3+in.Len/2048); found++ {
		at = k.Descent(at, end)
		if at == end {
			break
		}
		beyond := func(d int) bool { return k.At(at-d-1) > k.At(at) || k.At(at-1) > k.At(at+d) }
		if reach == farthest || beyond(looked) {
			reach = farthest
			continue
		}
		for 1<<reach < looked && beyond(1<<reach) {
			reach++
		}
	}
	if found == 0 {
		reach = farthest // whatever is out of order lies elsewhere
	}
	return Descents{Share: share(found, at-from), Reach: float64(reach)}
}

// Values returns that look at in. It is at the numbers' own bits, which is what
// is counted.
func (l *Looks) Values(in *Input) *Values {
	switch {
	case l.hasValues:
	case in.Len < LeastSampled:
		all, n := float64(8*in.Size), roughLog2(float64(max(in.Len, 1)))
		l.values = Values{Window: all, Sparsity: all - n, Distinct: n}
	default:
		var buffer [64]int64
		keys := buffer[:min(len(buffer), (in.Len/512+8)&^3)]
		raw := *in
		if in.Size >= 4 {
			raw.Type, raw.unsigned, raw.descending = Int32, false, false
		}
		raw.gather(keys, 1)
		quick.Sort(keys)
		l.values = valuesOf(keys, in.Len)
	}
	l.hasValues = true
	return &l.values
}

func valuesOf(keys []int64, n int) Values {
	shift := kernel.SurveyFew(keys).Shift & 63
	// narrowest returns the fewest values that hold so many of the keys.
	narrowest := func(held int) float64 {
		least := ^uint64(0)
		for i, k := range keys[held-1:] {
			least = min(least, kernel.Distance(keys[i], k))
		}
		return roughLog2(float64(least>>shift) + 1)
	}
	repeats := 0
	for i, k := range keys[1:] {
		repeats += kernel.Bit(k == keys[i])
	}
	window, size := narrowest(len(keys)*13/16+1), roughLog2(float64(n))
	v := Values{window, window - size, window - narrowest(len(keys)/2), narrowest(len(keys)) - window, size}
	if repeats > 1 {
		v.Distinct = roughLog2(share((len(keys)-repeats)*len(keys), repeats))
	}
	return v
}
