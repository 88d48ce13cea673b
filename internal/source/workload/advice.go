package workload

const (
	// Packing, preparing and batching pay only over many calls.
	leastCalls = 16
	// Up to tinySide, checks are much of a product's time. Up to smallSide, it has one worker.
	tinySide, smallSide = 16, 64
	// Up to fewRows of A, much of it goes to reading a B that is not laid out for the kernels.
	fewRows, leastPackedB = 64, 256 * 256
	// From leastKeyed elements, a sort by keys beats one by comparisons.
	leastKeyed = 64
)

// Advice names a function that would do the call's work faster, or is empty.
func (c *Call) Advice() string {
	k, f := c.Kind, c.Kind.Fields
	side, sameB := max(f.Int("m"), f.Int("n"), f.Int("k")), k.Calls >= leastCalls && k.Repeats > k.Calls/2
	switch k.Function() {
	case "MatMul", "Gemm":
		switch {
		case k.Calls < leastCalls || !k.isProduct() || f.Int("trans_a") != 0 || f.Int("scales") != 0:
		case sameB && f.Int("m") <= fewRows && f.Float("n")*f.Float("k") >= leastPackedB:
			return "the same B comes again: Pack it once, and call MatMulPacked"
		case f.Int("trans_b") != 0:
		case side <= tinySide:
			return "the shape is tiny and comes again: Prepare it once, or pass many products to MatMulBatch"
		case side <= smallSide && f.Int("processors") > 1:
			return "each has one core: if they are independent, MatMulBatch spreads them over all"
		}
	case "Pack":
		if sameB {
			return "the same B is packed again and again: keep what Pack returns"
		}
	case "SortFunc", "SortStableFunc":
		if f.Int("size") >= leastKeyed {
			return "if the comparison is of numbers, strings or times in the elements, SortByKey or SortByKeys is faster"
		}
	}
	return ""
}
