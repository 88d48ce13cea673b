package machine

import "testing"

func TestUnknownSizesGetCommonOnes(t *testing.T) {
	for _, c := range []struct{ found, want cacheSizes }{
		{cacheSizes{0, -1, 0}, cacheSizes{32 << 10, 512 << 10, 8 << 20}},
		{cacheSizes{48 << 10, 2 << 20, 96 << 20}, cacheSizes{48 << 10, 2 << 20, 96 << 20}},
		{cacheSizes{128 << 10, 16 << 20, 0}, cacheSizes{128 << 10, 16 << 20, 16 << 20}},
	} {
		if got := completeCaches(c.found); got != c.want {
			t.Errorf("completeCaches(%v) = %v, want %v", c.found, got, c.want)
		}
	}
}

func TestProcessorAndSystemAgreeOnCaches(t *testing.T) {
	asked, h := detectCaches(), Here()
	if asked[0] == 0 || h.L1 == 0 || h.EfficiencyCores > 0 {
		t.Skip("needs two sources of cache sizes, and cores of one kind")
	}
	if int64(L1()) != h.L1 || int64(L2()) != h.L2 {
		t.Errorf("the processor says %d and %d bytes, the system %d and %d", L1(), L2(), h.L1, h.L2)
	}
}
