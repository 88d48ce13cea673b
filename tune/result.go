package tune

import (
	"maps"
	"slices"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/model"
	"github.com/attune/attune/validate"
)

// A Result is what a step did. Its JSON form is what --json prints.
type Result struct {
	Host     hostinfo.Host    `json:"host"`
	Database string           `json:"database"`
	Problems []*ProblemResult `json:"problems"`
	// Workload is set by an install for one.
	Workload *db.Workload `json:"workload,omitempty"`
	// Files lists the files that were written, apart from the database.
	Files []string `json:"files,omitempty"`
	// Notes holds what the user should know, one sentence each.
	Notes   []string `json:"notes,omitempty"`
	Seconds float64  `json:"seconds"`
	// Disturbed is the share of the measuring that was left out, since other
	// programs loaded the processors.
	Disturbed float64 `json:"disturbed"`
}

// A ProblemResult is a Result's part on one problem.
type ProblemResult struct {
	Name string `json:"name"`
	// Group is the group that the problem belongs to, if any.
	Group string `json:"group,omitempty"`
	// Gain is set for palgo's problems, once an install has raced their predictors.
	Gain *db.Gain `json:"gain,omitempty"`
	// Swept holds this host's values of the parameters that sweeps tune.
	Swept string `json:"swept,omitempty"`
	// Inputs and Measurements count this host's training data, earlier runs
	// included. ShippedInputs counts the shipped inputs learned from besides.
	Inputs        int `json:"inputs"`
	Measurements  int `json:"measurements"`
	ShippedInputs int `json:"shipped_inputs"`
	// Landmarks counts the kept configurations that the search found here.
	Landmarks int `json:"landmarks"`
	// Failures holds a failure of each configuration that is never chosen.
	Failures []Failure `json:"failures,omitempty"`
	// FailedInputs holds a failure for each input of a program on which every
	// configuration failed.
	FailedInputs []Failure `json:"failed_inputs,omitempty"`
	// Fitness is what configurations are judged by.
	Fitness string `json:"fitness,omitempty"`
	// Unit is the fitness's, if it has one.
	Unit string `json:"unit,omitempty"`

	// Findings is set where a model picked the runs one by one.
	Findings *Findings `json:"findings,omitempty"`

	// Overall and Bests are set where there are few inputs, or no attributes: the best
	// configuration on all inputs together, and that on each.
	Overall string `json:"best_overall,omitempty"`
	Bests   []Best `json:"best_by_input,omitempty"`

	// Chosen names the learner of the Model, among the Learners that were tried.
	Chosen   string  `json:"chosen,omitempty"`
	Learners []Score `json:"learners,omitempty"`
	// Predictor describes the chosen model: a tree in full.
	Predictor string `json:"predictor,omitempty"`
	// Regions says what it chooses at each size, if inputs have sizes.
	Regions []Region `json:"regions,omitempty"`
	// Curve holds the chosen learner's scores on growing parts of the inputs.
	Curve []Score `json:"curve,omitempty"`
	// Validation holds the figures on inputs that the model never saw. Where a step
	// that validates has none to give, NotValidated says why.
	Validation   *validate.Report `json:"validation,omitempty"`
	NotValidated string           `json:"not_validated,omitempty"`

	// Model is the predictor to use, or nil if nothing was learned. For palgo's
	// problems, it is the learned one only where that has won its race.
	Model *model.Model `json:"-"`
}

// A Score holds a learner's cross-validated figures.
type Score struct {
	Name   string `json:"name"`
	Inputs int    `json:"inputs"`
	model.CrossValidation
}

// A Failure is a run that went wrong.
type Failure struct {
	Configuration string `json:"configuration"`
	// Status is how it ended, as a problem.Status prints.
	Status  string `json:"status"`
	Message string `json:"message"`
	// Input describes the input on which it failed.
	Input string `json:"input"`
}

