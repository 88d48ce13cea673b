package kernel

import "math/bits"

// MaxTagged is the most keys that Tag takes: a power of two.
const MaxTagged = 2048

// Tags reports whether the set gains from tags: it has vectors, but no minimum of 64-bit keys.
func Tags(s Set) bool { return Vector() && kernelsOf[int64](s).Masked == nil }

// TagShift returns how many low bits of its distance from b.Lo a key's tag
// leaves out, if there are n keys. The bounds must be 2³² or more apart.
func TagShift[K Key](n int, b Bounds[K]) int {
	return bits.Len64(Distance(b.Lo, b.Hi)) - 32 + bits.Len(uint(n-1))
}

// Tag copies 64-bit keys to held, and overwrites the second half of their
// memory with a 32-bit tag for each: its top bits, and below those its place.
// It returns the tags. It needs the vector kernels.
func Tag[K Key](keys, held []K, b Bounds[K]) []int32 {
	x := View[int64](held[:copy(held, keys)])
	tags := View[int32](keys)[len(x):]
	placeBits := bits.Len(uint(len(x) - 1))
	shift, mask := int64(TagShift(len(x), b)-placeBits), int32(1)<<placeBits-1
	base, whole := int64(b.Lo)+1<<31<<shift, len(x)&^7
	if whole > 0 {
		sets[preferred].Tag(address(x), address(tags), whole, base, shift, int64(mask))
	}
	for i := whole; i < len(x); i++ {
		tags[i] = int32((x[i]-base)>>(shift&63))&^mask | int32(i)
	}
	return tags
}

// Untag undoes Tag, and puts the keys in the order that their tags now have.
// The length of held must be that of keys, rounded up to a power of two.
func Untag[K Key](keys, held []K) {
	tags, mask := View[int32](keys)[len(keys):], len(held)-1
	_ = held[mask]
	for ; len(keys) > 4 && len(tags) > 4; keys, tags = keys[4:], tags[4:] {
		keys[0], keys[1], keys[2], keys[3] = held[int(tags[0])&mask], held[int(tags[1])&mask], held[int(tags[2])&mask], held[int(tags[3])&mask]
	}
	for i := range keys {
		keys[i] = held[int(tags[i])&mask]
	}
}
