package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	train "github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/measure/slurm"
	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
	"github.com/attune/attune/tune/internal/usage"
)

// A Slurm spreads the measuring of [Install], [Measure] or [Program] over a job
// array. The budget and the input limit of the Options hold for each task.
//
// Each task runs a copy of this program with Args, in the present folder, and
// must so arrive at the same call of [Slurm.Run], which there does the task's
// work. The nodes must see that folder and the database's under the same paths.
type Slurm struct {
	// Tasks is the number of tasks, at most 1000; 0 means 4.
	Tasks int
	// Partition and Constraint choose the nodes, as they do for sbatch.
	Partition, Constraint string
	// Sbatch holds further arguments for sbatch, such as "--account=physics".
	Sbatch []string
	// Args holds the arguments of the tasks, without the program's name.
	Args []string
	// MeasureOnly asks for [Measure] in place of [Install].
	MeasureOnly bool
	// Spec is the file that describes a program to tune, as for [Program].
	Spec string
}

// A SlurmResult is what a job array did. Its Result is that for this kind of host
// if a task ran on one, and else for the kind of the first task.
type SlurmResult struct {
	Result
	// OtherHosts holds the results for the other kinds of node.
	OtherHosts []*Result   `json:"other_hosts,omitempty"`
	Tasks      []SlurmTask `json:"tasks,omitempty"`
}

// A SlurmTask says how far one task came, in all its attempts.
type SlurmTask struct {
	Number int `json:"number"`
	// Node is where it last ran, and Host names that kind of machine.
	Node     string  `json:"node,omitempty"`
	Host     string  `json:"host,omitempty"`
	Seconds  float64 `json:"seconds"`
	Finished bool    `json:"finished"`
}

// Script returns the batch script that [Slurm.Run] would submit, or "" if no task
// is left to run. It changes nothing, and needs no Slurm.
func (c Slurm) Script(problems []*problem.Problem, o Options) (string, error) {
	a, err := c.plan(problems, o)
	if err != nil || len(a.Tasks) == 0 {
		return "", err
	}
	return a.Script()
}

// Run submits the array, waits for it, and merges what the tasks measured into
// the database. Unless told to measure only, it then learns and writes the
// predictors of every kind of host, and scores them on the validation inputs that
// the tasks measured. If ctx ends, it cancels the tasks and keeps their work.
//
// If tasks did not finish, Run returns what can be had from the rest, if
// anything, together with an error that names them. The same call then
// lets those tasks go on. If they are still in the queue, it waits for them.
func (c Slurm) Run(ctx context.Context, problems []*problem.Problem, o Options) (*SlurmResult, error) {
	if dir := os.Getenv(taskVariable); dir != "" {
		return c.runTask(ctx, arrayFolder(dir), problems, o)
	}
	a, err := c.plan(problems, o)
	if err != nil {
		return nil, err
	}
	if err := slurm.Installed(); err != nil {
		return nil, err
	}
	unlock, err := a.folder.lock(a.DB)
	if err != nil {
		return nil, err
	}
	defer unlock()
	err = a.submitAndWait(ctx)
	if ctx.Err() != nil {
		a.progress("cancelling the tasks", "", 0)
		if err := a.Cancel(ctx); err != nil {
			a.progress(err.Error(), "", 0)
		}
	}
	if err := errors.Join(err, ctx.Err(), a.merge(ctx)); err != nil {
		return nil, err
	}
	tasks := a.folder.tasks(a.order.Tasks)
	unfinished := a.unfinished(tasks)
	result, err := a.conclude(ctx, tasks, c.MeasureOnly)
	if err != nil || unfinished != nil {
		return result, cmp.Or(unfinished, err)
	}
	return result, os.RemoveAll(string(a.folder))
}

// An array is a job array on the side of the one who submits it. Its session has
// checked the options, and holds neither the database nor a worker.
type array struct {
	*session
	slurm.Array
	order  order
	folder arrayFolder
}

