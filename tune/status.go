package tune

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/home"
	"github.com/attune/attune/internal/train"
	"github.com/attune/attune/model"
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

// A PredictorState says where a problem's predictor comes from, and whether it
// fits this host and this code.
type PredictorState struct {
	Problem string `json:"problem"`
	// Source is "generated", "shipped" or "none".
	Source string `json:"source"`
	File   string `json:"file,omitempty"`
	Fits   bool   `json:"fits"`
	// Where it does not fit, Reason says why, and Run names the command that
	// mends it: "generate" if the stored measurements will do, else "install".
	Reason string `json:"reason,omitempty"`
	Run    string `json:"run,omitempty"`
}

// Status describes the database and the predictors. It heeds the options DB and
// Out, changes nothing, and works while an install runs. An optional problem
// with neither measurements nor a predictor is left out.
func Status(problems []*problem.Problem, o Options) (*State, error) {
	place, err := home.Find()
	if err != nil {
		return nil, err
	}
	state := &State{Host: hostinfo.Probe(), Database: cmp.Or(o.DB, place.Database()), Stored: []db.Summary{}, Predictors: []PredictorState{}}
	d, err := db.OpenReadOnly(state.Database)
	if err == nil {
		defer d.Close()
		stored, err := d.Problems()
		if err != nil {
			return nil, err
		}
		state.Stored = append(state.Stored, stored...)
	} else if !errors.Is(err, db.ErrNotFound) {
		return nil, err
	}
	for _, p := range problems {
		dir, _, err := place.Predictors(o.Out, p.Library)
		if err != nil {
			return nil, err
		}
		predictor := predictorState(p, dir, train.HostKey(state.Host))
		measured := slices.ContainsFunc(state.Stored, func(s db.Summary) bool { return s.Problem == p.Name && s.Host == state.Host.Fingerprint })
		if p.Optional && predictor.Source == "none" && !measured {
			continue
		}
		if predictor.Fits = predictor.Reason == ""; !predictor.Fits {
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
	return state, nil
}

// predictorState finds the predictor that a problem would use on a host, with
// the reason if it does not fit.
func predictorState(p *problem.Problem, dir, host string) PredictorState {
	state := PredictorState{Problem: p.Name, Source: "generated"}
	generated, found := home.FindPredictor(dir, p.Name, host)
	switch state.File = generated.Path; {
	case !found && p.Shipped == nil:
		state.Source, state.Reason = "none", "there is no predictor"
	case !found:
		state.Source = "shipped"
		if shipped, err := train.ReadSnapshot(p, p.Shipped); err != nil || shipped.Host != host {
			state.Reason = "it was measured on another kind of host"
		}
	case generated.Damaged:
		state.Reason = "the file is damaged"
	case generated.Host != host:
		state.Reason = fmt.Sprintf("it was measured on another kind of host, or with other instructions (%s)", model.Printable(generated.CPU))
	case generated.Revision != train.Revision(p, generated.Configurations):
		state.Reason = "the code has changed since it was measured"
	}
	return state
}

// canLearn reports whether the latest run on a host was of today's code, and
// left something to learn from.
func canLearn(d *db.DB, p *problem.Problem, host hostinfo.Host) (bool, error) {
	data, err := d.Load(p.Name, host.Fingerprint)
	if err != nil {
		return false, err
	}
	space, err := train.NewSpace(p, nil, problem.Values{})
	if err != nil || len(data.Measurements) == 0 {
		return false, err
	}
	latest := data.Measurements[len(data.Measurements)-1].Run
	data.Retired, data.Measurements = 0, slices.DeleteFunc(data.Measurements, func(m db.Measurement) bool { return m.Run != latest })
	_, stale := train.FromDataset(space, data, host)
	return stale == 0, nil
}
