package kernel

import "unsafe"

type float interface{ float32 | float64 }

// sums multiplies two rows of reals, at a and a+down, by up to four adjacent
// columns of reals at b. Columns beyond those given repeat the last.
//
// It subtracts the terms, and the sums from zero, which gives the same bits. With
// additions the compiler is free to swap the operands, and must then move all
// eight sums back to their registers in every step.
func sums[F float](s *Strip, a unsafe.Pointer, down int, b unsafe.Pointer, cols int, out *[2][4]F) {
	size := int(unsafe.Sizeof(F(0)))
	var u0, u1, u2, u3, v0, v1, v2, v3 F
	o1, o2, o3 := min(1, cols-1)*size, min(2, cols-1)*size, (cols-1)*size
	aCol, bRow := s.ACol, s.BRow
	for k := s.K; ; a, b = unsafe.Add(a, aCol), unsafe.Add(b, bRow) {
		x, y := *at[F](a, 0), *at[F](a, down)
		z := *at[F](b, 0)
		u0 -= x * z
		v0 -= y * z
		z = *at[F](b, o1)
		u1 -= x * z
		v1 -= y * z
		z = *at[F](b, o2)
		u2 -= x * z
		v2 -= y * z
		z = *at[F](b, o3)
		u3 -= x * z
		v3 -= y * z
		// Leave before the pointers move past the end of their matrices.
		k--
		if k == 0 {
			break
		}
	}
	out[0][0], out[0][1], out[0][2], out[0][3] = 0-u0, 0-u1, 0-u2, 0-u3
	out[1][0], out[1][1], out[1][2], out[1][3] = 0-v0, 0-v1, 0-v2, 0-v3
}

func stripReal[F float](s *Strip) {
	size := int(unsafe.Sizeof(F(0)))
	var tile [2][4]F
	for left, panel := 0, 0; left < s.Width; left, panel = left+s.Panel, panel+s.BPanel {
		width := min(s.Panel, s.Width-left)
		whole := width &^ (4*size - 1)
		for i := 0; i < s.Rows; i += 2 {
			rows := min(2, s.Rows-i)
			a, b, c := unsafe.Add(s.A, i*s.ARow), unsafe.Add(s.B, panel), unsafe.Add(s.C, i*s.CRow+left)
			for j := 0; j < whole; j += 4 * size {
				if rows == 2 {
					twoRows[F](s, a, unsafe.Add(b, j), unsafe.Add(c, j))
				} else {
					oneRow[F](s, a, unsafe.Add(b, j), unsafe.Add(c, j))
				}
			}
			if whole == width {
				continue
			}
			cols := (width - whole) / size
			sums(s, a, (rows-1)*s.ARow, unsafe.Add(b, whole), cols, &tile)
			for r := range rows {
				for col, sum := range tile[r][:cols] {
					apply(s.Update, at[F](c, r*s.CRow+whole+col*size), sum)
				}
			}
		}
	}
}

// twoRows updates 2×4 elements of C. It sums as [sums] does.
func twoRows[F float](s *Strip, a, b, c unsafe.Pointer) {
	var u0, u1, u2, u3, v0, v1, v2, v3 F
	down, aCol, bRow := s.ARow, s.ACol, s.BRow
	for k := s.K; ; a, b = unsafe.Add(a, aCol), unsafe.Add(b, bRow) {
		x, y, z := *(*F)(a), *(*F)(unsafe.Add(a, down)), (*[4]F)(b)
		u0 -= x * z[0]
		v0 -= y * z[0]
		u1 -= x * z[1]
		v1 -= y * z[1]
		u2 -= x * z[2]
		v2 -= y * z[2]
		u3 -= x * z[3]
		v3 -= y * z[3]
		k--
		if k == 0 {
			break
		}
	}
	applyFour(s.Update, (*[4]F)(c), 0-u0, 0-u1, 0-u2, 0-u3)
	applyFour(s.Update, (*[4]F)(unsafe.Add(c, s.CRow)), 0-v0, 0-v1, 0-v2, 0-v3)
}

// oneRow is twoRows for 1×4 elements.
func oneRow[F float](s *Strip, a, b, c unsafe.Pointer) {
	var u0, u1, u2, u3 F
	aCol, bRow := s.ACol, s.BRow
	for k := s.K; ; a, b = unsafe.Add(a, aCol), unsafe.Add(b, bRow) {
		x, z := *(*F)(a), (*[4]F)(b)
		u0 -= x * z[0]
		u1 -= x * z[1]
		u2 -= x * z[2]
		u3 -= x * z[3]
		k--
		if k == 0 {
			break
		}
	}
	applyFour(s.Update, (*[4]F)(c), 0-u0, 0-u1, 0-u2, 0-u3)
}

// stripComplex treats the real and imaginary parts of a row of A as two rows.
func stripComplex[F float](s *Strip) {
	part := int(unsafe.Sizeof(F(0)))
	signA, signB := F(1), F(1)
	if s.flags&ConjA != 0 {
		signA = -1
	}
	if s.flags&ConjB != 0 {
		signB = -1
	}
	var tile [2][4]F
	for left, panel := 0, 0; left < s.Width; left, panel = left+s.Panel, panel+s.BPanel {
		width := min(s.Panel, s.Width-left)
		for i := range s.Rows {
			for j := 0; j < width; j += 4 * part {
				cols := min(4, (width-j)/part)
				sums(s, unsafe.Add(s.A, i*s.ARow), part, unsafe.Add(s.B, panel+j), cols, &tile)
				for c := 0; c < cols; c += 2 {
					re := tile[0][c] - signA*signB*tile[1][c+1]
					im := signB*tile[0][c+1] + signA*tile[1][c]
					dst := unsafe.Add(s.C, i*s.CRow+left+j+c*part)
					if part == 4 {
						apply(s.Update, (*complex64)(dst), complex(float32(re), float32(im)))
					} else {
						apply(s.Update, (*complex128)(dst), complex(float64(re), float64(im)))
					}
				}
			}
		}
	}
}
