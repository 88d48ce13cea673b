package model

import (
	"errors"
	"reflect"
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
		{"numbers in place of nodes", `{"TREE":[` + strings.Repeat("0,", 1_500_000) + "0]}", true},
		{"400,000 nodes", `{"forest":[` + strings.Repeat("[{},{},{},{}],", 100_000) + "[]]}", false},
	} {
		_, err := Load(strings.NewReader(`{"format":"attune-model","version":1,"models":[` + c.models + "]}"))
		if errors.Is(err, ErrTooLarge) != c.tooLarge || c.tooLarge && !strings.Contains(err.Error(), "128 MiB") {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}

func TestLoadSkipsUnknownFieldsAndNamesThePlaceOfAFault(t *testing.T) {
	text := saved(t, tree())
	later := strings.Replace(text, `"provenance":{`, `"notes":[{"a":[1e3,null,true,"]"]}],"dense":null,"provenance":{"by":{},`, 1)
	if got, err := Load(strings.NewReader(later)); later == text || err != nil || !reflect.DeepEqual(got[0], tree()) {
		t.Errorf("error %v, or another model", err)
	}
	for _, c := range []struct{ file, want string }{
		{strings.Replace(text, `"yes":1`, `"yes":"1"`, 1), "damaged: line 2"},
		{strings.Replace(text, `"yes":1`, `"yes":`, 1), "damaged: line 2"},
		{text + text, "damaged: line 4"},
		{`{"a":` + strings.Repeat("[", 1e6), "max depth"},
		{"\xff\xfe{\x00", "UTF-8"},
	} {
		if _, err := Load(strings.NewReader(c.file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
