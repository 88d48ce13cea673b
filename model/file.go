package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Version is the newest file format that this package reads, and the one it writes.
const Version = 1

const format = "attune-model"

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
	text := fmt.Appendf(nil, `{"format":%q,"version":%d,"models":[`, format, Version)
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
	if len(text) > MaxFileSize {
		return tooLarge()
	}
	_, err := w.Write(text)
	return err
}

// Load reads a model file and returns its models, all valid, or none.
func Load(r io.Reader) ([]*Model, error) {
	text, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("reading the model file: %w", err)
	}
	if len(text) > MaxFileSize {
		return nil, tooLarge()
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))

	// The header is read first: a newer format may lay its models out differently.
	var file struct {
		Format  string          `json:"format"`
		Version int             `json:"version"`
		Models  json.RawMessage `json:"models"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	switch err := decoder.Decode(&file); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%w: it ends after %d bytes", ErrTruncated, len(text))
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrForeign, err)
	case file.Format != format || file.Version < 1:
		return nil, fmt.Errorf("%w: want the format %q and a version", ErrForeign, format)
	case file.Version > Version:
		return nil, fmt.Errorf("%w: version %d, and this program reads up to %d", ErrNewer, file.Version, Version)
	case len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0:
		return nil, fmt.Errorf("%w: more text follows byte %d", ErrForeign, decoder.InputOffset())
	}
	models, err := decodeModels(file.Models)
	if err != nil {
		return nil, fmt.Errorf("the model file is damaged: %w", err)
	}
	return models, nil
}

func decodeModels(text []byte) ([]*Model, error) {
	var models []*Model
	if err := json.Unmarshal(text, &models); err != nil {
		return nil, err
	}
	return models, validateAll(models)
}

func tooLarge() error {
	return fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, MaxFileSize>>20)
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