// A Best is the best configuration that was measured on an input.
type Best struct {
	Input         string  `json:"input"`
	Configuration string  `json:"configuration"`
	Fitness       float64 `json:"fitness"`
	// Default is the fitness of the default configuration, if that ran.
	Default *float64 `json:"default,omitempty"`
	// Inaccurate says that no configuration met the accuracy threshold, and that
	// this one comes nearest.
	Inaccurate bool `json:"inaccurate,omitempty"`
}

// A Region is the training inputs with sizes from From to ten times that.
type Region struct {
	From int64 `json:"from"`
	// Choices holds the share of them on which the model chooses each algorithm.
	Choices map[string]float64 `json:"choices"`
}

// resultOf describes what a step made: subjects, models or scores.
func resultOf[T interface{ result() *ProblemResult }](req *request, made []T) *Result {
	r := &Result{Host: req.host, Database: req.DB, Problems: []*ProblemResult{}}
	for _, one := range made {
		r.Problems = append(r.Problems, one.result())
	}
	return r
}

func (s *subject) result() *ProblemResult {
	r := &ProblemResult{Name: s.name, Fitness: s.fitness.Name, Unit: s.fitness.Unit}
	r.Inputs, r.Measurements = s.counts()
	if s.imported != nil {
		return r
	}
	r.Group, r.Swept = s.problem.Group, s.settings.Defaults.String()
	r.Failures, r.FailedInputs = failuresOf(s.history.Failures()), failuresOf(s.history.FailedInputs())
	r.Findings = findingsOf(s.history.Findings(), s.defaultText())
	for _, l := range s.history.Landmarks {
		if l.Kept {
			r.Landmarks++
		}
	}
	return r
}

func (s *subject) counts() (inputs, measurements int) {
	if s.imported != nil {
		return s.imported.inputs, s.imported.measurements
	}
	return s.history.InputCount(), s.history.Measurements()
}

// defaultText returns the default configuration of a problem that has code, or "".
func (s *subject) defaultText() string {
	if s.history.Space.Default == nil {
		return ""
	}
	return s.history.Space.Default.String()
}

func (l *learned) result() *ProblemResult {
	r := l.subject.result()
	r.ShippedInputs = shippedRows(l.table)
	if l.Model == nil {
		return r
	}
	r.Model, r.Predictor, r.Gain = l.predictor(), l.Model.Text(), l.gain()
	r.Chosen, r.Learners, r.Curve = l.learner(), scoresOf(l.Scores), scoresOf(l.curve)
	if l.problem != nil {
		r.Regions = regionsOf(l.history.Regions(l.Model))
	}
	if l.overall == "" {
		return r
	}
	r.Overall = l.overall
	if l.imported != nil {
		r.Bests = bestsOf(l.imported.Bests())
	} else if len(l.problem.Inputs) > 0 || len(l.problem.Attributes) > 0 {
		r.Bests = bestsOf(l.history.Bests())
	}
	return r
}

func (v *validated) result() *ProblemResult {
	r := v.learned.result()
	r.NotValidated = v.whyNot
	if v.trial != nil {
		r.Validation = new(v.trial.Report())
	}
	return r
}

func failuresOf(failures []table.Failure) (out []Failure) {
	for _, f := range failures {
		out = append(out, Failure{Configuration: f.Configuration, Status: f.Status, Message: f.Message, Input: f.Input})
	}
	return out
}

func bestsOf(bests []table.Best) (out []Best) {
	for _, b := range bests {
		out = append(out, Best{Input: b.Input, Configuration: b.Configuration, Fitness: b.Fitness, Default: b.Default, Inaccurate: b.Short})
	}
	return out
}

func regionsOf(choices map[int64]map[string]float64) (out []Region) {
	for _, from := range slices.Sorted(maps.Keys(choices)) {
		out = append(out, Region{From: from, Choices: choices[from]})
	}
	return out
}

func scoresOf(scores []learners.Score) (out []Score) {
	for _, s := range scores {
		out = append(out, Score{Name: s.Learner, Inputs: s.Inputs, CrossValidation: s.CrossValidation})
	}
	return out
}