// plan finds every mistake that can be found before the tasks start.
func (c Slurm) plan(problems []*problem.Problem, o Options) (_ *array, err error) {
	var options []string
	if c.Partition != "" {
		options = append(options, "--partition="+c.Partition)
	}
	if c.Constraint != "" {
		options = append(options, "--constraint="+c.Constraint)
	}
	options = append(options, c.Sbatch...)
	if c.Tasks < 0 || c.Tasks > slurm.MostTasks {
		return nil, usage.Errorf("the number of tasks is %d; it must be from 1 to %d", c.Tasks, slurm.MostTasks)
	}
	if err := slurm.CheckOptions(options); err != nil {
		return nil, usage.Mark(err)
	}
	if o.DB, err = stored.Path(o.DB); err != nil {
		return nil, err
	}
	s := &session{access: measuring, start: time.Now(), host: hostinfo.Probe(), result: new(Result)}
	if c.Spec != "" {
		var note string
		if o, note, err = programOptions(problems, c.Spec, o); err != nil {
			return nil, err
		}
		if problems = nil; note != "" {
			s.note("%s", note)
		}
	}
	s.Options = o
	if problems, err = s.withPrograms(problems); err != nil {
		return nil, err
	}
	if _, err := s.choose(problems); err != nil {
		return nil, usage.Mark(err)
	}
	if _, err := s.readData(); err != nil {
		return nil, err
	}
	if s.place, err = home.Find(); err == nil && !c.MeasureOnly {
		err = s.checkFolders()
	}
	if err != nil {
		return nil, err
	}

	a := &array{session: s, order: order{Tasks: cmp.Or(c.Tasks, slurm.DefaultTasks), Programs: s.programs}}
	for _, j := range s.jobs {
		a.order.Problems = append(a.order.Problems, j.problem.Name)
	}
	if a.folder, a.Name, err = folderFor(c, s.Options, &a.order); err != nil {
		return nil, err
	}
	for _, task := range a.folder.tasks(a.order.Tasks) {
		if !task.Finished {
			a.Tasks = append(a.Tasks, task.Number)
		}
	}
	a.Limit, a.Array.Options, a.Logs = s.Budget+s.Budget/5+5*time.Minute, options, string(a.folder)
	a.Env, a.Command = []string{taskVariable + "=" + string(a.folder)}, append([]string{a.folder.path(binaryFile)}, c.Args...)
	a.Dir, err = os.Getwd()
	return a, err
}

func (a *array) submitAndWait(ctx context.Context) error {
	status, err := a.Status(ctx)
	switch {
	case err != nil:
		return err
	case status != slurm.Status{}:
		a.progress("waiting for the tasks that an earlier run submitted", "", 0)
	case len(a.Tasks) > 0:
		if err := a.folder.stock(&a.order, a.DB); err != nil {
			return fmt.Errorf("preparing %s: %w", a.folder, err)
		}
		job, err := a.Submit(ctx)
		if err != nil {
			if !slices.ContainsFunc(a.folder.tasks(a.order.Tasks), func(t taskState) bool { return t.Host != "" }) && ctx.Err() == nil {
				err = errors.Join(err, os.RemoveAll(string(a.folder)))
			}
			return err
		}
		a.progress(fmt.Sprintf("submitted job %s with %d of %d tasks; their logs are in %s", job, len(a.Tasks), a.order.Tasks, a.folder), "", 0)
	}
	if err := a.Wait(ctx, func(s slurm.Status) { a.progress("tasks: "+s.String(), "", 0) }); err != nil {
		return fmt.Errorf("%w; the tasks may still run, and the same command takes them up again", err)
	}
	return nil
}

// merge adds the tasks' files to the database. It waits for another run that
// holds it, as the array of another kind of node may.
func (a *array) merge(ctx context.Context) error {
	files, err := a.folder.exports("task-")
	if err != nil || len(files) == 0 {
		return err
	}
	for {
		d, release, err := stored.Lock(a.DB, "merge")
		if err == nil {
			a.progress("merging", "", 0)
			_, err = d.Merge(files...)
			return errors.Join(err, release())
		}
		if !errors.Is(err, db.ErrLocked) || ctx.Err() != nil {
			return err
		}
		a.progress("waiting for another run to release "+a.DB, "", 0)
		time.Sleep(time.Second)
	}
}

