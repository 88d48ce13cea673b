package slurm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/home"
)

// A Submission is a job array that measures, on the side of the one who submits it.
type Submission struct {
	Array
	order    Order
	database string
	folder   folder
}

// Plan returns the array that carries out an order for a database, with the tasks
// that have yet to finish. Each runs a copy of this program with args. The array is
// the same as an earlier one if the order and the key are.
func Plan(order Order, database string, key []byte, args []string) (*Submission, error) {
	database, err := filepath.Abs(database)
	if err != nil {
		return nil, err
	}
	order.Columns = home.Columns(database)
	text, err := json.Marshal(order)
	if err != nil {
		return nil, err
	}
	digest := fmt.Sprintf("%.6x", sha256.Sum256(slices.Concat(text, key, []byte(database))))
	s := &Submission{order: order, database: database, folder: folder(filepath.Join(home.Arrays(database), digest))}
	s.Name, s.Logs = "attune-"+digest, string(s.folder)
	s.Env = []string{taskVariable + "=" + string(s.folder)}
	s.Command = append([]string{s.folder.path(binaryFile)}, args...)
	for _, task := range s.States() {
		if !task.Finished {
			s.Tasks = append(s.Tasks, task.Number)
		}
	}
	s.Dir, err = os.Getwd()
	return s, err
}

// Lock keeps a second process from submitting the same array.
func (s *Submission) Lock() (unlock func(), err error) {
	if err := home.Prepare(s.database); err != nil {
		return nil, fmt.Errorf("making the database's folder: %w", err)
	}
	release, err := db.Lock(string(s.folder), "attune --slurm")
	if errors.Is(err, db.ErrLocked) {
		return nil, fmt.Errorf("another run is already waiting for the same tasks: %w", err)
	}
	return func() { _ = release() }, err // the lock ends with the process anyway
}

// Run submits the tasks, unless they are in the queue already, and waits for them.
// If ctx ends, it cancels them. It tells say of each change.
func (s *Submission) Run(ctx context.Context, say func(string)) error {
	err := s.submitAndWait(ctx, say)
	if ctx.Err() != nil {
		say("cancelling the tasks")
		if err := s.Cancel(ctx); err != nil {
			say(err.Error())
		}
	}
	return errors.Join(err, ctx.Err())
}

func (s *Submission) submitAndWait(ctx context.Context, say func(string)) error {
	status, err := s.Status(ctx)
	switch {
	case err != nil:
		return err
	case status != Status{}:
		say("waiting for the tasks that an earlier run submitted")
	case len(s.Tasks) > 0:
		if err := s.folder.prepare(s.order, s.database); err != nil {
			return fmt.Errorf("preparing %s: %w", s.folder, err)
		}
		job, err := s.Submit(ctx)
		if err != nil {
			if !slices.ContainsFunc(s.States(), func(t State) bool { return t.Host != "" }) && ctx.Err() == nil {
				err = errors.Join(err, s.Remove())
			}
			return err
		}
		say(fmt.Sprintf("submitted job %s with %d of %d tasks; their logs are in %s", job, len(s.Tasks), s.order.Tasks, s.folder))
	}
	if err := s.Wait(ctx, func(status Status) { say("tasks: " + status.String()) }); err != nil {
		return fmt.Errorf("%w; the tasks may still run, and the same command takes them up again", err)
	}
	return nil
}

// States returns that of each task.
func (s *Submission) States() []State { return lists.Map(lists.UpTo(s.order.Tasks), s.folder.task) }

// Exports lists the files with what the tasks have measured.
func (s *Submission) Exports() ([]string, error) { return s.folder.exports("task-") }

// Unfinished returns an error that tells of the tasks that did not finish, or nil.
func (s *Submission) Unfinished() error {
	const mostTold = 5
	var lines []string
	for _, t := range s.States() {
		if !t.Finished {
			lines = append(lines, fmt.Sprintf("  task %d: %s", t.Number, s.folder.logTail(t.Number)))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d tasks did not finish:\n%s\nWhat they measured is kept, and the same command lets them go on. The logs are in %s",
		len(lines), s.order.Tasks, strings.Join(lines[:min(len(lines), mostTold)], "\n"), s.folder)
}

// Remove deletes the array's folder, with the logs and the tasks' measurements.
func (s *Submission) Remove() error { return os.RemoveAll(string(s.folder)) }
