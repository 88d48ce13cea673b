package slurm

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/outfile"
	"github.com/attune/attune/internal/table"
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

// A Task is one task of a job array, on its node. It measures into a database on
// the node's own disk, and exports that to the array's folder as it goes.
type Task struct {
	Order Order
	// State holds what its earlier attempts did, until it is saved.
	State
	Database string

	folder folder
	// peers holds the numbers of the other tasks that may be on this kind of node.
	peers []int
	// due is when to save next, and shareDue when to look at the others' runs.
	due, shareDue time.Time
	// merged holds when each of their exports was written, as last merged.
	merged map[string]time.Time
}

// CurrentTask returns the task that this process is, or nil if it is none. Its
// database holds what the submitter's did, and its own earlier attempts.
func CurrentTask() (*Task, error) {
	t := &Task{folder: folder(os.Getenv(taskVariable)), merged: map[string]time.Time{}}
	if t.folder == "" {
		return nil, nil
	}
	number, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	// A program that is being tuned may use Attune itself.
	if err := errors.Join(err, t.folder.read(orderFile, &t.Order), os.Unsetenv(taskVariable)); err != nil {
		return nil, fmt.Errorf("%s is set, but this is no task of a job array: %w", taskVariable, err)
	}
	t.State = t.folder.task(number)
	t.Node = os.Getenv("SLURMD_NODENAME")
	t.peers = lists.Without(lists.UpTo(t.Order.Tasks), number)
	dir, err := os.MkdirTemp("", "attune-task-")
	if err != nil {
		return nil, err
	}
	t.Database = filepath.Join(dir, "attune.db")
	if err := t.restore(); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close deletes the task's database.
func (t *Task) Close() { _ = os.RemoveAll(filepath.Dir(t.Database)) }

// Folder returns the array's.
func (t *Task) Folder() string { return string(t.folder) }

func (t *Task) restore() error {
	base, errBase := t.folder.exports(baseFile)
	own, errOwn := t.folder.exports(taskPrefix(t.Number))
	if err := errors.Join(errBase, errOwn, os.MkdirAll(t.Order.Columns, 0o777), os.Symlink(t.Order.Columns, home.Columns(t.Database))); err != nil {
		return err
	}
	d, err := db.Open(t.Database)
	if err != nil {
		return err
	}
	_, err = d.Merge(append(base, own...)...)
	return errors.Join(err, d.Close())
}

// Due reports whether it is time to save again.
func (t *Task) Due() bool { return time.Now().After(t.due) }

// Save writes a host's measurements, and then the state that vouches for them.
func (t *Task) Save(d *db.DB, fingerprint string, histories []*table.History) error {
	began := time.Now()
	prefix := taskPrefix(t.Number)
	var export bytes.Buffer
	err := d.ExportPrivate(&export, db.Filter{Hosts: []string{fingerprint}})
	if errors.Is(err, db.ErrNotFound) {
		// An earlier attempt, on another kind of node, left nothing to do.
		return t.folder.write(prefix+"json", t.State)
	} else if err != nil {
		return err
	}
	t.Landmarks = map[string][]problem.Configuration{}
	for _, h := range histories {
		name := h.Space.Problem.Name
		for _, l := range h.Landmarks {
			if l.Kept {
				t.Landmarks[name] = append(t.Landmarks[name], l.Configuration.Values)
			}
		}
	}
	if err := outfile.Write(t.folder.path(prefix+fingerprint+exportSuffix), export.Bytes()); err != nil {
		return err
	}
	err = t.folder.write(prefix+"json", t.State)
	t.due = time.Now().Add(max(leastBetweenSaves, savingShare*time.Since(began)))
	return err
}

// Share merges what the other tasks on a kind of node have saved since the last time,
// so that all choose their runs by all results. If there is anything, and it is time
// to look, it calls flush first and reports true.
func (t *Task) Share(d *db.DB, fingerprint string, flush func() error) (bool, error) {
	began := time.Now()
	if began.Before(t.shareDue) {
		return false, nil
	}
	defer func() { t.shareDue = time.Now().Add(max(leastBetweenSaves, savingShare*time.Since(began))) }()
	var changed []string
	for _, peer := range t.peers {
		path := t.folder.path(taskPrefix(peer) + fingerprint + exportSuffix)
		if info, err := os.Stat(path); err == nil && !info.ModTime().Equal(t.merged[path]) {
			changed, t.merged[path] = append(changed, path), info.ModTime()
		}
	}
	if len(changed) == 0 {
		return false, nil
	}
	if err := flush(); err != nil {
		return false, err
	}
	added, err := d.Merge(changed...)
	return added.Measurements > 0, err
}

// Claim reports whether this task is the first on its kind of node to ask for the run
// of that name. Where that cannot be told, the run is at worst made twice.
func (t *Task) Claim(run string) bool {
	// Making a link is atomic on NFS too, and names its owner in the same step.
	path := t.folder.path(fmt.Sprintf("claim-%.12x", sha256.Sum256([]byte(t.Host+" "+run))))
	own := strconv.Itoa(t.Number)
	if err := os.Symlink(own, path); !errors.Is(err, fs.ErrExist) {
		return true
	}
	owner, _ := os.Readlink(path)
	return owner == own
}

// Searchers returns the landmarks of the first other tasks on this kind of node, by
// problem, and whether enough of them come before this one to leave the search to them.
func (t *Task) Searchers() (landmarks map[string][]problem.Configuration, enough bool) {
	landmarks = map[string][]problem.Configuration{}
	var alike []State
	for i := 0; i < len(t.peers) && len(alike) < searchers; i++ {
		switch peer := t.folder.task(t.peers[i]); peer.Host {
		case "":
		case t.Host:
			alike = append(alike, peer)
			for name, found := range peer.Landmarks {
				landmarks[name] = append(landmarks[name], found...)
			}
		default:
			t.peers = slices.Delete(t.peers, i, i+1)
			i--
		}
	}
	return landmarks, len(alike) == searchers && alike[searchers-1].Number < t.Number
}
