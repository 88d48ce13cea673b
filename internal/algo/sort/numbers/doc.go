// Package numbers sorts numbers. It holds the dispatcher: early exits, then the
// predictor's first applicable plan, run on the numbers' bits.
//
// The shipped predictor is a tree, which package shipped holds; AVX-512 has its own.
//
// # Parameters
//
// Those of one algorithm, such as least_run, are the fields of [algo.Plan]. Besides:
//
//   - part1, part1_upto and part2 choose the algorithm of recursive calls: part1 up
//     to part1_upto keys, and part2 above. For radix and inplace they start with bucket.
//   - passes says at which digit radix passes begin: lsd or msd.
//   - kernels is the set that partitions, merges and runs the networks: vector for the
//     preferred one, or avx2 or avx512 where an install found the other faster. Passes
//     that only scan always use the preferred set. plain marks what was measured
//     without vectors.
//
// # Attributes
//
// The free ones are size, type, processors, cache (the bytes of L2) and warm (whether
// scratch is at hand). Package probe defines the sampled ones:
//
//   - bends, disorder, order, monotone and ties say whether there is any order, how
//     much lies in long runs, and how often neighbours are equal.
//   - strays, inversions and pieces say how many keys go against the trend, and how
//     many runs there are.
//   - descents and reach say how often neighbours are out of order, and how far they
//     are from their places.
//   - window, sparsity, skew, outliers and distinct say how many values most keys lie
//     among, and how evenly.
//   - range, duplication, presortedness, sortedness, runs, deviation, testsort and
//     turns are each a [probe.Statistic], with three levels.
package numbers
