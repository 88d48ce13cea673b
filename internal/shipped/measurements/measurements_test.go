package measurements

import (
	"testing"

	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/shipped"
)

func TestUnderTheLimit(t *testing.T) {
	for set := range machine.KernelSets {
		total := 0
		for _, name := range shipped.Problems {
			data := Of(set.String(), name)
			if data == nil {
				data = Of("", name)
			}
			total += len(data)
		}
		if total == 0 || total >= Limit {
			t.Errorf("%d bytes for %s", total, set)
		}
	}
	if Of("", "tea") != nil {
		t.Error("an unknown problem has measurements")
	}
}
