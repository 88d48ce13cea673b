package model

import (
	"errors"
	"strings"
	"testing"
)

func TestTheMemoryOfListsIsLimited(t *testing.T) {
	for _, c := range []struct {
		name, models string
		tooLarge     bool
	}{
		{"half a million models", strings.Repeat("{},", 500_000) + "{}", true},
		{"1.5 million nodes in short trees", `{"forest":[` + strings.Repeat("[{},{},{},{}],", 375_000) + "[]]}", true},
		{"a million nodes", `{"forest":[` + strings.Repeat("[{},{},{},{}],", 250_000) + "[]]}", false},
	} {
		_, err := Load(strings.NewReader(`{"format":"attune-model","version":1,"models":[` + c.models + "]}"))
		if errors.Is(err, ErrTooLarge) != c.tooLarge || c.tooLarge && !strings.Contains(err.Error(), "128 MiB") {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}
