package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	format        = "attune-model"
	newestVersion = 2 // of the format; it added constraints and exceptions
	maxFileSize   = 64 << 20
	// maxDecodedSize bounds the entries of all lists in memory, where the three
	// bytes of "{}," become a whole Node or Model.
	maxDecodedSize = 128 << 20
)

// The reasons for which [Load] refuses a file, besides an invalid model.
var (
	ErrTruncated = errors.New("the model file is truncated")
	ErrForeign   = errors.New("not an Attune model file")
	ErrNewer     = errors.New("the model file has a newer format")
	ErrTooLarge  = errors.New("the model file is too large")
)

// Save writes a model file: JSON with one model on each line. The same models
// give the same bytes. It writes nothing unless Load would take the result.
func Save(w io.Writer, models ...*Model) error {
	if err := validateAll(models); err != nil {
		return err
	}
	// A reader of version 1 would skip constraints and exceptions, and choose wrongly.
	version := 1
	if slices.ContainsFunc(models, func(m *Model) bool { return len(m.Constraints)+len(m.Exceptions) > 0 }) {
		version = newestVersion
	}
	text := fmt.Appendf(nil, `{"format":%q,"version":%d,"models":[`, format, version)
	for i, m := range models {
		line, err := json.Marshal(m)
		if err != nil {
			return errorf("model of %q: %w", m.Problem, err)
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(text, '\n'), line...)
	}
	text = append(text, "\n]}\n"...)
	if len(text) > maxFileSize {
		return tooLarge()
	}
	if _, err := decode(string(text)); err != nil {
		return err
	}
	_, err := w.Write(text)
	return err
}

// Load reads a model file and returns its models, all valid, or none. It
// takes up to 64 MiB, whose lists may fill up to 128 MiB of memory.
func Load(r io.Reader) ([]*Model, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return nil, errorf("reading the model file: %w", err)
	}
	if len(data) > maxFileSize {
		return nil, tooLarge()
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	if err := checkHeader(text); err != nil {
		return nil, err
	}
	return decode(text)
}

// decode returns the models of a text whose header is right.
func decode(text string) ([]*Model, error) {
	var decoded []Model
	d := &decoder{text: text}
	d.object(field{"models", &decoded})
	if d.size > maxDecodedSize {
		return nil, errorf("%w: its lists take more than the limit of %d MiB in memory", ErrTooLarge, maxDecodedSize>>20)
	}
	models := make([]*Model, len(decoded))
	for i := range decoded {
		models[i] = &decoded[i]
	}
	err := d.err()
	if err == nil {
		err = validateAll(models)
	}
	if err != nil {
		return nil, errorf("the model file is damaged: %w", err)
	}
	return models, nil
}

// checkHeader reads all but the models, which a newer format may lay out differently.
func checkHeader(text string) error {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return errorf("%w: it is in UTF-16; save it as UTF-8", ErrForeign)
	}
	var name string
	var version int
	d := &decoder{text: text}
	d.object(field{"format", &name}, field{"version", &version})
	closed := d.want == ""
	if d.peek(); d.at < len(text) {
		d.fail("the end of the file")
	}
	switch {
	case name == format && version > newestVersion:
		return errorf("%w: version %d, and this program reads up to %d", ErrNewer, version, newestVersion)
	case d.ended():
		return errorf("%w: it ends after %d bytes", ErrTruncated, len(text))
	case d.want != "" && name == format && !closed:
		return errorf("the model file is damaged: %w", d.err())
	case d.want != "":
		return errorf("%w: %w", ErrForeign, d.err())
	case name != format || version < 1:
		return errorf("%w: want the format %q and a version", ErrForeign, format)
	}
	return nil
}

func tooLarge() error {
	return errorf("%w: the limit is %d MiB", ErrTooLarge, maxFileSize>>20)
}

func validateAll(models []*Model) error {
	if len(models) == 0 {
		return errors.New("no models")
	}
	for i, m := range models {
		if m == nil {
			return errorf("model %d is null", i)
		}
		if err := m.Validate(); err != nil {
			return err
		}
	}
	return nil
}
