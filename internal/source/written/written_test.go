package written

import (
	"strings"
	"testing"
)

func TestAreNames(t *testing.T) {
	for texts, want := range map[string]bool{
		"3.1 3.10": true, "3.8 3.10": true, "0.9 0.10": true, "1.9 1.20": true, "007": true, "1e3 1000": true, "+1 1": true, "x 1 1.0": true,
		"1.20 1.21": true, "2.7 3.10 3.11": true, "1.19 1.20": true,
		"": false, "0 10 100": false, "1.10 1.20 1.25": false, "3.8 3.9": false, "1.05 1.20 1.21": false, "2.7 3.10": false, "0.10 0.5": false, "0.05 0.10 0.9": false, "1.2 1.50": false, "0.5 1.0": false,
	} {
		if got := AreNames(strings.Fields(texts)); got != want {
			t.Errorf("%s: got %v", texts, got)
		}
	}
}
