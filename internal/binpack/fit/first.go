package fit

// First returns the rule that takes the oldest bin with room.
func First(l Limits) Rule { return newScan(l, false) }

// Last returns the rule that takes the newest bin with room.
func Last(l Limits) Rule { return newScan(l, true) }

// fan is the number of children of a node of a scan's tree.
const fan = 4

// A scan finds the first or last bin with room in a tree of maxima. The tree
// lies in one slice: node 0 holds the root's children, and the children of
// entry j of node i are in node fan*i+j+1. Bins that are not open have room -1.
type scan struct {
	counter
	capacity int64
	// mirror numbers the bins from the right.
	mirror bool
	nodes  [][fan]int64
	// The bins are the entries of the last width/fan nodes.
	width int
	most  int64
}

func newScan(l Limits, mirror bool) *scan {
	s := &scan{capacity: l.Capacity, mirror: mirror, most: -1}
	s.grow(l.Expected)
	return s
}

// firstLeaf returns the number of the leftmost bin among all entries.
func (s *scan) firstLeaf() int { return len(s.nodes)*fan - s.width }

// turn maps a bin to its place among the leaves, and back.
func (s *scan) turn(bin int) int {
	if s.mirror {
		return s.width - 1 - bin
	}
	return bin
}

// grow makes room for at least so many bins.
func (s *scan) grow(bins int) {
	old := *s
	for s.width = fan; s.width < bins; {
		s.width *= fan
	}
	s.nodes = make([][fan]int64, (s.width-1)/(fan-1))
	for i := range s.nodes {
		s.nodes[i] = [fan]int64{-1, -1, -1, -1}
	}
	for bin := range s.bins {
		s.set(bin, old.room(bin))
	}
}

func (s *scan) room(bin int) int64 {
	e := uint(s.firstLeaf() + s.turn(bin))
	return s.nodes[e/fan][e%fan]
}

func (s *scan) set(bin int, room int64) {
	nodes := s.nodes
	for e := uint(s.firstLeaf() + s.turn(bin)); ; e = e/fan - 1 {
		node := &nodes[e/fan]
		if node[e%fan] == room {
			return
		}
		node[e%fan] = room
		room = max(node[0], node[1], node[2], node[3])
		if e < fan {
			s.most = room
			return
		}
	}
}

// find returns the leftmost bin that has room for size. There must be one.
func (s *scan) find(size int64) int {
	nodes, i := s.nodes, 0
	for i < len(nodes) {
		node := &nodes[i]
		a := below(node[0], size)
		b := a & below(node[1], size)
		c := b & below(node[2], size)
		i = fan*i + a + b + c + 1
	}
	return s.turn(i - 1 - s.firstLeaf())
}

// add opens a bin for an item.
func (s *scan) add(size int64) int {
	if s.bins == s.width {
		s.grow(s.bins + 1)
	}
	bin := s.open()
	s.set(bin, s.capacity-size)
	return bin
}

// put adds an item to an open bin.
func (s *scan) put(bin int, size int64) int {
	s.set(bin, s.room(bin)-size)
	return bin
}

func (s *scan) Place(sizes []int64, bins []int) {
	for i := 0; i < len(sizes); {
		size := sizes[i]
		var bin int
		if size > s.most {
			bin = s.add(size)
			bins[i] = bin
			i++
			if i == len(sizes) || sizes[i] != size {
				continue
			}
		} else {
			bin = s.find(size)
		}
		// The bins passed over have no room for equal items either.
		room := s.room(bin)
		for ; i < len(sizes) && sizes[i] == size && size <= room; i++ {
			room -= size
			bins[i] = bin
		}
		s.set(bin, room)
	}
}
