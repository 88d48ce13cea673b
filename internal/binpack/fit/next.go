package fit

// Next returns the rule that tries only the newest bin.
func Next(l Limits) Rule { return &next{capacity: l.Capacity, room: -1} }

type next struct {
	counter
	capacity, room int64
}

func (r *next) Place(sizes []int64, bins []int) {
	room, bin, capacity := r.room, r.bins-1, r.capacity
	bins = bins[:len(sizes)]
	for i, size := range sizes {
		if size > room {
			room = capacity
			bin++
		}
		room -= size
		bins[i] = bin
	}
	r.room, r.bins = room, bin+1
}
