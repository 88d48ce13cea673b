// Package gemm multiplies matrices. It checks a call, asks the predictor for a
// plan, and shares the work out.
//
// The layers below are block, the cache-blocked driver; cyclic, the algorithms
// for a grid of ranks; and kernel.
//
// A wrong prediction is cheap on a lopsided product: packed, packb and matvec then
// work as skinny does, where they would transpose or reread a large operand.
//
// # Parameters
//
//	workers, grain            one or many; the least work for a worker
//	kernels                   the kernel set; the preferred one stands in for one that cannot run
//	split                     what workers share: m, n, k, or any (the squarest boxes of C, or a very long k)
//	kernel                    the register tile: tall, wide, or fit, whichever wastes less at the edges
//	depth, panel              steps of k in a block, in percent of the lines of L1; percent of L2 for a block of B
//	tasks                     the most tasks for a worker
//	rows, rows_packing, cols  the least rows of a task, those of one that packs B, and its least columns
//	deep, deep_stream, seam   for any: how long k must be to be split; the cost of cutting C's rows
//	hold, turned              percent of L3 for a block of A; rows in a block of a transposed C
//	brief, brief_panel        up to so many rows, B is prefetched, in blocks of this percent of panel
//	streams                   rows of the larger operand that are read side by side
//	row_streams, ways, ahead  the most of those for a row of C, and in a cache set; bytes prefetched
//	stream_b, stream_c        percent of L1 for a block of those rows, and of L2 for one of C
//	reuse, reuse_aligned      the most tiles that use an unpacked element; the same at power-of-two strides
//	outer                     outer products that rank1 adds at a time
//	stencil, block            the grid of ranks, from one row (0) to one column (100); the side of a dealt block
//
// # Attributes
//
//	m, n, k           C is m×n, and each element has k terms
//	thin, long        the lesser and the greater of m and n
//	k_by_long         k divided by long
//	work              float64 multiply-adds, plus a charge for the matrices' bytes
//	type, processors  the element type; the workers allowed
//	trans_a, trans_b  whether the operand is transposed
//	row_bytes         the bytes in a row of C
//	b_in_l1           B in percent of L1
//	larger_in_l2      the larger operand in percent of L2
//	along_k           whether that operand's elements are adjacent along k
//	alignment         the greatest power of two that divides its stride in bytes
package gemm
