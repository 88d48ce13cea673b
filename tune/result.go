package tune

import (
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/train"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/model"
	"github.com/attune/attune/validate"
)

// A Result is what a step did. Its JSON form is what --json prints.
type Result struct {
	Host     hostinfo.Host    `json:"host"`
	Database string           `json:"database"`
	Problems []*ProblemResult `json:"problems"`
	// Files lists the files that were written, apart from the database.
	Files []string `json:"files,omitempty"`
	// Notes holds what the user should know, one sentence each.
	Notes   []string `json:"notes,omitempty"`
	Seconds float64  `json:"seconds"`
	// Disturbed is the share of the measuring during which other programs
	// loaded the processors.
	Disturbed float64 `json:"disturbed"`
}

// A ProblemResult is a Result's part on one problem.
type ProblemResult struct {
	Name string `json:"name"`
	// Group is the group that the problem belongs to, if any.
	Group string `json:"group,omitempty"`
	// Inputs and Measurements count this host's training data, earlier runs
	// included. ShippedInputs counts the shipped inputs learned from besides.
	Inputs        int `json:"inputs"`
	Measurements  int `json:"measurements"`
	ShippedInputs int `json:"shipped_inputs"`
	// Landmarks counts the kept configurations that the search found here.
	Landmarks int       `json:"landmarks"`
	Failures  []Failure `json:"failures,omitempty"`
	// FailedInputs holds a failure for each input of a program on which every
	// configuration failed.
	FailedInputs []Failure `json:"failed_inputs,omitempty"`
	// Fitness is what configurations are judged by.
	Fitness string `json:"fitness,omitempty"`

	// Overall and Bests are set where there was nothing to learn from: the best
	// configuration on all inputs together, and that on each.
	Overall string `json:"best_overall,omitempty"`
	Bests   []Best `json:"best_by_input,omitempty"`

	Chosen   string  `json:"chosen,omitempty"`
	Learners []Score `json:"learners,omitempty"`
	// Predictor describes the chosen model: a tree in full.
	Predictor string   `json:"predictor,omitempty"`
	Regions   []Region `json:"regions,omitempty"`
	// Curve holds the chosen learner's scores on growing parts of the inputs.
	Curve      []Score          `json:"curve,omitempty"`
	Validation *validate.Report `json:"validation,omitempty"`

	Model *model.Model `json:"-"`
}

// A Score holds a learner's cross-validated figures.
type Score struct {
	Name   string `json:"name"`
	Inputs int    `json:"inputs"`
	model.CrossValidation
}

// A Failure is a Configuration that is never chosen, with its Status and
// Message, and the Input on which it failed.
type Failure = train.Failure

// A Best is the best Configuration on an Input, with its Fitness and that of the
// Default configuration. It is Short if nothing was accurate enough.
type Best = train.Best

// A Region is the decade of sizes starting at From, with the Choices made
// there: each an Algorithm and its Share of the inputs.
type Region = train.Region

func scoresOf(scores []learners.Score) []Score {
	out := make([]Score, len(scores))
	for i, s := range scores {
		out[i] = Score{Name: s.Learner, Inputs: s.Inputs, CrossValidation: s.CrossValidation}
	}
	return out
}
