package tune

import (
	"fmt"
	"math/rand/v2"
	"slices"

	train "github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/source/columns"
	"github.com/attune/attune/problem"
)

// One in heldOut of a problem's columns, or that part of its only column, is
// kept for validation.
const heldOut = 3

// readData reads the user's files, before anything is written.
func (s *session) readData() ([]problem.Column, error) {
	var all []problem.Column
	for _, path := range s.Data {
		read, notes, err := columns.Read(path)
		if err != nil {
			return nil, err
		}
		for _, note := range notes {
			s.note("%s", note)
		}
		rows, ok := columns.Rows(path, read)
		joined := ok && s.anyTakes(&rows)
		for i := range read {
			if c := &read[i]; !s.anyTakes(c) && (!joined || len(c.Strings) > 0) {
				s.note("%s: none of the selected problems can use the column %q", path, c.Name)
			}
		}
		if all = append(all, read...); joined {
			all = append(all, rows)
		}
	}
	return all, nil
}

func (s *session) anyTakes(c *problem.Column) bool {
	return slices.ContainsFunc(s.jobs, func(j *job) bool { return s.takes(j, c) })
}

func (s *session) takes(j *job, c *problem.Column) bool {
	if j.problem == nil || j.problem.FromColumn == nil || c.Len() == 0 || j.problem.Rows != (c.Width > 0) {
		return false
	}
	_, ok := j.problem.FromColumn(c, problem.Draw{Env: s.env(), Rand: rand.New(rand.NewPCG(0, 0)), Size: int64(c.Len())})
	return ok
}

// attachColumns gives each job its columns: those of earlier runs in the roles
// they had, and then the new ones that it can use.
func (s *session) attachColumns(read []problem.Column) error {
	for _, j := range s.jobs {
		if j.problem == nil {
			continue
		}
		s.recallColumns(j)
		var usable []*problem.Column
		for i := range read {
			if s.takes(j, &read[i]) {
				usable = append(usable, &read[i])
			}
		}
		if len(usable) == 1 && usable[0].Len() >= heldOut && s.access == measuring {
			s.note("%s: with only one column, its first two thirds train and its last third validates", j.problem.Name)
			usable = split(usable[0])
		}
		for i, c := range usable {
			id, err := columns.Save(home.Columns(s.DB), c)
			if err != nil {
				return fmt.Errorf("storing the column %q: %w", c.Name, err)
			}
			role := problem.Training
			if i%heldOut == 1 || s.access == validating {
				role = problem.Validation
			}
			if !j.hasColumn(id) {
				j.columns = append(j.columns, train.Column{ID: id, Data: c, Role: role})
			}
		}
	}
	return nil
}

func (j *job) hasColumn(id string) bool {
	return slices.ContainsFunc(j.columns, func(c train.Column) bool { return c.ID == id })
}

func (s *session) recallColumns(j *job) {
	seen := map[string]bool{"": true}
	for _, o := range slices.Concat(j.history.Training, j.history.Validation) {
		id := o.Input.Column
		if seen[id] || j.problem.FromColumn == nil {
			continue
		}
		seen[id] = true
		if c, err := columns.Load(home.Columns(s.DB), id); err != nil {
			s.note("%s: a column of an earlier run gives no new inputs: %v", j.problem.Name, err)
		} else {
			j.columns = append(j.columns, train.Column{ID: id, Data: c, Role: o.Role})
		}
	}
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