// unfinished returns an error that tells of the tasks that did not finish, or nil.
func (a *array) unfinished(tasks []taskState) error {
	const mostTold = 5
	var lines []string
	for _, t := range tasks {
		if !t.Finished {
			lines = append(lines, fmt.Sprintf("  task %d: %s", t.Number, a.folder.lastWords(t.Number)))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d tasks did not finish:\n%s\nWhat they measured is kept, and the same command lets them go on. The logs are in %s",
		len(lines), len(tasks), strings.Join(lines[:min(len(lines), mostTold)], "\n"), a.folder)
}

// conclude makes the result of each kind of node, and writes the predictors. It
// returns no result if no task measured anything.
func (a *array) conclude(ctx context.Context, tasks []taskState, measureOnly bool) (*SlurmResult, error) {
	hosts, err := a.hostsOf(tasks)
	if err != nil || len(hosts) == 0 {
		return nil, err
	}
	var problems []*problem.Problem
	for _, j := range a.jobs {
		problems = append(problems, j.problem)
	}
	// All else is as the tasks' runs stored it.
	o := Options{DB: a.DB, Problems: a.order.Problems, Out: a.Out, Curve: a.Curve, Progress: a.Progress}
	out := new(SlurmResult)
	for i, host := range hosts {
		r, err := runAs(ctx, host, problems, o, reading, "install", func(s *session) error {
			if measureOnly {
				return nil
			}
			return s.learnAndReplay(ctx)
		})
		if err != nil {
			return nil, err
		}
		if i == 0 {
			out.Result = *r
		} else {
			out.OtherHosts = append(out.OtherHosts, r)
		}
	}
	if o.Curve = false; !measureOnly && !a.NoGenerate {
		generated, err := Generate(ctx, problems, o)
		if err != nil {
			return nil, err
		}
		out.Files = generated.Files
		out.Notes = append(out.Notes, generated.Notes...)
	}
	for _, t := range tasks {
		out.Tasks, out.Disturbed = append(out.Tasks, t.SlurmTask), out.Disturbed+t.Disturbed/float64(len(tasks))
	}
	for _, note := range out.Notes {
		a.note("%s", note)
	}
	out.Notes, out.Seconds = a.result.Notes, time.Since(a.start).Seconds()
	for _, r := range out.OtherHosts {
		r.Seconds = out.Seconds
	}
	return out, nil
}

// hostsOf returns the kinds of host that the tasks measured on, this one first.
func (a *array) hostsOf(tasks []taskState) (hosts []hostinfo.Host, err error) {
	var keys []string
	for _, t := range tasks {
		if t.Host != "" && !slices.Contains(keys, t.Host) {
			keys = append(keys, t.Host)
		}
	}
	if i := slices.Index(keys, train.HostKey(a.host)); i > 0 {
		keys[0], keys[i] = keys[i], keys[0]
	}
	if len(keys) == 0 {
		return nil, nil
	}
	d, err := db.OpenReadOnly(a.DB)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	kinds, err := deploy.Kinds(d)
	for _, key := range keys {
		if i := slices.IndexFunc(kinds, func(k *deploy.Kind) bool { return k.Key == key }); i >= 0 {
			hosts = append(hosts, kinds[i].Host)
		}
	}
	return hosts, err
}

// learnAndReplay learns, and scores the models on the stored validation inputs.
// A kind of node with nothing to learn from is only worth a note.
func (s *session) learnAndReplay(ctx context.Context) error {
	if err := s.learn(ctx); errors.Is(err, ErrNoMeasurements) {
		s.note("the tasks on host %s measured nothing to learn from", train.HostKey(s.host))
	} else if err != nil {
		return err
	}
	for _, j := range s.jobs {
		if j.result.Model == nil {
			j.result.NotValidated = noModel
			continue
		}
		exam, err := s.exam(ctx, j)
		if err != nil {
			return err
		}
		if trial := j.history.Replay(exam, problem.Validation).Trial; len(trial.Cases) > 0 {
			j.result.Validation = new(trial.Report())
		} else {
			s.notValidated(j, noTime)
		}
	}
	return nil
}
