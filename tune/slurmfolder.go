package tune

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/measure/slurm"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/outfile"
)

// An arrayFolder is all that passes between a job array's tasks and the one who
// submits them. It lies beside the database until every task has finished. Each
// file has one writer, who replaces it whole.
type arrayFolder string

// The files of the one who submits.
const (
	binaryFile = "attune"
	orderFile  = "order.json"
	// baseFile is an export of what the database held at the first submission.
	baseFile = "base" + exportSuffix

	exportSuffix = ".jsonl.gz"
)

// An order is what the tasks cannot work out without the database.
type order struct {
	Tasks    int
	Problems []string
	Programs map[string]*db.Program
	// Columns is the folder with users' columns.
	Columns string
}

// A taskState is what a task says of itself, beside its measurements.
type taskState struct {
	SlurmTask
	Disturbed float64
	// Landmarks holds the configurations that it keeps, by problem.
	Landmarks map[string][]string
}

// folderFor completes an order, and returns the folder and the job name of the
// array. Both are the same whenever the same is to be measured on the same nodes.
func folderFor(c Slurm, o Options, order *order) (_ arrayFolder, name string, err error) {
	if o.DB, err = filepath.Abs(o.DB); err != nil {
		return "", "", err
	}
	order.Columns = home.Columns(o.DB)
	text, err := json.Marshal([]any{
		order, c.Partition, c.Constraint, c.MeasureOnly, o.DB, o.Budget, o.Data, o.Launcher, o.Ranks, o.over(db.Settings{}),
	})
	digest := fmt.Sprintf("%.6x", sha256.Sum256(text))
	return arrayFolder(filepath.Join(home.Arrays(o.DB), digest)), "attune-" + digest, err
}

func (f arrayFolder) path(name string) string { return filepath.Join(string(f), name) }

// lock keeps a second process from submitting the same array.
func (f arrayFolder) lock(database string) (unlock func(), err error) {
	if err := home.Prepare(database); err != nil {
		return nil, fmt.Errorf("making the database's folder: %w", err)
	}
	release, err := db.Lock(string(f), "attune --slurm")
	if errors.Is(err, db.ErrLocked) {
		return nil, fmt.Errorf("another run is already waiting for the same tasks: %w", err)
	}
	return func() { _ = release() }, err // the lock ends with the process anyway
}

// stock gives the tasks what they need. The program is copied, since that of
// "go run" lies in a temporary folder of this node.
func (f arrayFolder) stock(order *order, database string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(string(f), 0o777), outfile.Write(f.path(binaryFile), program), os.Chmod(f.path(binaryFile), 0o755)); err != nil {
		return err
	}
	if _, err := os.Stat(f.path(orderFile)); err == nil {
		return nil
	}
	if err := f.writeBase(database, order.Problems); err != nil {
		return err
	}
	return f.write(orderFile, order)
}

func (f arrayFolder) writeBase(database string, problems []string) error {
	d, err := db.OpenReadOnly(database)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	defer d.Close()
	runs, err := d.Runs()
	problems = slices.DeleteFunc(slices.Clone(problems), func(name string) bool {
		return !slices.ContainsFunc(runs, func(r db.Run) bool { return r.Problem == name })
	})
	if err != nil || len(problems) == 0 {
		return err
	}
	var export bytes.Buffer
	if err := d.ExportPrivate(&export, db.Filter{Problems: problems}); err != nil {
		return err
	}
	return outfile.Write(f.path(baseFile), export.Bytes())
}

func (f arrayFolder) write(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return outfile.Write(f.path(name), text)
}

func (f arrayFolder) read(name string, value any) error {
	text, err := os.ReadFile(f.path(name))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}

// taskPrefix starts the names of all the files of a task.
func taskPrefix(number int) string { return "task-" + strconv.Itoa(number) + "." }

// task returns the state of a task. One that cannot be read has yet to start.
func (f arrayFolder) task(number int) (t taskState) {
	if f.read(taskPrefix(number)+"json", &t) != nil {
		t = taskState{SlurmTask: SlurmTask{Number: number}}
	}
	return t
}

// tasks returns the states of the first so many tasks.
func (f arrayFolder) tasks(n int) []taskState {
	tasks := make([]taskState, n)
	for i := range tasks {
		tasks[i] = f.task(i)
	}
	return tasks
}

// exports lists the files of measurements whose names start with a prefix.
func (f arrayFolder) exports(prefix string) (paths []string, err error) {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), prefix) && strings.HasSuffix(e.Name(), exportSuffix) {
			paths = append(paths, f.path(e.Name()))
		}
	}
	return paths, err
}

// lastWords returns the end of a task's log.
func (f arrayFolder) lastWords(number int) string {
	log, err := os.ReadFile(f.path(slurm.Log(number)))
	if err != nil {
		return "it left no log: it was cancelled while it waited, or its node does not see the folder"
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return fmt.Sprintf("its log ends with %.500q", strings.Join(lines[max(0, len(lines)-2):], " | "))
}
