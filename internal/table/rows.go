package table

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/run/finite"
)

// Shipped inputs from another kind of host weigh, in each size class, at most as much as
// standIn of its own. Machines agree on more than a few minutes can find out anew, so
// they outweigh a short run, and a long one outweighs them.
const standIn = 40

// An Entry is an observation with the slowdowns that were measured on it, or that
// its smaller version lets us estimate.
type Entry struct {
	*Observation
	Slowdowns Slowdowns
	weight    float64
	shipped   bool
}

// estimate returns a configuration's cost as measured, or else as the smaller
// version suggests, or else NaN.
func (e Entry) estimate(s *Space, c *Configuration, best float64) float64 {
	if slowdown := e.Slowdowns[c]; e.Results[c] == nil && slowdown > 0 && finite.Is(slowdown*best) {
		if best < 0 {
			return best / slowdown
		}
		return best * slowdown
	}
	return s.Cost(e.Results[c])
}

// entriesOf returns an entry for each observation on which something ran.
func (s *Space) entriesOf(observations []*Observation) []Entry {
	type key struct {
		seed uint64
		size int64
	}
	var entries []Entry
	known := map[key]Slowdowns{} // an input's smaller version is measured before it
	for _, o := range observations {
		if !o.Ran() {
			continue
		}
		slowdowns := s.Slowdowns(o, known[key{o.Input.Seed, o.Input.Size / SmallerBy}])
		entries = append(entries, Entry{Observation: o, Slowdowns: slowdowns, weight: 1})
		if s.Shrinks {
			known[key{o.Input.Seed, o.Input.Size}] = slowdowns
		}
	}
	return entries
}

// entries returns the training inputs on which something ran, then the shipped
// ones.
func (h *History) entries() []Entry {
	entries := h.sinceLandmarks(h.Space.entriesOf(h.Training))
	entries = append(entries, h.shippedEntries()...)
	// Dear classes have few inputs and matter as much as the cheap ones. Making
	// up for all of that would let single noisy inputs decide.
	total, sum := weightByClass(entries), 0.0
	for i := range entries {
		entries[i].weight /= math.Sqrt(total[ClassOf(entries[i].Input.Size)])
		sum += entries[i].weight
	}
	for i := range entries {
		entries[i].weight *= float64(len(entries)) / sum
	}
	return entries
}

func weightByClass(entries []Entry) map[int]float64 {
	total := map[int]float64{}
	for _, e := range entries {
		total[ClassOf(e.Input.Size)] += e.weight
	}
	return total
}

func (h *History) shippedEntries() []Entry {
	if h.Prior == nil {
		return nil
	}
	entries := h.Space.entriesOf(h.Prior.observations)
	count := weightByClass(entries)
	for i := range entries {
		e := &entries[i]
		e.shipped = true
		if h.Prior.Host != h.Host {
			e.weight = min(1, standIn/count[ClassOf(e.Input.Size)])
		}
	}
	return entries
}

// sinceLandmarks leaves out the inputs from before the first landmarks, once there
// are enough others. The best of poor baselines would pass for the best there is
// on them, and teach the learners to choose it.
func (h *History) sinceLandmarks(entries []Entry) []Entry {
	if h.Space.GoodBaselines || !h.Space.Draws {
		return entries
	}
	later := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
		return !slices.ContainsFunc(h.Landmarks, func(l Landmark) bool { return e.Results[l.Configuration] != nil })
	})
	if len(later) < max(LeastToLearn, len(entries)/3) {
		return entries
	}
	return later
}

// Largest returns the size of the largest input that is learned from.
func (h *History) Largest() (size int64) {
	for _, e := range h.entries() {
		size = max(size, e.Input.Size)
	}
	return size
}
