package tune

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/source/columns"
	"github.com/attune/attune/problem"
)

// One in heldOut of a problem's columns, or that part of its only column, is
// kept for validation.
const heldOut = 3

// readData reads the user's files, and notes the columns that no problem can use.
func readData(paths []string, problems []*problem.Problem, env problem.Env, log *log) (all []problem.Column, err error) {
	used := func(c *problem.Column) bool {
		return slices.ContainsFunc(problems, func(p *problem.Problem) bool { return takes(p, c, env) })
	}
	for _, path := range paths {
		read, notes, err := columns.Read(path)
		if err != nil {
			return nil, err
		}
		log.note(notes...)
		rows, ok := columns.Rows(path, read)
		joined := ok && used(&rows)
		for i := range read {
			if c := &read[i]; !used(c) && (!joined || len(c.Strings) > 0) {
				log.note(fmt.Sprintf("%s: none of the selected problems can use the column %q", path, c.Name))
			}
		}
		all = append(all, read...)
		if joined {
			all = append(all, rows)
		}
	}
	return all, nil
}

func takes(p *problem.Problem, c *problem.Column, env problem.Env) bool {
	if p.FromColumn == nil || c.Len() == 0 || p.Rows != (c.Width > 0) {
		return false
	}
	_, ok := p.FromColumn(c, problem.Draw{Env: env, Rand: rand.New(rand.NewPCG(0, 0)), Size: int64(c.Len())})
	return ok
}

// columnsOf returns a subject's columns: those of earlier runs in the roles they
// had, and then the new ones that it can use, which it stores.
func columnsOf(req *request, s *subject, log *log) ([]campaign.Column, error) {
	all := earlierColumns(home.Columns(req.DB), s, log)
	var usable []*problem.Column
	for i := range req.columns {
		if takes(s.problem, &req.columns[i], req.env()) {
			usable = append(usable, &req.columns[i])
		}
	}
	if len(usable) == 1 && usable[0].Len() >= heldOut && req.access == measuring && len(req.Workload) == 0 {
		log.noteOn(s.name, "with only one column, its first two thirds train and its last third validates")
		usable = split(usable[0])
	}
	for i, c := range usable {
		id, err := columns.Save(home.Columns(req.DB), c)
		if err != nil {
			return nil, fmt.Errorf("storing the column %q: %w", c.Name, err)
		}
		role := problem.Training
		if i%heldOut == 1 && len(req.Workload) == 0 || req.access == validating {
			role = problem.Validation
		}
		if !slices.ContainsFunc(all, func(c campaign.Column) bool { return c.ID == id }) {
			all = append(all, campaign.Column{ID: id, Data: c, Role: role})
		}
	}
	return all, nil
}

func earlierColumns(dir string, s *subject, log *log) (all []campaign.Column) {
	seen := map[string]bool{"": true}
	for _, o := range slices.Concat(s.history.Training, s.history.Validation) {
		id := o.Input.Column
		if seen[id] || s.problem.FromColumn == nil {
			continue
		}
		seen[id] = true
		if c, err := columns.Load(dir, id); err != nil {
			log.noteOn(s.name, "a column of an earlier run gives no new inputs: "+err.Error())
		} else {
			all = append(all, campaign.Column{ID: id, Data: c, Role: o.Role})
		}
	}
	return all
}

// split returns a column's head, for training, and its tail.
func split(c *problem.Column) []*problem.Column {
	head, tail := *c, *c
	at := (c.Len() - c.Len()/heldOut) * max(c.Width, 1)
	head.Ints, tail.Ints = cut(c.Ints, at)
	head.Floats, tail.Floats = cut(c.Floats, at)
	head.Strings, tail.Strings = cut(c.Strings, at)
	return []*problem.Column{&head, &tail}
}

func cut[T any](x []T, at int) (head, tail []T) {
	at = min(at, len(x))
	return x[:at], x[at:]
}
