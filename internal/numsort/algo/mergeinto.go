package algo

import "github.com/attune/attune/internal/numsort/kernel"

// MergeInto merges the sorted runs of x between consecutive starts into out, which
// is as long. There must be at least one run. It leaves x in disorder.
func MergeInto[K kernel.Key](workers int, out, x []K, starts []int) {
	mergeRuns(workers, x, out, starts, true)
}
