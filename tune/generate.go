package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/output/emit"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
)

// Generate learns, and writes the predictors and the model file, for every kind of
// host that has measurements. Those are the database's, together with the export
// in a generated package that is already there; one of the two will do. It runs no
// benchmark, and the same measurements give the same bytes. For palgo's problems it
// writes what the last install left in use, unless options change the learning.
//
// The result describes each problem's predictor for this kind of host, or else
// for the nearest.
func Generate(ctx context.Context, problems []*problem.Problem, o Options) (*Result, error) {
	place, err := home.Find()
	if err != nil {
		return nil, err
	}
	o.DB = cmp.Or(o.DB, place.Database())
	to := emit.Destination{Place: place, Out: o.Out, Language: o.Language, Database: o.DB, Flags: o.overrides()}
	if export := exportIn(place, o.Out, problems); export != "" {
		sources := []string{export}
		if _, err := os.Stat(to.Database); err == nil {
			sources = append(sources, to.Database)
		}
		path, discard, err := stored.Gather(ctx, sources...)
		if err != nil {
			return nil, err
		}
		defer discard()
		o.DB = path
	}
	log := newLog(o.Progress)
	req, err := newRequest(problems, nil, o, reading, log)
	if err != nil {
		return nil, err
	}
	return withDatabase(req, "generate", log, func(d *db.DB, subjects []*subject) (*Result, error) {
		here, errHere := learnAll(ctx, req, subjects, log)
		if errHere != nil && !errors.Is(errHere, ErrNoMeasurements) {
			return nil, errHere
		}
		others, err := learnOtherHosts(ctx, req, d, log, func(*problem.Problem, *deploy.Kind) bool { return true })
		switch {
		case err != nil:
			return nil, err
		case errHere != nil && len(others) == 0 && req.DB != to.Database:
			return nil, fmt.Errorf("%w: those in the generated package are of other code; run the install to replace them", ErrNoMeasurements)
		case errHere != nil && len(others) == 0:
			return nil, errHere
		}
		result := resultOf(req, withNearest(here, others))
		result.Database = to.Database
		for _, l := range here {
			if l.predictor() != l.Model && len(l.history.Training) > l.standing.Trained {
				log.noteOn(l.name, "the predictor is the one that the last install left; the next install races what was measured since")
			}
		}
		result.Files, err = generateAll(ctx, to, d, slices.Concat(here, others), log)
		return result, err
	})
}

// withNearest returns this host's models, and for a problem without one that of
// the nearest other host.
func withNearest(here, others []*learned) []*learned {
	all := slices.Clone(here)
	var models []*model.Model
	for _, l := range others {
		models = append(models, l.Model)
	}
	for _, l := range others {
		i := slices.IndexFunc(all, func(own *learned) bool { return own.name == l.name })
		switch {
		case deploy.Nearest(models, l.name) != l.Model:
		case i < 0:
			all = append(all, l)
		case all[i].Model == nil:
			all[i] = l
		}
	}
	return all
}

// exportIn returns the export of the generated package, or "" if there is none
// or the problems have no use for it.
func exportIn(place home.Place, out string, problems []*problem.Problem) string {
	if !slices.ContainsFunc(problems, isLibrary) {
		return ""
	}
	return deploy.ExportIn(place, out)
}

// generateAll writes the predictors of those that have a model, and names the files.
func generateAll(ctx context.Context, to emit.Destination, d *db.DB, models []*learned, log *log) ([]string, error) {
	log.progress("generating", "", 0)
	var predictors []emit.Predictor
	for _, l := range models {
		if l.Model != nil {
			predictors = append(predictors, emit.Predictor{Model: l.predictor(), Library: l.problem != nil && isLibrary(l.problem)})
		}
	}
	written, err := emit.Write(ctx, to, d, predictors)
	log.note(written.Notes...)
	return written.Files, err
}

// mergeExport adds a generated package's export to the database, so that what
// teammates measured and found stays in the package.
func mergeExport(req *request, d *db.DB) error {
	if export := exportIn(req.place, req.Out, req.problems); export != "" && !req.NoGenerate {
		if _, err := d.Merge(export); err != nil {
			return fmt.Errorf("%w; restore that file or delete it, and run generate", err)
		}
	}
	return nil
}

// generateInstall writes an install's predictors. It learns for another kind of host
// only where a package lacks its predictor, so that it keeps to the budget.
func generateInstall(ctx context.Context, req *request, d *db.DB, models []*learned, log *log) ([]string, error) {
	if req.NoGenerate {
		return nil, nil
	}
	dir, _, err := req.place.Predictors(req.Out, true)
	if err != nil {
		return nil, err
	}
	// The other hosts keep the settings of their own runs.
	theirs := *req
	theirs.Options = Options{DB: req.DB, Budget: req.Budget}
	others, err := learnOtherHosts(ctx, &theirs, d, log, func(p *problem.Problem, k *deploy.Kind) bool {
		return dir != "" && isLibrary(p) && !emit.HasOwnFile(dir, p.Name, k.Key)
	})
	if err != nil {
		return nil, err
	}
	return generateAll(ctx, req.destination(), d, slices.Concat(models, others), log)
}

// learnStored is learnAll after measuring. It reads the database again, so that a
// later Generate learns from the very same numbers.
func learnStored(ctx context.Context, req *request, d *db.DB, subjects []*subject, log *log) ([]*learned, error) {
	for _, s := range subjects {
		if _, err := s.read(d, req.access); err != nil {
			return nil, err
		}
	}
	return learnAll(ctx, req, subjects, log)
}

// learnOtherHosts returns, for each kind of host but the request's, the models of the
// wanted problems that it has measured.
func learnOtherHosts(ctx context.Context, req *request, d *db.DB, log *log, wanted func(*problem.Problem, *deploy.Kind) bool) (all []*learned, err error) {
	kinds, err := deploy.Kinds(d)
	if err != nil {
		return nil, err
	}
	for _, k := range kinds {
		if k.Key == table.HostKey(req.host) {
			continue
		}
		for _, p := range req.problems {
			if !slices.Contains(k.Problems, p.Name) || !wanted(p, k) {
				continue
			}
			// What there is to say on their measurements is said on that host.
			theirs, silent := req.on(k.Host), newLog(nil)
			s, err := load(theirs, d, p, silent)
			if err != nil {
				return nil, fmt.Errorf("host %s: %w", k.Key, err)
			}
			l, err := learn(ctx, theirs, s, silent)
			switch {
			case err != nil:
				return nil, fmt.Errorf("host %s: learning %s: %w", k.Key, p.Name, err)
			case l.Model == nil:
				log.noteOn(p.Name, fmt.Sprintf("host %s has no measurements of this code, so its predictor stays as it is", k.Key))
			default:
				log.note(fmt.Sprintf("there are predictors for the host %s (%s)", k.Key, k.CPU))
				all = append(all, l)
			}
		}
	}
	return all, nil
}
