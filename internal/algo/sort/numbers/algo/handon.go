package algo

import (
	"runtime"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/scratch"
)

// giveUpOrder sorts keys that lack the order which was expected. Those of few values
// are the likeliest to have feigned it.
func giveUpOrder[K kernel.Key](x []K, j Job) {
	if !plainlyDense(x) || !handOn(x, j, byCounting{}, tryCounting) {
		giveUp(x, j)
	}
}

// plainlyDense reports whether a few keys suggest that each value comes several times.
func plainlyDense[K kernel.Key](x []K) bool {
	var sample [16]K
	if len(x) < 4*leastChunkKeys {
		return false
	}
	quick.Sample(sample[:], x)
	return kernel.SurveyFew(sample[:]).Span() < uint64(len(x)/4)
}

func tryCounting[K kernel.Key](x []K, j Job) bool {
	countingSort(x, j)
	return true
}

// giveUp sorts keys that suit no special algorithm: by quicksort, but where
// partitions are slow, by radix sort if its scratch can be spared.
func giveUp[K kernel.Key](x []K, j Job) {
	slow := !kernel.Vector() || FewLanes(len(x), kernel.Size[K]())
	if !slow || !handOn(x, j, byRadix{}, tryRadix) {
		quickSort(x, j)
	}
}

// FewLanes reports whether vectors are too narrow for partitions to pay on n keys of a size.
// NEON holds two 64-bit keys, and by llvm-mca's counts radix sort is ahead from some
// thousands of those on.
func FewLanes(n, size int) bool { return runtime.GOARCH == "arm64" && size == 8 && n >= 4096 }

func tryRadix[K kernel.Key](x []K, j Job) bool {
	radixSort(x, j)
	return true
}

// handOn tries another algorithm if its scratch can be spared, and reports whether
// that sorted x.
func handOn[K kernel.Key](x []K, j Job, to interface{ need(n, size int, j Job) int }, try func([]K, Job) bool) bool {
	need := to.need(len(x), kernel.Size[K](), j)
	if need > j.Spare || !scratch.Affordable(need) {
		return false
	}
	j.Spare -= need
	return try(x, j)
}
