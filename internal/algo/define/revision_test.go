package define

import "testing"

func TestRaisingAPartRetiresOnlyWhatRunsIt(t *testing.T) {
	before, after := Revision(5, Raised{"quick": 1}), Revision(5, Raised{"quick": 1, "radix": 1})
	for text, retired := range map[string]bool{
		"algorithm=radix bits=11":     true,
		"algorithm=quick part2=radix": true,
		"algorithm=quick part2=quick": false,
		"algorithm=merge":             false,
	} {
		if c := mustParse(text); (before(c) != after(c)) != retired {
			t.Errorf("%s goes from revision %d to %d", text, before(c), after(c))
		}
	}
	if got := after(mustParse("algorithm=merge")); got != 5 {
		t.Errorf("an algorithm that never changed has revision %d, and not the shared 5", got)
	}
}
