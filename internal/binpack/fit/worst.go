package fit

// Worst returns the rule that takes the emptiest bin, and the oldest of those.
func Worst(l Limits) Rule { return &worst{Limits: l, heap: make([]openBin, 0, l.Expected)} }

// AlmostWorst returns the rule that takes the second emptiest bin, or the
// emptiest if only that has room.
func AlmostWorst(l Limits) Rule {
	return &worst{Limits: l, heap: make([]openBin, 0, l.Expected), almost: true}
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
	counter
	Limits
	heap   []openBin
	almost bool
}

func (r *worst) Place(sizes []int64, bins []int) {
	for i, size := range sizes {
		h := r.heap
		if len(h) == 0 || h[0].room < size {
			bins[i] = r.open()
			r.push(openBin{r.Capacity - size, bins[i]})
			continue
		}
		at := 0
		if r.almost && len(h) > 1 {
			second := 1
			if len(h) > 2 {
				second += h[1].after(h[2])
			}
			if h[second].room >= size {
				at = second
			}
		}
		bins[i] = h[at].bin
		r.lower(at, openBin{h[at].room - size, h[at].bin})
	}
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
		if r.heap = h; top == len(h) {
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
