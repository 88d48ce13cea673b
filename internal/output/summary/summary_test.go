package summary

import (
	"io"
	"strings"
	"testing"

	"github.com/attune/attune/tune"
)

func TestEveryStepThatMeasuresTellsOfOtherLoad(t *testing.T) {
	for name, print := range map[string]func(io.Writer, *tune.Result){"install": Install, "measure": Measure, "validate": Validate} {
		var busy, idle strings.Builder
		print(&busy, &tune.Result{Disturbed: 0.8})
		print(&idle, &tune.Result{})
		if strings.Count(busy.String(), "for 80% of the measuring") != 1 || strings.Contains(idle.String(), "Note:") {
			t.Errorf("%s on a busy machine:\n%s\nand on an idle one:\n%s", name, &busy, &idle)
		}
	}
}
