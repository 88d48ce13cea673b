// Package report draws what was learned as one HTML page, which holds its own
// plots and styles, runs no script and loads nothing.
//
// A page is for handing on, so it shows no failure's message and no note of the run:
// those may hold a program's output, or paths. It scores nothing itself:
// every figure comes from package validate.
package report

import (
	_ "embed"
	"html/template"
	"io"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/output/hotcalls"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// A Page is all that a report shows.
type Page struct {
	Host     hostinfo.Host
	Written  time.Time
	Problems []Problem
	// Workload is the last one that was tuned for, or nil.
	Workload *db.Workload
}

// A Problem is a page's part on one problem. Whatever is missing is left out,
// with a sentence that says so.
type Problem struct {
	Name     string
	Fitness  problem.Fitness
	Accuracy *problem.Accuracy
	// Verdict says what the last install gained, or is empty.
	Verdict string
	// SizeUnit says what a size counts, or is empty.
	SizeUnit string
	// Inputs and Measurements count what was learned from on this host, and
	// ShippedInputs what was learned from besides.
	Inputs, Measurements, ShippedInputs int
	// Failures rule a configuration out, and FailedInputs an input.
	Failures, FailedInputs []table.Failure

	// Findings is set where a model picked the runs, and Default then names what
	// their gain is over.
	Findings *bayes.Findings
	Default  string

	// Table is what Model was learned from, with Seed.
	Table *learners.Table
	Seed  uint64
	Model *model.Model
	// StandIn is a tree learned from the same table, if Model is not one.
	StandIn *model.Model
	// Overall is the best single configuration, where the inputs are few or have no attributes.
	Overall  string
	Chosen   string
	Learners []learners.Score
	Curve    []learners.Score

	// Scored holds the inputs that the figures are taken on, and Basis says what
	// they are. Training holds further ones, which only fill the map.
	Scored, Training *Sample
	Basis            Basis
	// WhyNot says why a model has no sample.
	WhyNot string
}

// A Basis says what a model knew of the inputs that it is scored on.
type Basis int

// The bases.
const (
	Timed     Basis = iota // unseen inputs, measured in this run
	Replayed               // unseen inputs, from the database
	Folded                 // each input is scored by a model that never saw it
	Repeated               // the training inputs, measured again for want of others
	Seen                   // the training inputs, as they are stored
	Estimated              // the estimates of a search, where nothing was validated
)

// A Sample is a trial, with what its numbers stand for.
type Sample struct {
	Trial *validate.Trial
	// Configurations has a text for each of a case's costs.
	Configurations []string
	// Inputs has an entry for each case.
	Inputs []Input
}

// An Input describes a case. Values and Costs have an entry for each of the
// model's columns; Costs are in seconds, and may be nil.
type Input struct {
	Label         string
	Values, Costs []float64
}

//go:embed page.html
var layout string

// Write writes the page. Its size is bounded however many inputs there are.
func Write(w io.Writer, page Page) error {
	view := struct {
		Page
		Sections []*section
		Styles   template.CSS
		// Rivalled says that some problem has rivals.
		Rivalled bool
		HotCalls *hotcalls.Account
	}{Page: page, Styles: paletteStyles()}
	if w := page.Workload; w != nil {
		view.HotCalls = new(hotcalls.Of(w, len(w.Calls)))
	}
	for i, p := range page.Problems {
		view.Sections = append(view.Sections, newSection(p, i))
	}
	inks := assignInks(view.Sections)
	for _, s := range view.Sections {
		s.inks = inks
		view.Rivalled = view.Rivalled || s.Figures != nil && len(s.Rivals()) > 0
	}
	t, err := template.New("page").Funcs(template.FuncMap{
		"percent": phrase.Percent, "margin": margin, "factor": phrase.Factor, "count": phrase.Count, "text": shortened, "brief": brief,
	}).Parse(layout)
	if err != nil {
		return err
	}
	return t.Execute(w, view)
}
