package cache

import "testing"

func TestUnknownSizesGetCommonOnes(t *testing.T) {
	for _, c := range []struct{ found, want sizes }{
		{sizes{0, -1, 0}, sizes{32 << 10, 512 << 10, 8 << 20}},
		{sizes{48 << 10, 2 << 20, 96 << 20}, sizes{48 << 10, 2 << 20, 96 << 20}},
		{sizes{128 << 10, 16 << 20, 0}, sizes{128 << 10, 16 << 20, 16 << 20}},
	} {
		if got := complete(c.found); got != c.want {
			t.Errorf("complete(%v) = %v, want %v", c.found, got, c.want)
		}
	}
}

func TestLevelsGrow(t *testing.T) {
	t.Log(L1(), L2(), L3())
	if L1() <= 0 || L2() < L1() || L3() < L2() {
		t.Error("the levels do not grow")
	}
}
