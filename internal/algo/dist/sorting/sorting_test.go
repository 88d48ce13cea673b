package sorting

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/internal/run/dispatch"
)

// sortShares sorts the shares in place, and returns what each rank sent.
func sortShares(t *testing.T, configuration dispatch.Configuration, shares [][]int64) []comm.Traffic {
	t.Helper()
	want, sent := slices.Sorted(slices.Values(slices.Concat(shares...))), make([]comm.Traffic, len(shares))
	err := dist.Run(len(shares), func(w *dist.World) error {
		meter, o := &comm.Meter{Transport: w.Transport}, call.Defaults()
		shares[w.Rank()] = Sort(&dist.World{Transport: meter, Processors: 1}, shares[w.Rank()], &o, Problem.Plan(configuration))
		sent[w.Rank()] = meter.Traffic
		return nil
	})
	if err != nil || !slices.Equal(slices.Concat(shares...), want) {
		t.Fatalf("%v on %d ranks: not sorted (%v)", configuration, len(shares), err)
	}
	return sent
}

func sharesOf(ranks, each int, key func(rank, i int) int64) [][]int64 {
	shares := make([][]int64, ranks)
	for rank := range shares {
		for i := range each {
			shares[rank] = append(shares[rank], key(rank, i))
		}
	}
	return shares
}

// By the 0-1 principle these are the hardest inputs, and the columns the shortest.
func TestColumnSortOfZerosAndOnes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		ranks := 2 + rng.IntN(5)
		each := 2*columnOverlap(ranks) + rng.IntN(ranks)
		zeros := make([]int, ranks)
		for rank := range zeros {
			zeros[rank] = rng.IntN(each + 1)
		}
		sortShares(t, dispatch.Use("column"), sharesOf(ranks, each, func(rank, i int) int64 { return int64(min(1, max(0, i+1-zeros[rank]))) }))
	}
}

func TestSplittersTakeFewRoundsOnAnyInput(t *testing.T) {
	const ranks, each, messagesInARound, mostRounds = 8, 1 << 12, 6, 20
	for name, key := range map[string]func(rank, i int) int64{
		"equal":       func(_, _ int) int64 { return 7 },
		"reversed":    func(rank, i int) int64 { return int64(-rank*each - i) },
		"interleaved": func(rank, i int) int64 { return int64(i*ranks + rank) },
		"nested":      func(rank, i int) int64 { return int64(i-each/2) << (6 * rank) },
	} {
		if sent := sortShares(t, dispatch.Use("sample"), sharesOf(ranks, each, key)); sent[0].Messages > 3*ranks+messagesInARound*mostRounds {
			t.Errorf("%s keys took %d messages", name, sent[0].Messages)
		}
	}
}

func TestRadixSortMovesNoKeysOfFewValues(t *testing.T) {
	const each = 1 << 14
	shares := sharesOf(4, each, func(rank, i int) int64 { return math.MinInt64 + int64((i*7+rank)%100)<<57 })
	if sent := sortShares(t, dispatch.Use("radix"), shares); sent[0].Bytes > each/4 {
		t.Errorf("sent %d bytes", sent[0].Bytes)
	}
}

func TestMessageSizeIsObeyed(t *testing.T) {
	const each = 1 << 15 // all of which go to the other rank
	reversed := func(rank, i int) int64 { return int64(-rank*each-i) * 1001 }
	for _, algorithm := range Algorithms {
		count := func(message int) int {
			return sortShares(t, dispatch.Use(algorithm).With("message", message), sharesOf(2, each, reversed))[0].Messages
		}
		if more, want := count(16<<10)-count(32<<10), 8*each/(32<<10); more != want {
			t.Errorf("%s: halving the messages made %d more, want %d", algorithm, more, want)
		}
	}
}
