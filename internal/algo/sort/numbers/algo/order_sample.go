package algo

import (
	"slices"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
)

// An orderSample looks at so many places, and at each at five keys that span the
// shortest run that counts.
const (
	places     = 8
	placeSteps = 4
)

// leastOrderSampled is the fewest keys that have room for the places.
const leastOrderSampled = 7 * places / 2 * leastRunKeys

// An orderSample is what a few keys tell of the order of all.
type orderSample[K kernel.Key] struct {
	// middles holds a key from each place that is seldom a stray.
	middles [places]K
	// rises and falls count the steps from one of those to the next.
	rises, falls int
	// ups and downs count the steps within all places.
	ups, downs int
	// monotone counts the places that go one way only.
	monotone int
}

// offsets says where in its part of the keys each place lies, in 64ths. They are
// irregular, so that runs of equal length do not fool the sample.
var offsets = [places]uint8{23, 57, 2, 38, 63, 11, 46, 5}

// take looks at every other place, and at the rest unless those show no order.
func (g *orderSample[K]) take(x []K) {
	g.look(x, 0)
	m := &g.middles
	up := kernel.Bit(m[0] < m[2]) + kernel.Bit(m[2] < m[4]) + kernel.Bit(m[4] < m[6])
	down := kernel.Bit(m[0] > m[2]) + kernel.Bit(m[2] > m[4]) + kernel.Bit(m[4] > m[6])
	if up*down*kernel.Bit(g.monotone == 0) != 0 {
		m[1], m[3], m[5], m[7] = m[0], m[2], m[4], m[6]
		g.ups, g.downs, g.rises, g.falls = 2*g.ups, 2*g.downs, places/2, places/2
		return
	}
	g.look(x, 1)
	var rises, falls int
	for i, k := range m[1:] {
		rises, falls = rises+kernel.Bit(k > m[i]), falls+kernel.Bit(k < m[i])
	}
	g.rises, g.falls = rises, falls
}

// look adds every other place from the given one on.
func (g *orderSample[K]) look(x []K, first int) {
	step, part := leastRun(len(x))/placeSteps, len(x)/places
	for i := first; i < places; i += 2 {
		y := x[i*part+(part-placeSteps*step-1)>>6*int(offsets[i]):]
		e, d, c, b, a := y[4*step], y[3*step], y[2*step], y[step], y[0]
		g.middles[i] = max(min(a, c), min(max(a, c), e))
		up := kernel.Bit(a < b) + kernel.Bit(b < c) + kernel.Bit(c < d) + kernel.Bit(d < e)
		down := kernel.Bit(a > b) + kernel.Bit(b > c) + kernel.Bit(c > d) + kernel.Bit(d > e)
		g.ups, g.downs, g.monotone = g.ups+up, g.downs+down, g.monotone+kernel.Bit(up*down == 0)
	}
}

// inRuns reports whether much of the input seems to lie in long runs.
func (g *orderSample[K]) inRuns() bool { return g.monotone >= places/2 }

// trending reports whether the input as a whole seems to go one way.
func (g *orderSample[K]) trending() bool {
	with, against := max(g.rises, g.falls), min(g.rises, g.falls)
	return against <= 1 && with >= 2+2*against || against == 0 && g.inRuns()
}

// clean reports whether the input trends, and nothing was seen to go against that.
func (g *orderSample[K]) clean() bool {
	return min(g.ups, g.downs)+min(g.rises, g.falls) == 0 && g.trending()
}

// tied reports whether so many neighbours are equal that the values must be few.
func (g *orderSample[K]) tied() bool { return g.ups+g.downs <= places*placeSteps*7/8 }

// twoValued reports whether nearly all keys seem to have one of two values.
func (g *orderSample[K]) twoValued() bool {
	if g.ups+g.downs > places*placeSteps/2 {
		return false
	}
	lo, hi, between := slices.Min(g.middles[:]), slices.Max(g.middles[:]), 0
	for _, k := range &g.middles {
		between += kernel.Bit(lo < k) & kernel.Bit(k < hi)
	}
	return between == 0
}

// distinct estimates how many different values n keys in so many runs have.
func (g *orderSample[K]) distinct(n, runs int) float64 {
	changes := g.ups + g.downs
	if runs == 1 && g.trending() {
		if steps := g.rises + g.falls; steps < places-2 {
			return float64(steps) + 1.5
		}
		changes = max(g.ups-g.downs, g.downs-g.ups) + min(g.ups, g.downs)*changes/(places*placeSteps) // a stray makes one of each
	}
	if changes > places*placeSteps*3/4 {
		return float64(n)
	}
	return max(2, (float64(changes)+0.5)/places*float64(n)/float64(leastRun(n)*runs))
}

// strays estimates the share of x that goes against its trend, and reports
// whether that is still believed in. Long input is worth a second look.
func (g *orderSample[K]) strays(x []K) (share float64, trend bool) {
	against, steps := min(g.ups, g.downs), places*placeSteps
	if len(x) < 4<<10 && against > 1 {
		return float64(against) / float64(steps), true
	}
	var buffer [96]K
	sample := buffer[:min(len(buffer), len(x)/256+16)]
	quick.Sample(sample, x)
	var flip K
	if g.falls > g.rises {
		flip = -1
	}
	falls := 0
	for i, k := range sample[1:] {
		falls += kernel.Bit(k^flip < sample[i]^flip)
	}
	// Keys far apart are out of order if there are long runs, too.
	inverted, far := 0, len(sample)/3
	for i, k := range sample[far:] {
		inverted += kernel.Bit(k^flip < sample[i]^flip)
	}
	share = float64(against+falls) / float64(steps+len(sample)-1)
	return share, inverted*10 < (len(sample)-far)*3 && (against > 0 || falls*8 < len(sample))
}
