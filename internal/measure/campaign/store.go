package campaign

import (
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

// flushEvery bounds the finished measurements that a killed process loses.
const flushEvery = time.Second

// A Recorder keeps what a campaign finds.
type Recorder interface {
	// Racing is called during a race, so that a long one can be kept in parts.
	// soFar returns the observation, the same one each time.
	Racing(soFar func() *table.Observation) error
	Observed(o *table.Observation) error
	Landmarked(landmarks []table.Landmark) error
}

// A Store is a Recorder that writes to the database. It writes between runs,
// never during one, so that it does not disturb a timing.
type Store struct {
	DB    *db.DB
	Run   db.Run
	Space *table.Space
	// Notify, if set, is called after each observation.
	Notify func()

	waiting []db.Record
	flushed time.Time
	// racing is the observation that is queued in part: so many rows of each
	// configuration and status.
	racing *table.Observation
	queued map[rowKind]int
}

type rowKind struct {
	configuration *table.Configuration
	status        problem.Status
}

// Racing writes what a race has measured so far, once it has gone on past the
// time at which the queue was due.
func (s *Store) Racing(soFar func() *table.Observation) error {
	if time.Since(s.flushed) < flushEvery*5/4 {
		return nil
	}
	s.waiting = append(s.waiting, s.record(soFar()))
	return s.Flush()
}

// Observed queues an observation, and writes the queue if it is due.
func (s *Store) Observed(o *table.Observation) error {
	s.waiting = append(s.waiting, s.record(o))
	if s.Notify != nil {
		s.Notify()
	}
	if time.Since(s.flushed) < flushEvery {
		return nil
	}
	return s.Flush()
}

// Flush writes what is queued.
func (s *Store) Flush() error {
	waiting := s.waiting
	s.waiting, s.flushed = nil, time.Now()
	if len(waiting) == 0 {
		return nil
	}
	return s.DB.Add(s.Run, waiting...)
}

// Landmarked writes the landmarks.
func (s *Store) Landmarked(landmarks []table.Landmark) error {
	stored := make([]db.Landmark, len(landmarks))
	for i, l := range landmarks {
		stored[i] = db.Landmark{Configuration: l.Configuration.Values, Kept: l.Kept}
	}
	return s.DB.SetLandmarks(s.Run, stored)
}

// record returns what is not yet queued of o.
func (s *Store) record(o *table.Observation) db.Record {
	if s.racing != o {
		s.racing, s.queued = o, map[rowKind]int{}
	}
	p := s.Space.Problem
	record := db.Record{Input: o.Input, Role: o.Role}
	for i, r := range p.Readings() {
		a := p.Attributes[r.Attribute]
		record.Readings = append(record.Readings, db.Reading{Attribute: a.Name, Level: r.Level, Value: a.Value(o.Values[i]), Cost: o.Costs[i]})
	}
	for _, c := range o.Configurations() {
		r := o.Results[c]
		result := db.Result{Configuration: c.Values, Revision: s.Space.Revision(c), Status: r.Status, Message: r.Message}
		kind := rowKind{c, r.Status}
		before := s.queued[kind]
		s.queued[kind] = max(1, len(r.Fitness))
		if len(r.Fitness) == 0 && before == 0 {
			record.Results = append(record.Results, result)
		}
		for i := before; i < len(r.Fitness); i++ {
			result.Fitness, result.Accuracy = r.Fitness[i], nil
			if p.Accuracy != nil && r.Status == problem.OK {
				result.Accuracy = &r.Accuracy[i]
			}
			record.Results = append(record.Results, result)
		}
	}
	return record
}
