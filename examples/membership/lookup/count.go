package lookup

// Count takes the way that was fastest on inputs like this one.
func Count(set, queries []int) int {
	switch predict_Membership_Algorithm(len(set), len(queries), func(level int) float64 { return Order(set, level) }) {
	case "scan":
		return scan(set, queries)
	case "search":
		return search(set, queries)
	}
	return hash(set, queries)
}
