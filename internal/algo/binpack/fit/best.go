package fit

// Best returns the rule that takes the fullest bin with room.
func Best(t Task) Rule { return &best{progress: progress{Task: t}, nodes: make([]node, 1)} }

// order is the most entries of a node.
const order = 16

// A node of a B+ tree lists entries by rising room. In a leaf an entry is a
// bin. Elsewhere it is a child, and the most room below it.
type node struct {
	room [order]int64
	link [order]int
	n    int
}

// search returns the number of entries with less room than size.
func (nd *node) search(size int64) int {
	at := 0
	for _, room := range nd.room[:nd.n] {
		at += below(room, size)
	}
	return at
}

func (nd *node) most() int64 { return nd.room[nd.n-1] }

func (nd *node) insert(at int, room int64, link int) {
	copy(nd.room[at+1:], nd.room[at:nd.n])
	copy(nd.link[at+1:], nd.link[at:nd.n])
	nd.room[at], nd.link[at] = room, link
	nd.n++
}

func (nd *node) remove(at int) {
	copy(nd.room[at:], nd.room[at+1:nd.n])
	copy(nd.link[at:], nd.link[at+1:nd.n])
	nd.n--
}

// best keeps the bins in a B+ tree. Nodes are split when full and dropped when
// empty, but never merged: the height is still logarithmic in the insertions.
type best struct {
	progress
	nodes        []node
	free         []int
	root, height int // the leaves have height 0
}

func (r *best) Place(end int) {
	sizes, bins := r.step(end)
	for i := 0; i < len(sizes); {
		size := sizes[i]
		var b openBin
		if root := &r.nodes[r.root]; root.n == 0 || root.most() < size {
			b = openBin{r.Capacity, r.open()}
		} else {
			b = r.take(r.root, r.height, size)
			for r.height > 0 && root.n == 1 {
				r.free = append(r.free, r.root)
				r.root, r.height = root.link[0], r.height-1
				root = &r.nodes[r.root]
			}
		}
		// It stays the fullest bin with room for equal items.
		for ; i < len(sizes) && sizes[i] == size && size <= b.room; i++ {
			b.room -= size
			bins[i] = b.bin
		}
		if b.room >= r.Smallest {
			r.add(b)
		}
	}
}

// take removes the fullest bin with room for size from below a node.
func (r *best) take(i, height int, size int64) openBin {
	nd := &r.nodes[i]
	at := nd.search(size)
	if height == 0 {
		b := openBin{nd.room[at], nd.link[at]}
		nd.remove(at)
		return b
	}
	b := r.take(nd.link[at], height-1, size)
	if child := &r.nodes[nd.link[at]]; child.n > 0 {
		nd.room[at] = child.most()
	} else {
		r.free = append(r.free, nd.link[at])
		nd.remove(at)
	}
	return b
}

// add inserts a bin, and splits the full nodes on its way down.
func (r *best) add(b openBin) {
	if r.nodes[r.root].n == order {
		root := r.newNode()
		r.nodes[root].insert(0, r.nodes[r.root].most(), r.root)
		r.root, r.height = root, r.height+1
	}
	i := r.root
	for range r.height {
		at := min(r.nodes[i].search(b.room), r.nodes[i].n-1)
		if r.nodes[r.nodes[i].link[at]].n == order {
			r.split(i, at)
			at += below(r.nodes[i].room[at], b.room)
		}
		nd := &r.nodes[i]
		nd.room[at] = max(nd.room[at], b.room)
		i = nd.link[at]
	}
	leaf := &r.nodes[i]
	leaf.insert(leaf.search(b.room), b.room, b.bin)
}

// split halves a child of node i.
func (r *best) split(i, at int) {
	added := r.newNode()
	parent := &r.nodes[i]
	left, right := &r.nodes[parent.link[at]], &r.nodes[added]
	left.n, right.n = order/2, order/2
	copy(right.room[:], left.room[order/2:])
	copy(right.link[:], left.link[order/2:])
	parent.room[at] = left.most()
	parent.insert(at+1, right.most(), added)
}

func (r *best) newNode() int {
	if last := len(r.free) - 1; last >= 0 {
		i := r.free[last]
		r.free, r.nodes[i].n = r.free[:last], 0
		return i
	}
	r.nodes = append(r.nodes, node{})
	return len(r.nodes) - 1
}
