package db

import (
	"encoding/json"
	"path/filepath"

	"github.com/attune/attune/internal/output/private"
	"github.com/attune/attune/internal/source/program/spec"
)

// withoutSecrets returns an emit that first takes out of each entry what stays in
// the local database.
func withoutSecrets(emit func(*entry) error) func(*entry) error {
	return func(e *entry) (err error) {
		switch {
		case e.Run != nil:
			e.Run.Settings, err = withOutline(e.Run.Settings)
		case e.Input != nil:
			e.Input.Name = exactText(private.Name(string(e.Input.Name)))
			e.Input.Source = exactText(private.Name(string(e.Input.Source)))
		case e.Results != nil:
			e.Results.Messages = nil
		}
		if err != nil {
			return err
		}
		return emit(e)
	}
}

// withOutline returns stored settings in which a program is only its outline.
func withOutline(stored json.RawMessage) (json.RawMessage, error) {
	var s Settings
	if err := json.Unmarshal(stored, &s); err != nil || s.Program == nil || s.Program.Original != "" {
		return stored, err
	}
	whole := s.Program
	s.Program = &Program{Path: filepath.Base(whole.Path), Revision: whole.Revision, Original: whole.Checksum()}
	// Without an outline the measurements still continue under the same spec.
	if parsed, err := spec.Parse(whole.Text); err == nil {
		s.Program.Text = parsed.Outline()
	}
	return json.Marshal(s)
}

// DropSecrets takes out of a dataset what [DB.Export] would leave out of its inputs
// and measurements.
func (d *Dataset) DropSecrets() {
	for i := range d.Inputs {
		in := &d.Inputs[i]
		in.Name, in.Source = private.Name(in.Name), private.Name(in.Source)
	}
	for i := range d.Measurements {
		d.Measurements[i].Message = ""
	}
}
