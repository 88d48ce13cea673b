package blas

import "unsafe"

// A tile is a block of rows that is narrow enough for one row to stay in
// registers.
const (
	vectorBytes = 32
	tileBytes   = 8 * vectorBytes
)

func sizeOf[F Float]() int { return int(unsafe.Sizeof(F(0))) }

func lanes[F Float]() int { return vectorBytes / sizeOf[F]() }

func tileCols[F Float]() int { return tileBytes / sizeOf[F]() }

// nextTile returns the width of the first tile of so many columns. It leaves no
// rest that is narrower than a vector.
func nextTile[F Float](cols int) int {
	width := tileCols[F]()
	if cols <= width {
		return cols
	}
	return min(width, cols-lanes[F]())
}

func as32[F Float](x []F) *float32 { return (*float32)(unsafe.Pointer(unsafe.SliceData(x))) }
func as64[F Float](x []F) *float64 { return (*float64)(unsafe.Pointer(unsafe.SliceData(x))) }

// combine sets y to after·(before·y + Σ x[i]·row i), over so many rows of the
// tile a, which is as wide as y. There may be no rows.
func combine[F Float](y, a []F, stride, rows int, x Vector[F], before, after F) {
	switch size := sizeOf[F](); {
	case !vector:
		combineGo(y, a, stride, rows, x, before, after)
	case size == 8:
		combine64(as64(y), as64(a), as64(x.data[x.first:]), len(y)*size, stride*size, x.inc*size, rows, float64(before), float64(after))
	default:
		combine32(as32(y), as32(a), as32(x.data[x.first:]), len(y)*size, stride*size, x.inc*size, rows, float32(before), float32(after))
	}
}

func combineGo[F Float](y, a []F, stride, rows int, x Vector[F], before, after F) {
	j := 0
	for ; j+4 <= len(y); j += 4 {
		s0, s1, s2, s3 := before*y[j], before*y[j+1], before*y[j+2], before*y[j+3]
		for i := range rows {
			weight, row := *x.at(i), a[i*stride+j:][:4]
			s0 += weight * row[0]
			s1 += weight * row[1]
			s2 += weight * row[2]
			s3 += weight * row[3]
		}
		y[j], y[j+1], y[j+2], y[j+3] = after*s0, after*s1, after*s2, after*s3
	}
	for ; j < len(y); j++ {
		sum := before * y[j]
		for i := range rows {
			sum += *x.at(i) * a[i*stride+j]
		}
		y[j] = after * sum
	}
}

// rankOne adds alpha·x[i]·y to row i, for so many rows of the tile a, which is
// as wide as y.
func rankOne[F Float](y, a []F, stride, rows int, x Vector[F], alpha F) {
	switch size := sizeOf[F](); {
	case !vector:
		rankOneGo(y, a, stride, rows, x, alpha)
	case size == 8:
		rankOne64(as64(y), as64(a), as64(x.data[x.first:]), len(y)*size, stride*size, x.inc*size, rows, float64(alpha))
	default:
		rankOne32(as32(y), as32(a), as32(x.data[x.first:]), len(y)*size, stride*size, x.inc*size, rows, float32(alpha))
	}
}

func rankOneGo[F Float](y, a []F, stride, rows int, x Vector[F], alpha F) {
	for i := range rows {
		weight, row := alpha**x.at(i), a[i*stride:][:len(y)]
		for j, v := range y {
			row[j] += weight * v
		}
	}
}

// dots sets out[i] to the dot product of x and row i of a, which may have any width.
func dots[F Float](out, a []F, stride int, x []F) {
	const group = 4 // rows that the assembly takes at a time
	size, rows := sizeOf[F](), len(out)
	if !vector {
		dotsGo(out, a, stride, x)
		return
	}
	run := func(out, a []F, stride, groups int) {
		if size == 8 {
			dots64(as64(out), as64(a), as64(x), len(x)*size, stride*size, groups)
		} else {
			dots32(as32(out), as32(a), as32(x), len(x)*size, stride*size, groups)
		}
	}
	if rows >= group {
		run(out, a, stride, rows/group)
	}
	for i := rows - rows%group; i < rows; i++ {
		var same [group]F // a stride of 0 makes a group of one row
		run(same[:], a[i*stride:], 0, 1)
		out[i] = same[0]
	}
}

func dotsGo[F Float](out, a []F, stride int, x []F) {
	for i := range out {
		var s0, s1, s2, s3 F
		row, rest := a[i*stride:][:len(x)], x
		for ; len(row) >= 4 && len(rest) >= 4; row, rest = row[4:], rest[4:] {
			s0 += row[0] * rest[0]
			s1 += row[1] * rest[1]
			s2 += row[2] * rest[2]
			s3 += row[3] * rest[3]
		}
		for j, v := range row {
			s0 += v * rest[j]
		}
		out[i] = (s0 + s1) + (s2 + s3)
	}
}
