package keys

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func TestPatterns(t *testing.T) {
	patterns[int32](t)
	patterns[int64](t)
	patterns[float64](t)
}

func patterns[E Number](t *testing.T) {
	const n = 16000
	// The least and most descents, and distinct keys.
	want := map[Pattern][4]int{
		Random:    {7500, 8500, n - 2, n},
		Narrow:    {7000, 8000, 16, 16},
		Dense:     {7500, 8500, 9800, 10400},
		Zipf:      {7000, 8500, 2000, 4000},
		Normal:    {7500, 8500, n - 200, n},
		Displaced: {150, 160, n, n},
		Runs:      {15, 15, n - 2, n},
		Sorted:    {0, 0, n, n},
		Reversed:  {n - 1, n - 1, n, n},
		Equal:     {0, 0, 1, 1},
		OrganPipe: {n/2 - 1, n / 2, n - 2, n},
		Appended:  {1, 1, n - 1, n - 1},
	}
	for _, p := range All {
		both := Make[E](p, n, 2)
		x := both[:n]
		descents := 0
		for i := 1; i < n; i++ {
			if x[i] < x[i-1] {
				descents++
			}
		}
		distinct := len(slices.Compact(slices.Sorted(slices.Values(x))))
		if w := want[p]; descents < w[0] || descents > w[1] || distinct < w[2] || distinct > w[3] {
			t.Errorf("%T, %s: %d descents and %d distinct keys, want %v", x, p, descents, distinct, w)
		}
		if slices.Equal(x, both[n:]) || !slices.Equal(x, Make[E](p, n, 1)) {
			t.Errorf("%T, %s: a batch's inputs must differ, and be repeatable", x, p)
		}
		for short := range 4 {
			if got := len(Make[E](p, short, 3)); got != 3*short {
				t.Errorf("%s: 3 inputs of %d have %d keys", p, short, got)
			}
		}
	}
}

func TestText(t *testing.T) {
	for name, x := range map[string][]string{"words": Words(5000), "URLs": URLs(5000)} {
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(x)))); distinct < 4000 {
			t.Errorf("%d distinct %s in 5000", distinct, name)
		}
	}
	if !slices.IsSorted(Spell(Make[int32](Sorted, 100, 1))) {
		t.Error("Spell changes the order")
	}
}

func TestFingerprint(t *testing.T) {
	fingerprint(t, Make[int32](Random, 100, 1))
	fingerprint(t, Make[float64](Random, 100, 1))
	fingerprint(t, Words(100))
	if Fingerprint([]int64{1, 4}) == Fingerprint([]int64{2, 3}) {
		t.Error("keys of the same sum collide")
	}
}

func fingerprint[E comparable](t *testing.T, x []E) {
	want := Fingerprint(x)
	slices.Reverse(x)
	if Fingerprint(x) != want {
		t.Errorf("%T: the order matters", x)
	}
	x[0] = x[1]
	if Fingerprint(x) == want {
		t.Errorf("%T: a lost key goes unseen", x)
	}
}

func TestReadColumn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "column")
	for text, want := range map[string]Column{
		"3\r\n-1\r\n":   {Ints: []int64{3, -1}},
		"3\nNaN\n0.5":   {Floats: []float64{3, 0.5}},
		"3\nLa Vella\n": {Text: []string{"3", "La Vella"}},
		"\n":            {},
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadColumn(path); !reflect.DeepEqual(got, want) || (err != nil) != (text == "\n") {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
