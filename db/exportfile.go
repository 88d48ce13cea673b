package db

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/problem"
)

// The format of an export, which docs/tuning/database.md describes. A change that an
// older reader would misread raises the version.
const (
	exportFormat  = "attune export"
	exportVersion = 1

	maxEntry  = 64 << 20 // bytes in a line
	maxExport = 16 << 30 // bytes in all, unpacked
)

type exportHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// An entry is one line of an export, and has exactly one field set. It names
// things by their text, or by their index among the entries of their kind since
// the last Problem (configurations) or Host (runs and inputs); never by row id.
type entry struct {
	Problem       *definition            `json:"problem,omitempty"`
	Configuration *problem.Configuration `json:"configuration,omitempty"`
	Host          *hostEntry             `json:"host,omitempty"`
	Run           *runEntry              `json:"run,omitempty"`
	Input         *inputEntry            `json:"input,omitempty"`
	Results       *resultsEntry          `json:"results,omitempty"`
	Landmark      *landmarkEntry         `json:"landmark,omitempty"`
	End           bool                   `json:"end,omitempty"`
}

type hostEntry struct {
	Fingerprint string `json:"fingerprint"`
	hostinfo.Hardware
}

type runEntry struct {
	UID         string          `json:"uid"`
	Started     int64           `json:"started"`
	Fitness     int             `json:"fitness"` // an index into the definition's metrics
	Accuracy    *int            `json:"accuracy,omitempty"`
	Environment json.RawMessage `json:"environment"`
	Settings    json.RawMessage `json:"settings"`
}

type inputEntry struct {
	Run       int                `json:"run,omitempty"` // that first brought it, as number Seq
	Seq       int64              `json:"seq,omitempty"`
	Recipe    problem.Values     `json:"recipe,omitzero"`
	Size      int64              `json:"size,omitempty"`
	Seed      uint64             `json:"seed,omitempty"`
	Column    string             `json:"column,omitempty"`
	Source    exactText          `json:"source,omitempty"`
	Name      exactText          `json:"name,omitempty"`
	Role      problem.Role       `json:"role,omitempty"`
	Fold      int                `json:"fold,omitempty"`
	Readings  []readingEntry     `json:"readings,omitempty"`
	StepCosts map[string]float64 `json:"step_costs,omitempty"`
}

type readingEntry struct {
	Field   int       `json:"field,omitempty"` // an index into the definition's fields
	Level   int       `json:"level,omitempty"`
	Run     int       `json:"run,omitempty"`
	Retaken int       `json:"retaken,omitempty"`
	Value   valueText `json:"value,omitzero"`
	Cost    float64   `json:"cost,omitempty"`
}

// A resultsEntry holds a run's measurements from number First on, column by
// column, which packs better than row by row.
type resultsEntry struct {
	Run            int               `json:"run"`
	First          int64             `json:"first"`
	Inputs         []int             `json:"inputs"`
	Configurations []int             `json:"configurations"`
	Revisions      []int64           `json:"revisions"`
	Statuses       []int64           `json:"statuses"`
	Fitnesses      []*float64        `json:"fitnesses"`
	Accuracies     []*float64        `json:"accuracies"`
	Messages       map[int]exactText `json:"messages,omitempty"`
}

type landmarkEntry struct {
	Configuration int   `json:"configuration"`
	Run           int   `json:"run"`
	Position      int   `json:"position"`
	Kept          bool  `json:"kept"`
	Changed       int64 `json:"changed"`
}

// An exactText keeps bytes that JSON would replace, by quoting them as Go does.
type exactText string

func (t exactText) MarshalText() ([]byte, error) {
	if !utf8.ValidString(string(t)) || strings.HasPrefix(string(t), `"`) {
		return []byte(strconv.Quote(string(t))), nil
	}
	return []byte(t), nil
}

func (t *exactText) UnmarshalText(b []byte) (err error) {
	s := string(b)
	if strings.HasPrefix(s, `"`) {
		s, err = strconv.Unquote(s)
	}
	*t = exactText(s)
	return err
}

// A valueText is a value that is written as in a configuration.
type valueText struct{ problem.Value }

func (v valueText) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

func (v *valueText) UnmarshalText(b []byte) error {
	values, err := problem.ParseValues("value=" + string(b))
	v.Value = values.Get("value")
	return err
}

// writeExport writes a header, the entries that produce emits, and the end.
func writeExport(w io.Writer, produce func(emit func(*entry) error) error) error {
	packer := gzip.NewWriter(w)
	out := json.NewEncoder(packer)
	out.SetEscapeHTML(false)
	if err := out.Encode(exportHeader{exportFormat, exportVersion}); err != nil {
		return err
	}
	if err := produce(func(e *entry) error { return out.Encode(e) }); err != nil {
		return err
	}
	if err := out.Encode(entry{End: true}); err != nil {
		return err
	}
	return packer.Close()
}

var (
	errNoExport = fmt.Errorf("%w, nor an export of one", ErrForeign)
	errCutShort = errors.New("the export is cut short or damaged: export it again")
)

// readExport hands each entry of an export, packed or not, to take.
func readExport(r io.Reader, take func(*entry) error) error {
	in, err := openExport(r)
	if err != nil {
		return err
	}
	limited := &io.LimitedReader{R: in, N: maxExport}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxEntry)
	line, ended := 1, false
	for lines.Scan() {
		line++
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if ended {
			return fmt.Errorf("line %d follows the end of the export: give each export as a file of its own", line)
		}
		var e entry
		err := json.Unmarshal(lines.Bytes(), &e)
		ended = e.End
		switch {
		case limited.N == 0:
		case err != nil:
			return fmt.Errorf("line %d: %w (%w)", line, errCutShort, err)
		case !ended:
			if err := take(&e); err != nil {
				return fmt.Errorf("line %d: %w", line, err)
			}
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than the limit of %d MiB", line+1, maxEntry>>20)
	case limited.N == 0:
		return fmt.Errorf("unpacked, it is larger than the limit of %d GiB: export one problem or host at a time", int64(maxExport>>30))
	case err != nil:
		return fmt.Errorf("%w (%w)", errCutShort, err)
	case !ended:
		return errCutShort
	}
	return nil
}

// IsExport reports whether data starts as an export does, packed or not.
func IsExport(data []byte) bool {
	_, err := openExport(bytes.NewReader(data))
	return err == nil
}

// openExport returns the lines that follow an export's header.
func openExport(r io.Reader) (*bufio.Reader, error) {
	in := bufio.NewReader(r)
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		unpacker, err := gzip.NewReader(in)
		if err != nil {
			return nil, errCutShort
		}
		in = bufio.NewReader(unpacker)
	}
	return in, readHeader(in)
}

func readHeader(in *bufio.Reader) error {
	line, err := in.ReadSlice('\n')
	line = bytes.TrimPrefix(line, []byte("\ufeff")) // an editor's mark
	var header exportHeader
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCutShort
	case json.Unmarshal(line, &header) != nil || header.Format != exportFormat || header.Version < 1:
		return errNoExport
	case header.Version > exportVersion:
		return fmt.Errorf("%w (export format %d; this one knows %d): upgrade", ErrNewer, header.Version, exportVersion)
	}
	return nil
}
