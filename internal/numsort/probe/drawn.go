package probe

// MostDrawn is the most keys that [PresortednessOf] takes.
const MostDrawn = mostSample

// PresortednessOf returns the statistic [Presortedness] of a sample that the caller
// has drawn, in the order of the input. It overwrites keys, which must not be empty.
func PresortednessOf(keys []int64) float64 { return presortedness(keys) }
