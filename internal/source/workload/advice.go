package workload

const (
	// Packing or preparing pays only over many calls.
	leastCalls = 16
	// Up to smallSide, checks and decisions are much of a product's time.
	smallSide = 32
	// Up to fewRows of A, so is reading a B that is not laid out for the kernels.
	fewRows, leastPackedB = 128, 128 * 128
	// From leastKeyed elements, a sort by keys beats one by comparisons.
	leastKeyed = 64
)

// Advice names a function that would do the call's work faster, or is empty.
func (c *Call) Advice() string {
	k, f := c.Kind, c.Kind.Fields
	switch k.Function() {
	case "MatMul", "Gemm":
		switch {
		case k.Calls < leastCalls || !k.isProduct() || f.Int("trans_a") != 0 || f.Int("scales") != 0:
		case max(f.Int("m"), f.Int("n"), f.Int("k")) <= smallSide && f.Int("trans_b") == 0:
			return "the shape is small and comes again: Prepare it once, or pass many products to MatMulBatch"
		case k.Repeats > k.Calls/2 && f.Int("m") <= fewRows && f.Float("n")*f.Float("k") >= leastPackedB:
			return "the same B comes again: Pack it once, and call MatMulPacked"
		}
	case "Pack":
		if k.Calls >= leastCalls && k.Repeats > k.Calls/2 {
			return "the same B is packed again and again: keep what Pack returns"
		}
	case "SortFunc", "SortStableFunc":
		if f.Int("size") >= leastKeyed {
			return "if the comparison is of numbers, strings or times in the elements, SortByKey or SortByKeys is several times faster"
		}
	case "PartialSortFunc":
		if f.Int("size") >= leastKeyed {
			return "if the comparison is of one number in the elements, ArgPartialSort on those numbers is faster"
		}
	}
	return ""
}
