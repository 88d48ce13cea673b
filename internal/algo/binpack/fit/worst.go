package fit

// Worst returns the rule that takes the emptiest bin, and the oldest of those.
func Worst(t Task) Rule { return newWorst(t, false) }

// AlmostWorst returns the rule that takes the second emptiest bin, or the
// emptiest if only that has room.
func AlmostWorst(t Task) Rule { return newWorst(t, true) }

func newWorst(t Task, almost bool) *worst {
	return &worst{progress: progress{Task: t}, heap: make([]openBin, 0, t.Expected), almost: almost}
}

type openBin struct {
	room int64
	bin  int
}

// after returns 1 if a comes after b in a heap, and else 0.
func (a openBin) after(b openBin) int {
	return below(a.room-int64(below(int64(b.bin), int64(a.bin))), b.room)
}

// worst keeps the bins in a binary heap, the emptiest on top.
type worst struct {
	progress
	heap   []openBin
	almost bool
}

func (r *worst) Place(end int) {
	sizes, bins := r.step(end)
	for i := 0; i < len(sizes); {
		h, size := r.heap, sizes[i]
		if len(h) == 0 || h[0].room < size {
			b := openBin{r.Capacity, r.open()}
			i += r.run(&b, sizes[i:], bins[i:], r.roomAt(0))
			r.push(b)
			continue
		}
		second := 1
		if len(h) > 2 {
			second += h[1].after(h[2])
		}
		top, rival := 0, r.roomAt(second)
		if r.almost && rival >= size {
			top, rival = second, r.Capacity
		}
		b := h[top]
		i += r.run(&b, sizes[i:], bins[i:], rival)
		r.lower(top, b)
	}
}

// roomAt returns the room at a place of the heap, or -1 past its end.
func (r *worst) roomAt(i int) int64 {
	if i >= len(r.heap) {
		return -1
	}
	return r.heap[i].room
}

// run gives b the first item, and those after it for which b is sure to be the
// choice, if the emptiest other bin has room rival. It returns their number.
func (r *worst) run(b *openBin, sizes []int64, bins []int, rival int64) int {
	room, floor := b.room-sizes[0], int64(-1)
	if r.almost {
		floor = rival
	}
	bins[0] = b.bin
	n := 1
	for ; n < len(sizes) && room > rival && sizes[n] > floor && sizes[n] <= room; n++ {
		room -= sizes[n]
		bins[n] = b.bin
	}
	b.room = room
	return n
}

func (r *worst) push(b openBin) {
	if b.room >= r.Smallest {
		r.heap = append(r.heap, b)
		r.lift(len(r.heap)-1, 0, b)
	}
}

// lift puts b in the hole at i, or as far above it as it belongs, up to top.
func (r *worst) lift(i, top int, b openBin) {
	h := r.heap
	for i > top && h[(i-1)/2].after(b) != 0 {
		h[i] = h[(i-1)/2]
		i = (i - 1) / 2
	}
	h[i] = b
}

// lower replaces the bin at top, which is 0 or one of its children, with a
// fuller one. That mostly belongs near the leaves, so the hole goes all the way
// down first.
func (r *worst) lower(top int, b openBin) {
	h := r.heap
	if b.room < r.Smallest {
		b, h = h[len(h)-1], h[:len(h)-1]
		r.heap = h
		if top == len(h) {
			return
		}
	}
	i := top
	for child := 2*i + 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) {
			child += h[child].after(h[child+1])
		}
		h[i] = h[child]
		i = child
	}
	r.lift(i, top, b)
}
