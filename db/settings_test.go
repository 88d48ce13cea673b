package db

import (
	"encoding/json"
	"testing"
)

func TestAStoredSpecSaysWhatRan(t *testing.T) {
	var old, again Settings
	if err := json.Unmarshal([]byte(`{"program": {"text": "p = [1.50]", "revision": 2}}`), &old); err != nil || old.Program.Text != `p = ["1.5"]` || old.Program.Revision != 2 {
		t.Errorf("the first release's is read as %+v, %v", old.Program, err)
	}
	stored, _ := json.Marshal(Settings{Program: &Program{Text: "p = [1.50]"}})
	if err := json.Unmarshal(stored, &again); err != nil || again.Program.Text != "p = [1.50]" {
		t.Errorf("%s is read as %+v, %v", stored, again.Program, err)
	}
}
