package comm

import (
	"slices"
	"testing"
)

func onManySizes(body func(Transport)) {
	for _, ranks := range []int{1, 2, 3, 4, 5, 7, 8, 13} {
		Spawn(ranks, body)
	}
}

func sequence(first, n int) []int {
	x := make([]int, n)
	for i := range x {
		x[i] = first + i
	}
	return x
}

func TestBroadcastAndAllgather(t *testing.T) {
	onManySizes(func(c Transport) {
		for root := range c.Size() {
			if got := BroadcastValue(c, root, 10+c.Rank()); got != 10+root {
				t.Errorf("rank %d of %d got %d from rank %d", c.Rank(), c.Size(), got, root)
			}
		}
		if got := Allgather(c, 10+c.Rank()); !slices.Equal(got, sequence(10, c.Size())) {
			t.Errorf("rank %d gathered %v", c.Rank(), got)
		}
	})
}

func TestSumOfShortAndLongVectors(t *testing.T) {
	onManySizes(func(c Transport) {
		for _, n := range []int{0, 1, 255, 256, 1001} {
			x := sequence(c.Rank(), n)
			Sum(c, x)
			for i, got := range x {
				if want := c.Size()*i + c.Size()*(c.Size()-1)/2; got != want {
					t.Errorf("rank %d of %d: element %d of %d is %d, want %d", c.Rank(), c.Size(), i, n, got, want)
					break
				}
			}
		}
	})
}

func TestExchangeCutsUnequalPartsIntoMessages(t *testing.T) {
	const perMessage = 100 // too long to be copied as it is sent
	length := func(from, to int) int { return (3*from + to) % 4 * 1234 }
	onManySizes(func(c Transport) {
		meter, in, want := &Meter{Transport: c}, make([][]int, c.Size()), 0
		for rank := range in {
			in[rank] = make([]int, length(rank, c.Rank()))
			if rank != c.Rank() {
				want += (length(c.Rank(), rank) + perMessage - 1) / perMessage
			}
		}
		Exchange(meter, len(bytesOf(make([]int, perMessage))),
			func(to int) []int { return sequence(100*c.Rank()+to, length(c.Rank(), to)) }, func(from int) []int { return in[from] })
		for from, got := range in {
			if !slices.Equal(got, sequence(100*from+c.Rank(), len(got))) {
				t.Errorf("rank %d of %d got the wrong part from rank %d", c.Rank(), c.Size(), from)
			}
		}
		if meter.Messages != want {
			t.Errorf("rank %d of %d sent %d messages, want %d", c.Rank(), c.Size(), meter.Messages, want)
		}
	})
}
