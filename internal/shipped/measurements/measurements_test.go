package measurements

import "testing"

func TestUnderTheLimit(t *testing.T) {
	entries, err := files.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	var total int64
	for _, e := range entries {
		info, err := e.Info()
		if err != nil {
			t.Fatal(err)
		}
		total += info.Size()
	}
	if total >= Limit || Of("sort") == nil || Of("tea") != nil {
		t.Errorf("%d bytes in %d files", total, len(entries))
	}
}
