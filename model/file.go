package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"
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
			return fmt.Errorf("model of %q: %w", m.Problem, err)
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(text, '\n'), line...)
	}
	text = append(text, "\n]}\n"...)
	if err := checkSize(text); err != nil {
		return err
	}
	_, err := w.Write(text)
	return err
}

// Load reads a model file and returns its models, all valid, or none. It
// takes up to 64 MiB, whose lists may fill up to 128 MiB of memory.
func Load(r io.Reader) ([]*Model, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("reading the model file: %w", err)
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if err := checkSize(text); err != nil {
		return nil, err
	}
	if err := checkHeader(text); err != nil {
		return nil, err
	}
	var file struct{ Models []*Model }
	err = placed(text, json.Unmarshal(text, &file))
	if err == nil {
		err = validateAll(file.Models)
	}
	if err != nil {
		return nil, fmt.Errorf("the model file is damaged: %w", err)
	}
	return file.Models, nil
}

// checkHeader reads all but the models, which a newer format may lay out differently.
func checkHeader(text []byte) error {
	var header struct {
		Format  string
		Version int
	}
	err := json.NewDecoder(bytes.NewReader(text)).Decode(&header)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: it ends after %d bytes", ErrTruncated, len(text))
	case header.Format == format && header.Version > newestVersion:
		return fmt.Errorf("%w: version %d, and this program reads up to %d", ErrNewer, header.Version, newestVersion)
	case err != nil && bytes.Contains(text, []byte(`"`+format+`"`)):
		return fmt.Errorf("the model file is damaged: %w", placed(text, err))
	case err != nil:
		return fmt.Errorf("%w: want JSON in UTF-8: %w", ErrForeign, placed(text, err))
	case header.Format != format || header.Version < 1:
		return fmt.Errorf("%w: want the format %q and a version", ErrForeign, format)
	}
	return nil
}

// placed adds the line and the byte to an error of package json.
func placed(text []byte, err error) error {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mismatch.Offset
	} else {
		return err
	}
	return fmt.Errorf("line %d, byte %d: %w", 1+bytes.Count(text[:offset], []byte("\n")), offset, err)
}

// checkSize refuses a text that is too long, or whose lists would be.
func checkSize(text []byte) error {
	if len(text) > maxFileSize {
		return fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, maxFileSize>>20)
	}
	// An entry takes two bytes of text at least, so most files need no counting.
	if len(text)/2 <= maxDecodedSize/int(unsafe.Sizeof(Model{})) || !json.Valid(text) {
		return nil
	}
	m := meter{Decoder: json.NewDecoder(bytes.NewReader(text))}
	m.UseNumber()
	m.value("")
	if m.size > maxDecodedSize {
		return fmt.Errorf("%w: its lists take more than the limit of %d MiB in memory", ErrTooLarge, maxDecodedSize>>20)
	}
	return nil
}

// A meter adds up the memory that the lists of valid JSON will take, until that is too much.
type meter struct {
	*json.Decoder
	size uintptr
}

// value reads the next value, which stands under the given key.
func (m *meter) value(key string) {
	token, _ := m.Token()
	if token != json.Delim('{') && token != json.Delim('[') {
		return
	}
	for m.More() {
		if token == json.Delim('{') {
			name, _ := m.Token()
			key, _ = name.(string)
		} else {
			m.size += entrySize(key)
		}
		m.value(key)
		if m.size > maxDecodedSize {
			return
		}
	}
	_, _ = m.Token() // the closing bracket
}

// entrySize returns about what an entry of the list under a key takes, whatever stands there.
func entrySize(key string) uintptr {
	switch strings.ToUpper(key) { // as package json matches keys
	case "MODELS":
		return unsafe.Sizeof(Model{})
	case "RANKINGS", "VALUES", "SCORES", "WEIGHTS", "BIASES", "PRIOR", "CUTS", "NUMBERS":
		return unsafe.Sizeof(float64(0))
	}
	return unsafe.Sizeof(Node{})
}

func validateAll(models []*Model) error {
	if len(models) == 0 {
		return errors.New("no models")
	}
	for i, m := range models {
		if m == nil {
			return fmt.Errorf("model %d is null", i)
		}
		if err := m.Validate(); err != nil {
			return err
		}
	}
	return nil
}
