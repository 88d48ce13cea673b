// Package status says whether the predictors fit this host and this code, and what
// to run if they do not.
package status

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/source/program"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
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

// A PredictorState says where a problem's predictor comes from, and whether it
// fits this host and this code.
type PredictorState struct {
	Problem string `json:"problem"`
	// Source is "generated", "shipped" or "none", or "program" for a tuned
	// program, whose File is its spec.
	Source string `json:"source"`
	File   string `json:"file,omitempty"`
	Fits   bool   `json:"fits"`
	// Where it does not fit, Reason says why, and Run names the command that
	// mends it: "generate" if the stored measurements will do, else "install",
	// or "tune" for a program.
	Reason string `json:"reason,omitempty"`
	Run    string `json:"run,omitempty"`
}

const (
	otherHost = "it was measured on another kind of host"
	otherCode = "the code has changed since it was measured"
)

// Of describes a database and the predictors in the folder out, either of which
// may be empty for the default. It changes nothing, and works while an install
// runs. An optional problem with neither measurements nor a predictor is left out. So are
// palgo's problems without a generated predictor, where the database holds only others.
func Of(problems []*problem.Problem, database, out string) (*State, error) {
	place, err := home.Find()
	if err != nil {
		return nil, err
	}
	state := &State{Host: hostinfo.Probe(), Database: cmp.Or(database, place.Database()), Stored: []db.Summary{}, Predictors: []PredictorState{}}
	d, err := db.OpenReadOnly(state.Database)
	if err == nil {
		defer d.Close()
		summaries, err := d.Problems()
		if err != nil {
			return nil, err
		}
		state.Stored = append(state.Stored, summaries...)
	} else if !errors.Is(err, db.ErrNotFound) {
		return nil, err
	}
	onlyOthers := len(state.Stored) > 0 && !slices.ContainsFunc(problems, func(p *problem.Problem) bool {
		return library.Has(p) && slices.ContainsFunc(state.Stored, func(s db.Summary) bool { return s.Problem == p.Name })
	})
	for _, p := range problems {
		dir, _, err := place.Predictors(out, library.Has(p))
		if err != nil {
			return nil, err
		}
		predictor := predictorState(p, dir, table.HostKey(state.Host))
		measured := slices.ContainsFunc(state.Stored, func(s db.Summary) bool { return s.Problem == p.Name && s.Host == state.Host.Fingerprint })
		if p.Optional && predictor.Source == "none" && !measured || onlyOthers && library.Has(p) && predictor.Source != "generated" {
			continue
		}
		predictor.Fits = predictor.Reason == ""
		if !predictor.Fits {
			predictor.Run = "install"
		}
		if !predictor.Fits && measured {
			if enough, err := canLearn(d, p, state.Host); err != nil {
				return nil, err
			} else if enough {
				predictor.Run = "generate"
			}
		}
		state.Predictors = append(state.Predictors, predictor)
	}
	programs, err := programStates(d, state)
	if err != nil {
		return nil, err
	}
	state.Predictors = append(state.Predictors, programs...)
	return state, nil
}

// predictorState finds the predictor that a problem would use on a host, with
// the reason if it does not fit.
func predictorState(p *problem.Problem, dir, host string) PredictorState {
	files := deploy.Predictors(dir, p.Name)
	if len(files) == 0 {
		if library.Measurements(p) == nil {
			return PredictorState{Problem: p.Name, Source: "none", Reason: "there is no predictor"}
		}
		state := PredictorState{Problem: p.Name, Source: "shipped"}
		if origin, upToDate := table.ShippedOrigin(p); !upToDate {
			state.Reason = otherCode
		} else if origin != host {
			state.Reason = otherHost
		}
		return state
	}
	file := files[max(0, slices.IndexFunc(files, func(f deploy.Predictor) bool { return f.Host == host }))]
	state := PredictorState{Problem: p.Name, Source: "generated", File: file.Path}
	switch revision, configurations := file.Inspect(); {
	case len(configurations) == 0:
		state.Reason = "the file is damaged"
	case file.Host != host:
		state.Reason = fmt.Sprintf("%s, or with other instructions (%s)", otherHost, phrase.Printable(file.CPU))
	case revision != table.Revision(p, configurations):
		state.Reason = otherCode
	}
	return state
}

// programStates says of each program that was tuned whether its measurements
// still hold for its spec and its files as they are now.
func programStates(d *db.DB, state *State) (states []PredictorState, err error) {
	for _, summary := range state.Stored {
		tuned, err := stored.ProgramOf(d, summary)
		if err != nil {
			return nil, err
		}
		if tuned == nil {
			continue
		}
		s := PredictorState{Problem: summary.Problem, Source: "program", File: tuned.Path, Reason: otherHost}
		if summary.Host == state.Host.Fingerprint {
			s.Reason = programChange(tuned, state)
		}
		s.Fits = s.Reason == ""
		if !s.Fits {
			s.Run = "tune"
		}
		// A program's entries stand together, and this host's is the one that counts.
		if last := len(states) - 1; last < 0 || states[last].Problem != s.Problem {
			states = append(states, s)
		} else if summary.Host == state.Host.Fingerprint {
			states[last] = s
		}
	}
	return states, nil
}

// programChange says why a new run of a program would start afresh, or returns "".
func programChange(tuned *db.Program, state *State) string {
	p, err := program.Read(tuned.Path)
	if err != nil {
		return err.Error()
	}
	version, note, err := stored.NextVersion(p, state.Database, state.Host)
	switch {
	case err != nil:
		return err.Error()
	case version.Revision != tuned.Revision:
		return cmp.Or(note, "the spec has changed")
	}
	return ""
}

// canLearn reports whether the latest run on a host was of today's code, and
// left something to learn from.
func canLearn(d *db.DB, p *problem.Problem, host hostinfo.Host) (bool, error) {
	data, err := d.Load(p.Name, host.Fingerprint)
	if err != nil {
		return false, err
	}
	space, err := table.NewSpace(p, nil, problem.Values{})
	if err != nil || len(data.Measurements) == 0 {
		return false, err
	}
	latest := data.Measurements[len(data.Measurements)-1].Run
	data.Retired, data.Measurements = 0, slices.DeleteFunc(data.Measurements, func(m db.Measurement) bool { return m.Run != latest })
	_, stale := table.FromDataset(space, data, host)
	return stale == 0, nil
}
