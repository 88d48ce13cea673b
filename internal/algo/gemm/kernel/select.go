package kernel

// Run updates the strip.
func (s *Strip) Run(t Type) {
	switch {
	case !vector:
		stripGo(t, s)
	case t == Float64:
		stripFloat64(s)
	case t == Float32:
		stripFloat32(s)
	case t == Complex128:
		stripComplex128(s)
	default:
		stripComplex64(s)
	}
}

// Run computes the dot products. The type must be real.
func (d *Dots) Run(t Type) {
	switch {
	case !vector:
		dotsGo(t, d)
	case t == Float64:
		dotsFloat64(d)
	default:
		dotsFloat32(d)
	}
}

// Lines copies each line to a row. Rows lie DstStride apart.
func Lines(c *Copy) {
	if vector {
		linesVector(c)
	} else {
		linesGo(c)
	}
}

// panels is [Panels] for lines that hold a whole number of panels.
func panels(c *Copy, width int) {
	if vector {
		panelsVector(c, width)
	} else {
		panelsGo(c, width)
	}
}

// Transpose makes columns of up to t.Lanes() lines, in rows that lie DstStride
// apart. It may fill all t.Lanes() columns even if there are fewer lines.
func Transpose(t Type, c *Copy) {
	switch {
	case !vector:
		transposeGo(t, c)
	case t == Float32:
		transpose4(c)
	case t == Complex128:
		transpose16(c)
	default:
		transpose8(c)
	}
}
