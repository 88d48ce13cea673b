package fit

// Modified returns modified first fit decreasing (Johnson and Garey, 1985), for
// sizes in falling order.
//
// Items above a half get a bin each, and those above a third join them where
// they fit. The bins left with one item, emptiest first, then each get a pair
// of items above a sixth: the smallest, and the largest that still fits. All
// others go by first fit.
func Modified(t Task) Rule {
	r, sizes := newFalling(t), t.Sizes
	large := firstWithin(sizes, t.Capacity/2, 0)
	medium := firstWithin(sizes, t.Capacity/3, large)
	rooms, near := make([]int64, large), medium
	for bin := range rooms {
		rooms[bin] = t.Capacity - r.put(bin, r.open())
		near = firstWithin(sizes, rooms[bin], near)
		if i := r.left.next(near); i < medium {
			rooms[bin] -= r.put(i, bin)
		}
	}
	r.addPairs(rooms, medium, firstWithin(sizes, t.Capacity/6, medium)-1)
	r.placed = large
	for bin, room := range rooms {
		r.fill(bin, room)
	}
	return r
}

// addPairs gives pairs of the items from first to last to the bins that hold
// only their large item.
func (r *falling) addPairs(rooms []int64, first, last int) {
	// The bins come with falling room, and the smallest item only rises. So an
	// item that was too large once stays so, and two ends close in.
	for bin := len(rooms) - 1; bin >= 0; bin-- {
		if rooms[bin] != r.Capacity-r.Sizes[bin] {
			continue
		}
		for first < last && r.Sizes[first] > rooms[bin]-r.Sizes[last] {
			first++
		}
		if first >= last {
			return
		}
		rooms[bin] -= r.put(first, bin) + r.put(last, bin)
		first, last = first+1, last-1
	}
}
