package kernel

import "unsafe"

func dotsOf[F float](d *Dots) {
	size := int(unsafe.Sizeof(F(0)))
	n := d.Bytes / size
	line := func(i int) []F { return unsafe.Slice(at[F](d.X, min(i, d.XLines-1)*d.XStride), n) }
	for i := 0; i < d.XLines; i += 4 {
		x0, x1, x2, x3 := line(i), line(i+1), line(i+2), line(i+3)
		for j := range d.YLines {
			var s0, s1, s2, s3 F
			for p, y := range unsafe.Slice(at[F](d.Y, j*d.YStride), n) {
				s0 += x0[p] * y
				s1 += x1[p] * y
				s2 += x2[p] * y
				s3 += x3[p] * y
			}
			*at[[4]F](d.Out, j*d.OutStride+i*size) = [4]F{s0, s1, s2, s3}
		}
	}
}
