package db

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/problem"
)

// Settings are what a run was asked to do. They are stored as JSON, so a new
// field needs no migration if its zero value means what older runs did.
type Settings struct {
	Seed       uint64         `json:"seed"`
	Learners   []string       `json:"learners,omitempty"`   // empty means all
	Algorithms []string       `json:"algorithms,omitempty"` // empty means all
	Fixed      problem.Values `json:"fixed,omitzero"`       // parameters held at one value
	SelectBy   string         `json:"select_by,omitempty"`  // what picks the learner; empty means time lost
	Suite      string         `json:"suite,omitempty"`      // the family of inputs
	InputLimit int            `json:"input_limit,omitempty"`
	Effort     float64        `json:"effort,omitempty"` // the bound on the work of learning
	Budget     time.Duration  `json:"budget,omitempty"`
	// These switch off the search for landmarks, active sampling, and seeding
	// from the shipped predictors.
	NoSearch  bool `json:"no_search,omitempty"`
	NoActive  bool `json:"no_active,omitempty"`
	NoShipped bool `json:"no_shipped,omitempty"`
	// FromScratch says that no shipped knowledge was used, not even the defaults.
	FromScratch bool `json:"from_scratch,omitempty"`
	// Defaults holds the values that stood for the declared defaults.
	Defaults problem.Values `json:"defaults,omitzero"`
	// Verdict is set on a run that measures nothing, and only says what is in use.
	Verdict *Verdict `json:"verdict,omitempty"`
	// Slow says that the runs proved so dear that a model picked each.
	Slow bool `json:"slow,omitempty"`
	// Table marks an import from a table of runs, as against an ASlib scenario.
	Table bool `json:"table,omitempty"`
	// Written is set for a table whose values are stored as they were written,
	// where 0.50 would otherwise have become 0.5.
	Written *Constants `json:"written,omitempty"`
	// Program is set for a problem that runs a user's program.
	Program *Program `json:"program,omitempty"`
}

// Constants are the columns that a benchmark tool adds to a table, such as the
// processor's name, while each has one value. Once a later import has another,
// they become attributes and parameters.
type Constants struct {
	Attributes problem.Values `json:"attributes,omitzero"`
	Parameters problem.Values `json:"parameters,omitzero"`
}

// A Program is the description that a run on a user's program was made from.
type Program struct {
	Path     string `json:"path"` // of the description; absolute
	Text     string `json:"text"`
	Revision int    `json:"revision"` // of its measurements
	// Sources holds digests of the program's files, by name.
	Sources map[string]string `json:"sources,omitempty"`
	// Original is set in place of Sources where the program came through [DB.Export].
	// It is the [Program.Checksum] that the program had. Path is then only the
	// file's name, and Text declares the problem and nothing that could be run.
	Original string `json:"original,omitempty"`
}

// storedProgram is a Program as JSON. A text with a number such as 1.50 and
// without Verbatim is from the first release, which ran and stored that as 1.5.
type storedProgram struct {
	plainProgram
	Verbatim bool `json:"verbatim,omitempty"`
}

type plainProgram Program

// MarshalJSON marks a text whose numbers ran as they are written.
func (p *Program) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedProgram{plainProgram(*p), spec.WithPlainNumbers(p.Text) != p.Text})
}

// UnmarshalJSON gives an unmarked text the numbers that really ran.
func (p *Program) UnmarshalJSON(data []byte) error {
	var stored storedProgram
	err := json.Unmarshal(data, &stored)
	*p = Program(stored.plainProgram)
	if !stored.Verbatim {
		p.Text = spec.WithPlainNumbers(p.Text)
	}
	return err
}

// Checksum identifies the whole description and the program's files. It is too
// short to give away a secret in them.
func (p *Program) Checksum() string {
	if p.Original != "" {
		return p.Original
	}
	sum := sha256.Sum256(fmt.Append(nil, p.Text, p.Sources)) // a map prints in the order of its keys
	return hex.EncodeToString(sum[:4])
}
