package tune

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/attune/attune/db"
	train "github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/outfile"
	"github.com/attune/attune/problem"
)

// taskVariable holds the array's folder in the environment of a task.
const taskVariable = "ATTUNE_SLURM_FOLDER"

const (
	// A task saves its work at most once in leastBetweenSaves, and so seldom that
	// this takes one part in savingShare of its time.
	leastBetweenSaves = time.Second
	savingShare       = 50
	// searchers is the number of tasks on each kind of node that search for
	// landmarks. All its tasks then measure those, so that they can be compared.
	searchers = 4
)

// A task is one task of a job array, on its node. It measures into a database on
// the node's own disk, and exports that to the array's folder as it goes.
type task struct {
	*session
	folder arrayFolder
	state  taskState
	// peers holds the numbers of the other tasks that may be on this kind of node.
	peers []int
	// due is when to save next, and savedFailures the failures in what was saved.
	due           time.Time
	savedFailures int
}

func (c Slurm) runTask(ctx context.Context, folder arrayFolder, problems []*problem.Problem, o Options) (*SlurmResult, error) {
	var order order
	number, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	// A program that is being tuned may use Attune itself.
	if err := errors.Join(err, folder.read(orderFile, &order), os.Unsetenv(taskVariable)); err != nil {
		return nil, fmt.Errorf("%s is set, but this is no task of a job array: %w", taskVariable, err)
	}
	dir, err := os.MkdirTemp("", "attune-task-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	o.DB, o.Problems, o.programs, o.Curve = filepath.Join(dir, "attune.db"), order.Problems, order.Programs, false
	o.Seed += uint64(number) * 0x9e3779b97f4a7c15
	if err := folder.restore(o.DB, number, order.Columns); err != nil {
		return nil, err
	}
	result, err := run(ctx, problems, o, measuring, "measure", func(s *session) error {
		t := &task{session: s, folder: folder, state: folder.task(number), savedFailures: s.failures()}
		for i := range order.Tasks {
			if i != number {
				t.peers = append(t.peers, i)
			}
		}
		return t.run(ctx, c.MeasureOnly)
	})
	if err != nil {
		return nil, err
	}
	result.Database = string(folder)
	return &SlurmResult{Result: *result}, nil
}

// restore makes a task's database, from the base and its own earlier attempts.
func (f arrayFolder) restore(database string, number int, columns string) error {
	base, errBase := f.exports(baseFile)
	own, errOwn := f.exports(taskPrefix(number))
	if err := errors.Join(errBase, errOwn, os.MkdirAll(columns, 0o777), os.Symlink(columns, home.Columns(database))); err != nil {
		return err
	}
	d, err := db.Open(database)
	if err != nil {
		return err
	}
	_, err = d.Merge(append(base, own...)...)
	return errors.Join(err, d.Close())
}

func (t *task) run(ctx context.Context, measureOnly bool) error {
	// An earlier attempt has spent some of the budget.
	t.start = t.start.Add(-time.Duration(t.state.Seconds * float64(time.Second)))
	t.state.Node, t.state.Host = os.Getenv("SLURMD_NODENAME"), train.HostKey(t.host)
	work, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	show, activity := t.Progress, ""
	t.Progress = func(p Progress) {
		if show != nil {
			show(p)
		}
		due := time.Now().After(t.due)
		if due || p.Activity != activity {
			activity = p.Activity
			t.consultPeers(activity == "measuring")
		}
		if due {
			if err := t.save(ctx); err != nil {
				stop(err)
			}
		}
	}
	err := t.work(work, measureOnly)
	t.state.Finished, t.state.Disturbed = err == nil && work.Err() == nil, t.summary().Disturbed
	return errors.Join(cmp.Or(context.Cause(work), err), t.save(ctx))
}

// work is an install without its generating. The model that it learns only steers
// the measuring of validation inputs, on which the merged model is scored later.
func (t *task) work(ctx context.Context, measureOnly bool) error {
	end := t.after(measuringShare)
	if measureOnly {
		end = t.after(1 - lastShare)
	}
	if time.Now().Before(end) {
		if err := t.measure(ctx, end); err != nil {
			return err
		}
	}
	if measureOnly {
		return nil
	}
	if err := t.learn(ctx); err != nil {
		return err
	}
	return t.validate(ctx, t.after(1-lastShare))
}

// save writes the measurements, and then the state that vouches for them.
func (t *task) save(ctx context.Context) error {
	began := time.Now()
	var export bytes.Buffer
	err := t.db.ExportPrivate(&export, db.Filter{Hosts: []string{t.host.Fingerprint}})
	switch {
	case errors.Is(err, db.ErrNotFound):
		// An earlier attempt, on another kind of node, left nothing to do.
		return t.folder.write(taskPrefix(t.state.Number)+"json", t.state)
	case err != nil:
		return err
	case ctx.Err() != nil && t.failures() != t.savedFailures:
		// Slurm signals all of a task's processes, so the failure may be its doing,
		// and would rule a configuration out for good.
		return nil
	}
	t.savedFailures = t.failures()
	t.state.Seconds, t.state.Landmarks = time.Since(t.start).Seconds(), map[string][]string{}
	for _, j := range t.jobs {
		for _, l := range j.history.Landmarks {
			if l.Kept {
				t.state.Landmarks[j.problem.Name] = append(t.state.Landmarks[j.problem.Name], l.Configuration)
			}
		}
	}
	prefix := taskPrefix(t.state.Number)
	if err := outfile.Write(t.folder.path(prefix+t.host.Fingerprint+exportSuffix), export.Bytes()); err != nil {
		return err
	}
	err = t.folder.write(prefix+"json", t.state)
	t.due = time.Now().Add(max(leastBetweenSaves, savingShare*time.Since(began)))
	return err
}

// consultPeers looks at the first tasks on this kind of node. If enough of them
// come before this one, it leaves the search to them. If told to, it adopts
// their landmarks, which no search or validation may be under way for.
func (t *task) consultPeers(adopt bool) {
	var alike []taskState
	for i := 0; i < len(t.peers) && len(alike) < searchers; i++ {
		switch peer := t.folder.task(t.peers[i]); peer.Host {
		case "":
		case t.state.Host:
			alike = append(alike, peer)
		default:
			t.peers = slices.Delete(t.peers, i, i+1)
			i--
		}
	}
	follower := len(alike) == searchers && alike[searchers-1].Number < t.state.Number
	for _, j := range t.jobs {
		// On a user's program, or listed inputs, the search is most of the work.
		if follower && !j.problem.External && len(j.problem.Inputs) == 0 {
			j.settings.NoSearch = true
		}
		for _, peer := range alike {
			for _, c := range peer.Landmarks[j.problem.Name] {
				if adopt && !slices.ContainsFunc(j.history.Landmarks, func(l train.Landmark) bool { return l.Configuration == c }) {
					j.history.Landmarks = append(j.history.Landmarks, train.Landmark{Configuration: c, Kept: true})
				}
			}
		}
	}
}
