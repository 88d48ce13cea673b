package sorting

import "github.com/attune/attune/internal/algo/sort/numbers/kernel"

// sampleSort sorts each rank's keys, finds exact splitters by repeated sampling,
// sends every key straight to its rank, and merges what arrives.
func sampleSort[K kernel.Key](j *job[K]) {
	received := j.borrow(len(j.out))
	defer received.Release()
	j.sort(j.x)
	borders := make([]border, j.Size()-1)
	for i := range borders {
		borders[i] = border{local: span{0, len(j.x)}, global: span{0, j.Total()}}
	}
	j.merge(j.out, received.S, j.deliver(j.split(borders), received.S))
}
