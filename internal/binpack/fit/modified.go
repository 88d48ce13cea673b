package fit

import "sort"

// Modified returns modified first fit decreasing (Johnson and Garey, 1985) for
// the given sizes, which must be in falling order. The rule must then be given
// exactly those.
//
// Items above a half get a bin each, and those above a third join them where
// they fit. The bins left with one item, emptiest first, then each get a pair
// of items above a sixth: the smallest, and the largest that still fits. All
// others go by first fit.
func Modified(l Limits, sizes []int64) Rule {
	above := func(limit int64) int { return sort.Search(len(sizes), func(i int) bool { return sizes[i] <= limit }) }
	large, medium, small := above(l.Capacity/2), above(l.Capacity/3), above(l.Capacity/6)
	r := &modified{scan: newScan(l, false), early: make([]int, small)}
	for i, size := range sizes[:large] {
		r.early[i] = r.add(size)
	}
	for i := large; i < small; i++ {
		r.early[i] = unplaced
		if i < medium && sizes[i] <= r.most {
			r.early[i] = r.put(r.find(sizes[i]), sizes[i])
		}
	}
	r.addPairs(sizes[:large], sizes[medium:small], r.early[medium:])
	return r
}

const unplaced = -1

type modified struct {
	*scan
	// early holds the bins of the items above a sixth that are yet to be
	// reported, or unplaced.
	early []int
}

func (r *modified) addPairs(large, small []int64, bins []int) {
	// The bins come with falling room, and the smallest item only rises. So an
	// item that was too large once stays so, and two ends close in.
	first, last := 0, len(small)-1
	for bin := len(large) - 1; bin >= 0; bin-- {
		room := r.room(bin)
		if room != r.capacity-large[bin] {
			continue
		}
		for first < last && small[first] > room-small[last] {
			first++
		}
		if first >= last {
			return
		}
		bins[first], bins[last] = bin, r.put(bin, small[first]+small[last])
		first, last = first+1, last-1
	}
}

func (r *modified) Place(sizes []int64, bins []int) {
	n := copy(bins[:len(sizes)], r.early)
	r.early = r.early[n:]
	for i := range n {
		if bins[i] == unplaced {
			r.scan.Place(sizes[i:i+1], bins[i:i+1])
		}
	}
	r.scan.Place(sizes[n:], bins[n:])
}
