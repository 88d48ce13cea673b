package fit

// First returns the rule that takes the oldest bin with room.
func First(t Task) Rule { return newScan(t, false) }

// Last returns the rule that takes the newest bin with room.
func Last(t Task) Rule { return newScan(t, true) }

// A scan takes the first or last bin with room. Most small items go to the
// newest bin, so that one stays out of the tree that holds the others.
type scan struct {
	progress
	older maxima
	room  int64 // in the newest bin
}

func newScan(t Task, last bool) *scan {
	s := &scan{progress: progress{Task: t}, older: maxima{mirror: last, most: -1}, room: -1}
	s.older.grow(t.Expected, 0)
	return s
}

func (s *scan) Place(end int) {
	sizes, bins := s.step(end)
	older, room := &s.older, s.room
	for i := 0; i < len(sizes); {
		// The newest bin takes the items that are above this size.
		floor := older.most
		if older.mirror {
			floor = -1
		}
		for newest := s.bins - 1; i < len(sizes) && sizes[i] > floor && sizes[i] <= room; i++ {
			room -= sizes[i]
			bins[i] = newest
		}
		if i == len(sizes) {
			break
		}
		size := sizes[i]
		if size > older.most {
			if room >= s.Smallest {
				older.add(s.bins-1, room)
			}
			room, bins[i] = s.Capacity-size, s.open()
			i++
			continue
		}
		// The bins passed over have no room for equal items either.
		bin := older.find(size)
		left := older.room(bin)
		for ; i < len(sizes) && sizes[i] == size && size <= left; i++ {
			left -= size
			bins[i] = bin
		}
		if left < s.Smallest {
			left = -1
		}
		older.set(bin, left)
	}
	s.room = room
}

// fan is the number of children of a node of maxima.
const fan = 4

// maxima is a tree over the rooms of bins. It lies in one slice: node 0 holds
// the root's children, and the children of entry j of node i are in node
// fan*i+j+1. Bins that are full or not open have room -1.
type maxima struct {
	// mirror numbers the bins from the right.
	mirror bool
	nodes  [][fan]int64
	// The bins are the entries of the last width/fan nodes.
	width int
	most  int64
}

// firstLeaf returns the number of the leftmost bin among all entries.
func (m *maxima) firstLeaf() int { return len(m.nodes)*fan - m.width }

// turn maps a bin to its place among the leaves, and back.
func (m *maxima) turn(bin int) int {
	if m.mirror {
		return m.width - 1 - bin
	}
	return bin
}

// grow makes room for at least so many bins, and keeps the first of them.
func (m *maxima) grow(bins, keep int) {
	old := *m
	for m.width = fan; m.width < bins; {
		m.width *= fan
	}
	m.nodes = make([][fan]int64, (m.width-1)/(fan-1))
	for i := range m.nodes {
		m.nodes[i] = [fan]int64{-1, -1, -1, -1}
	}
	for bin := range keep {
		m.set(bin, old.room(bin))
	}
}

func (m *maxima) room(bin int) int64 {
	e := uint(m.firstLeaf() + m.turn(bin))
	return m.nodes[e/fan][e%fan]
}

// add enters a bin that is newer than all others.
func (m *maxima) add(bin int, room int64) {
	if bin >= m.width {
		m.grow(bin+1, m.width)
	}
	nodes := m.nodes
	for e := uint(m.firstLeaf() + m.turn(bin)); nodes[e/fan][e%fan] < room; e = e/fan - 1 {
		nodes[e/fan][e%fan] = room
		if e < fan {
			m.most = max(m.most, room)
			return
		}
	}
}

func (m *maxima) set(bin int, room int64) {
	nodes := m.nodes
	for e := uint(m.firstLeaf() + m.turn(bin)); ; e = e/fan - 1 {
		node := &nodes[e/fan]
		if node[e%fan] == room {
			return
		}
		node[e%fan] = room
		room = max(node[0], node[1], node[2], node[3])
		if e < fan {
			m.most = room
			return
		}
	}
}

// find returns the leftmost bin that has room for size. There must be one.
func (m *maxima) find(size int64) int {
	nodes, i := m.nodes, 0
	for i < len(nodes) {
		node := &nodes[i]
		a := below(node[0], size)
		b := a & below(node[1], size)
		c := b & below(node[2], size)
		i = fan*i + a + b + c + 1
	}
	return m.turn(i - 1 - m.firstLeaf())
}
