package palgo_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/palgo"
)

func ExampleExplain() {
	x := rand.Perm(100_000)
	var d palgo.Decision
	// Without the option Algorithm, the answer would depend on the machine.
	palgo.Sort(x, palgo.Algorithm("radix"), palgo.Workers(1), palgo.Explain(&d))
	fmt.Println(d.Problem, d.Algorithm, d.Workers)
	// Output: sort radix 1
}

// layout spells a type out down to its basic types, without their packages.
func layout(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "[]" + layout(t.Elem())
	case reflect.Struct:
		text := "{"
		for i := range t.NumField() {
			text += t.Field(i).Name + " " + layout(t.Field(i).Type) + "; "
		}
		return text + "}"
	}
	return t.String()
}

// Explain converts a pointer to one into a pointer to the other.
func TestDecisionIsLaidOutLikeItsTwin(t *testing.T) {
	if ours, twin := layout(reflect.TypeFor[palgo.Decision]()), layout(reflect.TypeFor[call.Decision]()); ours != twin {
		t.Errorf("palgo.Decision is\n%s, and call.Decision\n%s", ours, twin)
	}
}
