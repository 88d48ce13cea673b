package slurm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/outfile"
	"github.com/attune/attune/problem"
)

// A folder is all that passes between a job array's tasks and the one who
// submits them. It lies beside the database until every task has finished. Each
// file has one writer, who replaces it whole.
type folder string

// The files of the one who submits.
const (
	binaryFile = "attune"
	orderFile  = "order.json"
	// baseFile is an export of what the database held at the first submission.
	baseFile = "base" + exportSuffix

	exportSuffix = ".jsonl.gz"
)

// An Order is what the tasks cannot work out without the database.
type Order struct {
	Tasks    int
	Problems []string
	Programs map[string]*db.Program
	// Columns is the folder with users' columns.
	Columns string
}

// A State is what a task says of itself, beside its measurements.
type State struct {
	Number int
	// Node is where it last ran, and Host names that kind of machine.
	Node, Host string
	Seconds    float64
	Finished   bool
	Disturbed  float64
	// Runs counts those that it has started, by problem.
	Runs map[string]int
	// Landmarks holds the configurations that it keeps, by problem.
	Landmarks map[string][]problem.Configuration
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// prepare gives the tasks what they need. The program is copied, since that of
// "go run" lies in a temporary folder of this node.
func (f folder) prepare(order Order, database string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(string(f), 0o777), maybe.WriteFile(f.path(binaryFile), program, 0o777)); err != nil {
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

func (f folder) writeBase(database string, problems []string) error {
	d, err := db.OpenReadOnly(database)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	defer d.Close()
	runs, err := d.Runs()
	problems = lists.Filter(problems, func(name string) bool {
		return slices.ContainsFunc(runs, func(r db.Run) bool { return r.Problem == name })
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

func (f folder) write(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return outfile.Write(f.path(name), text)
}

func (f folder) read(name string, value any) error {
	text, err := os.ReadFile(f.path(name))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}

// taskPrefix starts the names of all the files of a task.
func taskPrefix(number int) string { return "task-" + strconv.Itoa(number) + "." }

// task returns the state of a task. One that cannot be read has yet to start.
func (f folder) task(number int) (t State) {
	if f.read(taskPrefix(number)+"json", &t) != nil {
		t = State{Number: number}
	}
	return t
}

// exports lists the files of measurements whose names start with a prefix.
func (f folder) exports(prefix string) (paths []string, err error) {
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

// logTail returns the end of a task's log.
func (f folder) logTail(number int) string {
	log, err := os.ReadFile(f.path(Log(number)))
	if err != nil {
		return "it left no log: it was cancelled while it waited, or its node does not see the folder"
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return fmt.Sprintf("its log ends with %.500q", strings.Join(lines[max(0, len(lines)-2):], " | "))
}
