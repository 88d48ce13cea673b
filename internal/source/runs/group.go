package runs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/source/columns"
)

// groupRows gathers the rows of each input. Sorting needs no memory for keys.
func (r *reader) groupRows() error {
	keys := r.attributes
	if r.input != nil {
		keys = []*columns.Field{r.input}
	}
	compare := func(a, b int32) int {
		for _, f := range keys {
			x, setX := f.Key(int(a))
			y, setY := f.Key(int(b))
			switch {
			case setX && setY && x != y:
				return cmp.Compare(x, y)
			case setX && !setY:
				return 1
			case setY && !setX:
				return -1
			}
		}
		return 0
	}
	rows := slices.Collect(r.rows)
	slices.SortFunc(rows, func(a, b int32) int { return cmp.Or(compare(a, b), int(a-b)) })
	r.inputs = lists.Groups(rows, func(a, b int32) bool { return compare(a, b) == 0 })
	slices.SortFunc(r.inputs, func(a, b []int32) int { return int(a[0] - b[0]) })
	if r.input == nil && len(r.attributes) == 0 {
		r.notef("no attribute or name tells inputs apart, so all rows are taken for runs on one input; --attributes names what describes an input")
	}
	return nil
}

// checkInputs refuses an input whose rows disagree about it.
func (r *reader) checkInputs() error {
	shared := []*columns.Field{r.group, r.role, r.fold}
	if r.input != nil {
		shared = append(shared, r.attributes...)
	}
	for _, rows := range r.inputs {
		first := int(rows[0])
		name := r.input.At(first).Enum()
		if r.input != nil && name == "" {
			return fmt.Errorf("%s, column %q: the input has no name", r.place(first), r.input.Name)
		}
		for _, f := range shared {
			if i := slices.IndexFunc(rows, func(row int32) bool { return f.At(int(row)) != f.At(first) }); i >= 0 {
				label := "the input"
				if name != "" {
					label = fmt.Sprintf("input %q", name)
				}
				return fmt.Errorf("%s, column %q: %s has %v, but %v on %s: the rows of an input must agree",
					r.place(int(rows[i])), f.Name, label, f.At(int(rows[i])), f.At(first), r.place(first))
			}
		}
	}
	return nil
}
