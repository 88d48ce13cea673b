package fit

// Next returns the rule that tries only the newest bin.
func Next(t Task) Rule { return &next{progress{Task: t}, -1} }

type next struct {
	progress
	room int64
}

func (r *next) Place(end int) {
	sizes, bins := r.step(end)
	room, bin, capacity := r.room, r.bins-1, r.Capacity
	for i, size := range sizes {
		full := (room - size) >> 63 // all ones or none: the end of a bin is hard to foresee
		room += (capacity-room)&full - size
		bin -= int(full)
		bins[i] = bin
	}
	r.room, r.bins = room, bin+1
}
