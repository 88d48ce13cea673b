package tune

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/measure/slurm"
	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
	"github.com/attune/attune/tune/internal/usage"
)

// A Slurm spreads the measuring of [Install], [Measure] or [Program] over a job
// array. The budget, the jobs and the input limit of the Options hold for each task,
// and the runs for all together.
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
	_, array, err := c.plan(problems, o, newLog(nil))
	if err != nil || len(array.Tasks) == 0 {
		return "", err
	}
	return array.Script()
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
	task, err := slurm.CurrentTask()
	if err != nil {
		return nil, err
	}
	if task != nil {
		defer task.Close()
		result, err := c.runTask(ctx, task, problems, o)
		if err != nil {
			return nil, err
		}
		return &SlurmResult{Result: *result}, nil
	}
	log := newLog(o.Progress)
	req, array, err := c.plan(problems, o, log)
	if err != nil {
		return nil, err
	}
	if err := slurm.Installed(); err != nil {
		return nil, err
	}
	unlock, err := array.Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	say := func(text string) { log.progress(text, "", 0) }
	errRun := array.Run(ctx, say)
	if err := errors.Join(errRun, mergeTasks(ctx, array, req.DB, say)); err != nil {
		return nil, err
	}
	result, err := c.conclude(ctx, req, array.States(), log)
	if err := cmp.Or(array.Unfinished(), err); err != nil {
		return result, err
	}
	return result, array.Remove()
}

// plan finds every mistake that can be found before the tasks start.
func (c Slurm) plan(problems []*problem.Problem, o Options, log *log) (req *request, array *slurm.Submission, err error) {
	var options []string
	if c.Partition != "" {
		options = append(options, "--partition="+c.Partition)
	}
	if c.Constraint != "" {
		options = append(options, "--constraint="+c.Constraint)
	}
	options = append(options, c.Sbatch...)
	if len(o.Workload) > 0 {
		return nil, nil, usage.Errorf("a workload is not shared among tasks; tune it on one node of each kind, through srun")
	}
	if c.Tasks < 0 || c.Tasks > slurm.MostTasks {
		return nil, nil, usage.Errorf("the number of tasks is %d; it must be from 1 to %d", c.Tasks, slurm.MostTasks)
	}
	if err := slurm.CheckOptions(options); err != nil {
		return nil, nil, usage.Mark(err)
	}
	if c.Spec != "" {
		req, err = programRequest(problems, c.Spec, o, log)
	} else {
		req, err = newRequest(problems, nil, o, measuring, log)
	}
	if err == nil && !c.MeasureOnly {
		err = req.checkFolders()
	}
	if err != nil {
		return nil, nil, err
	}
	order := slurm.Order{Tasks: cmp.Or(c.Tasks, slurm.DefaultTasks), Programs: req.programs}
	if req.Runs > 0 {
		order.Tasks = min(order.Tasks, req.Runs) // each needs at least one
	}
	for _, p := range req.problems {
		order.Problems = append(order.Problems, p.Name)
	}
	// The key is the same whenever the same is to be measured on the same nodes.
	key, err := json.Marshal([]any{c.Partition, c.Constraint, c.MeasureOnly, o.Budget, req.Runs, req.Jobs, req.Data, req.Launcher, req.Ranks, req.over(db.Settings{})})
	if err != nil {
		return nil, nil, err
	}
	if array, err = slurm.Plan(order, req.DB, key, c.Args); err != nil {
		return nil, nil, err
	}
	array.Options = options
	if !req.untimed {
		array.Limit = req.Budget + req.Budget/5 + 5*time.Minute
	}
	return req, array, nil
}

// mergeTasks adds the tasks' files to the database, even if ctx has ended. Until it
// does, it waits for another run that holds the database, as the array of another
// kind of node may.
func mergeTasks(ctx context.Context, array *slurm.Submission, database string, say func(string)) error {
	files, err := array.Exports()
	if err != nil || len(files) == 0 {
		return err
	}
	say("merging")
	for {
		_, err := stored.Merge(context.WithoutCancel(ctx), database, files...)
		if !errors.Is(err, db.ErrLocked) || ctx.Err() != nil {
			return err
		}
		say("waiting for another run to release " + database)
		time.Sleep(time.Second)
	}
}

// conclude makes the result of each kind of node, and writes the predictors. It
// returns no result if no task measured anything.
func (c Slurm) conclude(ctx context.Context, req *request, tasks []slurm.State, log *log) (*SlurmResult, error) {
	hosts, err := hostsOf(tasks, req)
	if err != nil || len(hosts) == 0 {
		return nil, err
	}
	// All else is as the tasks' runs stored it.
	o := Options{DB: req.DB, Budget: req.Budget, Out: req.Out, Curve: req.Curve, Progress: req.Progress}
	for _, p := range req.problems {
		o.Problems = append(o.Problems, p.Name)
	}
	out := new(SlurmResult)
	for i, host := range hosts {
		theirs := req.on(host)
		theirs.Options = o
		r, err := c.resultOn(ctx, theirs)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			out.Result = *r
		} else {
			out.OtherHosts = append(out.OtherHosts, r)
		}
	}
	log.note(out.Notes...)
	if !c.MeasureOnly && !req.NoGenerate {
		o.Curve = false
		generated, err := Generate(ctx, req.problems, o)
		if err != nil {
			return nil, err
		}
		out.Files = generated.Files
		log.note(generated.Notes...)
	}
	for _, t := range tasks {
		out.Tasks = append(out.Tasks, SlurmTask{Number: t.Number, Node: t.Node, Host: t.Host, Seconds: t.Seconds, Finished: t.Finished})
		out.Disturbed += t.Disturbed / float64(len(tasks))
	}
	out.Notes, out.Seconds = log.notes(), time.Since(req.start).Seconds()
	return out, nil
}

// resultOn learns for one kind of node, and scores the models on the validation
// inputs that its tasks measured. Having nothing to learn from is only worth a note.
func (c Slurm) resultOn(ctx context.Context, req *request) (*Result, error) {
	log := newLog(req.Progress)
	return withDatabase(req, "install", log, func(_ *db.DB, subjects []*subject) (*Result, error) {
		if c.MeasureOnly {
			return resultOf(req, subjects), nil
		}
		models, err := learnAll(ctx, req, subjects, log)
		if errors.Is(err, ErrNoMeasurements) {
			log.note("the tasks on host " + table.HostKey(req.host) + " measured nothing to learn from")
		} else if err != nil {
			return nil, err
		}
		scored, err := replayAll(ctx, req, models, log)
		return resultOf(req, scored), err
	})
}

// hostsOf returns the kinds of host that the tasks measured on, this one first.
func hostsOf(tasks []slurm.State, req *request) (hosts []hostinfo.Host, err error) {
	var keys []string
	for _, t := range tasks {
		if t.Host != "" && !slices.Contains(keys, t.Host) {
			keys = append(keys, t.Host)
		}
	}
	if i := slices.Index(keys, table.HostKey(req.host)); i > 0 {
		keys[0], keys[i] = keys[i], keys[0]
	}
	if len(keys) == 0 {
		return nil, nil
	}
	d, err := db.OpenReadOnly(req.DB)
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
