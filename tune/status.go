package tune

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/attune/attune/codegen"
	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/home"
	"github.com/attune/attune/problem"
)

// A State is what is stored and generated.
type State struct {
	Host     hostinfo.Host `json:"host"`
	Database string        `json:"database"`
	// Stored has an entry for each problem on each host. It is empty if there
	// is no database.
	Stored     []db.Summary     `json:"problems"`
	Predictors []PredictorState `json:"predictors"`
}

// A PredictorState says where a problem's predictor comes from.
type PredictorState struct {
	Problem string `json:"problem"`
	// Source is "generated", "shipped" or "none".
	Source string `json:"source"`
	File   string `json:"file,omitempty"`
}

// Status describes the database and the predictors. It heeds the options DB and
// Out, changes nothing, and works while an install runs.
func Status(problems []*problem.Problem, o Options) (*State, error) {
	place, err := home.Find()
	if err != nil {
		return nil, err
	}
	state := &State{Host: hostinfo.Probe(), Database: cmp.Or(o.DB, place.Database()), Stored: []db.Summary{}}
	for _, p := range problems {
		dir, _, err := place.Predictors(o.Out, p.Library)
		if err != nil {
			return nil, err
		}
		predictor, file := PredictorState{Problem: p.Name, Source: "none"}, filepath.Join(dir, codegen.FileName(p.Name))
		if _, err := os.Stat(file); dir != "" && err == nil {
			predictor.Source, predictor.File = "generated", file
		} else if p.Shipped != nil {
			predictor.Source = "shipped"
		}
		state.Predictors = append(state.Predictors, predictor)
	}
	d, err := db.OpenReadOnly(state.Database)
	if errors.Is(err, db.ErrNotFound) {
		return state, nil
	}
	if err != nil {
		return nil, err
	}
	defer d.Close()
	stored, err := d.Problems()
	state.Stored = append(state.Stored, stored...)
	return state, err
}
