// Package set is the contract between the number sorts and their vector kernels.
//
// Sizes are in bytes. A kernel keeps no pointer, touches no memory that its
// contract does not name, and returns with the upper halves of the registers clear.
package set

// The units that kernels work in, whatever the width of their registers.
const (
	RowBytes    = 32
	StrideBytes = 4 * RowBytes // what the scanning kernels take at a time
	BlockBytes  = 8 * RowBytes // what the partition kernels take at a time

	// The most that Keys.Masked sorts, and the most that it recodes.
	MaskedBytes  = 2048
	RecodedBytes = 1024
)

// A Set holds all the kernels of one instruction set.
type Set struct {
	// Keys holds the kernels for signed keys of 32 bits, and of 64.
	Keys [2]Keys
	// NetworkFloat is Network for 64-bit keys each of which, plus bias, is the bits
	// of a positive normal float64. It is nil where it would be no faster.
	NetworkFloat func(x *byte, rows int, bias int64)
	// Narrow sets packed[i] = int32((wide[i]-base) >> shift), from first to last.
	// Widen undoes that, from last to first. n is a positive multiple of 8.
	Narrow, Widen func(wide, packed *byte, n int, base, shift int64)
	// Tag is Narrow, but puts i in the bits that are set in mask.
	Tag func(wide, packed *byte, n int, base, shift, mask int64)
	// Extend16 sets wide[i] = int32(short[i]) ^ flip, and Truncate16 undoes that.
	// n is a positive multiple of 16.
	Extend16, Truncate16 func(short, wide *byte, n int, flip int64)
}

// Keys holds the kernels for one width of key.
type Keys struct {
	// Partition moves the keys above pivot to the end, and returns the bytes
	// before them. size is at least two blocks.
	Partition func(x *byte, size int, pivot int64) int
	// PartitionBlocks carries a partition on for a positive, even number of blocks.
	// Four blocks of room must be free in all. ends holds
	// offsets from x: the end of the low keys, both ends of the unread keys, and
	// the start of the high keys.
	PartitionBlocks func(x *byte, ends *[4]int, blocks int, pivot int64)
	// PartitionRecoded is PartitionBlocks by what the kernel.Recoding at r maps the
	// keys to. They keep their bits. It may be nil.
	PartitionRecoded func(x *byte, ends *[4]int, blocks int, pivot int64, r *byte)
	// Network sorts 4, 8, 12, 16, 20, 24 or 32 rows.
	Network func(x *byte, rows int)
	// Padded, unless nil, sorts from one row to so many rows of keys, by what the
	// kernel.Recoding at r makes of them. That adds nothing before it flips.
	Padded func(x *byte, size, rows int, r *byte)
	// Masked takes the place of both in a set that has masks. It sorts any size > 0,
	// by what the kernel.Recoding at r makes of the keys unless r is nil.
	Masked func(x *byte, size int, r *byte)
	// Merge writes the least strides > 0 strides of two sorted sequences, each at
	// least that long, and returns the bytes taken from a.
	Merge func(out, a, b *byte, strides int) int
	// MergeFew merges until less than a stride of many or nothing of few is left,
	// and returns the bytes taken from each. Both have that much at first.
	MergeFew func(out, many, few *byte, manySize, fewSize int) (fromMany, fromFew int)
	// Survey returns the least and greatest key of whole strides, and the bits in
	// which any key differs from the first.
	Survey func(x *byte, size int) (lo, hi, differ int64)
	// Recode applies the kernel.Recoding at r to whole strides.
	Recode func(x *byte, size int, r *byte)
	// Ascending returns the bytes of the leading strides in which no key, once
	// recoded, is above the next. It reads one key past size. AscendingInt is the
	// same for a recoding that only flips bits.
	Ascending, AscendingInt func(x *byte, size int, r *byte) int
	// Count returns how many 32-bit words of whole strides belong to keys equal
	// to a, and to b.
	Count func(x *byte, size int, a, b int64) (wordsA, wordsB uint32)
	// Fill sets whole strides to key.
	Fill func(x *byte, size int, key int64)
	// Strain copies whole strides: keys above the next two or below the last two to
	// the places that end with the key at back, and the others to front. It returns
	// the bytes of the former, reads two keys beyond both ends, and needs four rows
	// of room to spare.
	Strain func(x *byte, size int, front, back *byte) int
	// Mirror exchanges whole strides with as many that end with the key at back,
	// and reverses both.
	Mirror func(x *byte, size int, back *byte)
	// Expand writes first + i·step as often as the uint32 counts[i] says, for up to
	// values > 0 of them. It stops at one that would leave less than 8 keys of size
	// free, and may overwrite those. It reads, and may pass, 7 counts more.
	Expand func(x *byte, size int, counts *byte, values int, first, step int64) (bytes, done int)
	// SkipInt and SkipFloat serve the partial sorts.
	SkipInt, SkipFloat Skip
}

// A Skip reads 64 bytes at x and at y at each multiple of step below bytes, which
// is a positive one. It returns the first offset at which either holds a NaN or a
// number below bound, or else bytes. It first flips those bits of the numbers and
// the bound that are set in flip. Both words hold a 32-bit value twice.
type Skip func(x, y *byte, bytes, step int, flip, bound uint64) int
