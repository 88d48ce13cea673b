package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/report"
	"github.com/attune/attune/internal/source/workload"
	"github.com/attune/attune/internal/table/verdict"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/usage"
)

const (
	// Up to mostHot calls are listed and tuned, but only one for each leastHotTime of the budget.
	mostHot      = 48
	leastHotTime = 1200 * time.Millisecond
	// Inputs are found by the first share of the budget, and gains measured by the second.
	imitatingShare = 0.15
	hotRacesShare  = 0.95
	// Measuring a gain takes as long as gainCalls, and at least leastGainTime.
	gainCalls     = 16
	leastGainTime = 0.7 // seconds
	// All gains together get between these shares of the budget.
	leastGainShare, mostGainShare = 0.15, 0.3
)

const noHotTime = "the budget did not reach it"

// installWorkload is an install that tunes the hot calls of a workload, and nothing else.
func installWorkload(ctx context.Context, problems []*problem.Problem, o Options, log *log) (*Result, error) {
	if isDictated(o.over(db.Settings{})) || o.NoSearch || o.Suite != "" || o.Inputs > 0 || len(o.Learners) > 0 {
		return nil, usage.Errorf("a workload is searched call by call, beside the predictors in use; it takes no algorithms, fixed values, learners, suite or number of inputs, and neither from-scratch nor no-search")
	}
	recorded, notes, err := workload.Read(o.Workload...)
	if err != nil {
		return nil, usage.Mark(err)
	}
	log.note(notes...)
	if o.Problems, err = recordedProblems(recorded, problems, o.Problems); err != nil {
		return nil, err
	}
	req, err := newRequest(problems, nil, o, measuring, log)
	if err == nil {
		err = req.checkFolders()
	}
	if err != nil {
		return nil, err
	}
	return withRunner(ctx, req, "install", log, func(run *runner, subjects []*subject) (*Result, error) {
		if err := cmp.Or(mergeExport(req, run.db), holdPredictors(req, run.db, subjects)); err != nil {
			return nil, err
		}
		calls, err := tuneCalls(ctx, req, run, subjects, recorded.Calls(req.problems), log)
		if err != nil {
			return nil, err
		}
		return concludeWorkload(ctx, req, run.db, subjects, calls, log)
	})
}

// recordedProblems names those that a workload has and that can be tuned for it, among the named ones.
func recordedProblems(w *workload.Workload, problems []*problem.Problem, names []string) (recorded []string, err error) {
	for _, name := range names {
		if !isAmong(problems, name) {
			return nil, unknownProblem(name, problems, nil)
		}
	}
	for _, p := range problems {
		named := len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return selects(name, p) })
		if named && isLibrary(p) && !p.External && slices.ContainsFunc(w.Kinds, func(k *workload.Kind) bool { return k.Problem() == p.Name }) {
			recorded = append(recorded, p.Name)
		}
	}
	if len(recorded) == 0 {
		return nil, usage.Errorf("the workload has no call that can be tuned here; most of its time went to the problem %q", w.Kinds[0].Problem())
	}
	return recorded, nil
}

// A hotCall is a recorded call on its way through an install.
type hotCall struct {
	campaign.Hot
	of   *hotProblem // nil if its problem is not tuned
	gain verdict.Gain
	// raced is the predictor that the gain was measured for, on so many pairs.
	raced *verdict.Tree
	pairs int
}

// A hotProblem is a subject with its hot calls, those that took longest first.
type hotProblem struct {
	*subject
	campaign *campaign.Campaign
	store    *campaign.Store
	old      *verdict.Tree
	calls    []*campaign.Hot
}

func (p *hotProblem) rulesFound() (rules []verdict.Rule) {
	for _, h := range p.calls {
		rules = append(rules, h.Rules...)
	}
	return rules
}

// tree returns the predictor with the rules that were found so far.
func (p *hotProblem) tree() *verdict.Tree { return p.old.With(p.rulesFound()) }

// gainSeconds returns about how long it takes to measure the call's gain.
func (c *hotCall) gainSeconds() float64 { return max(leastGainTime, gainCalls*c.CallSeconds()) }

// tuneCalls returns all calls, with the rules and gains of the hot ones.
func tuneCalls(ctx context.Context, req *request, run *runner, subjects []*subject, recorded []*workload.Call, log *log) ([]*hotCall, error) {
	problems := map[string]*hotProblem{}
	for _, s := range subjects {
		store, err := run.startRun(s)
		if err != nil {
			return nil, err
		}
		problems[s.name] = &hotProblem{subject: s, campaign: run.campaign(s, store, s.settings.Seed), store: store}
		if s.before != nil {
			problems[s.name].old = verdict.TreeOf(s.before, &s.problem.Spec)
		}
	}
	var all []*hotCall
	for _, call := range recorded {
		all = append(all, &hotCall{Hot: campaign.Hot{Call: call}, of: problems[call.Kind.Problem()], gain: verdict.Gain{Speedup: 1}})
	}
	hot := selectHot(all, req.Budget)
	err := inTurns(ctx, hot, req.limit(imitatingShare), req.limit(hotRacesShare), imitatingWeight, func(ctx context.Context, c *hotCall, until time.Time) error {
		log.progress("imitating", c.String(), 0)
		return c.of.campaign.Imitate(ctx, &c.Hot, c.of.old, until)
	})
	if err != nil {
		return nil, err
	}
	hot = slices.DeleteFunc(hot, func(c *hotCall) bool { return c.WhyNot != "" })
	reserved := 0.0
	for _, c := range hot {
		c.of.calls = append(c.of.calls, &c.Hot)
		reserved += c.gainSeconds() / req.Budget.Seconds()
	}
	end := req.limit(hotRacesShare - min(max(reserved, leastGainShare), mostGainShare))
	err = inTurns(ctx, hot, end, end, searchingWeight(hot), func(ctx context.Context, c *hotCall, until time.Time) error {
		log.progress("searching", c.String(), 0)
		place := slices.Index(c.of.calls, &c.Hot)
		err := c.of.campaign.TuneHot(ctx, &c.Hot, c.of.calls[:place], c.of.calls[place+1:], c.of.tree(), until)
		return errors.Join(err, c.of.store.Flush())
	})
	if err != nil {
		return nil, err
	}
	return all, measureGains(ctx, hot, req.limit(hotRacesShare), log)
}

// selectHot returns the calls to tune, and tells the others why not.
func selectHot(all []*hotCall, budget time.Duration) (hot []*hotCall) {
	for i, c := range all {
		switch {
		case c.WhyNot != "":
		case c.of.old == nil:
			c.WhyNot = "its problem has no predictor that is a tree"
		case i >= mostHot || len(hot) >= max(1, int(budget/leastHotTime)):
			c.WhyNot = noHotTime
		case gainCalls*c.CallSeconds() > mostGainShare*budget.Seconds():
			c.WhyNot = "one call takes too long for the budget"
		default:
			hot = append(hot, c)
		}
	}
	return hot
}

func imitatingWeight(*hotCall) float64 { return 1 }

// searchingWeight gives more time to the calls that took longer. It is less than in
// proportion, since the gain from searching falls off.
func searchingWeight(hot []*hotCall) func(*hotCall) float64 {
	const least = 0.15
	return func(c *hotCall) float64 { return least + math.Sqrt(c.Seconds/hot[0].Seconds) }
}

// inTurns shares the time up to an end among calls. One that is not done soon after
// the latest end is left untuned.
func inTurns(ctx context.Context, calls []*hotCall, end, latest limit, weight func(*hotCall) float64, do func(context.Context, *hotCall, time.Time) error) error {
	turns := clock{end: end.until}
	for _, c := range calls {
		turns.shares += weight(c)
	}
	for _, c := range calls {
		err := latest.within(ctx, func(ctx context.Context) error {
			err := do(ctx, c, turns.turn(weight(c)))
			if errors.Is(err, context.DeadlineExceeded) {
				c.WhyNot = noHotTime
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", c, err)
		}
	}
	return nil
}

// measureGains races the new predictors against the old on each call whose choice has
// changed, and takes back the rules that did not win.
func measureGains(ctx context.Context, hot []*hotCall, end limit, log *log) error {
	changed := slices.DeleteFunc(slices.Clone(hot), func(c *hotCall) bool { return !c.Differs(c.of.old, c.of.tree()) })
	err := inTurns(ctx, changed, end, end, (*hotCall).gainSeconds, func(ctx context.Context, c *hotCall, until time.Time) error {
		log.progress("comparing", c.String(), 0)
		c.raced = c.of.tree()
		pairs, err := c.of.campaign.RaceHot(ctx, &c.Hot, c.of.before, c.raced.Model(), until)
		if len(pairs) > 1 {
			c.gain, c.pairs = verdict.GainOf(pairs), len(pairs)
			if errors.Is(err, context.DeadlineExceeded) {
				err = nil
			}
		}
		if !c.Won(pairs) {
			c.Rules = nil
		}
		return err
	})
	for _, c := range changed {
		if now := c.of.tree(); !c.Differs(c.of.old, now) || c.Differs(c.raced, now) {
			c.gain, c.pairs = verdict.Gain{Speedup: 1}, 0
		}
	}
	return err
}

// concludeWorkload stores the verdicts, and writes the predictors and the report.
func concludeWorkload(ctx context.Context, req *request, d *db.DB, subjects []*subject, calls []*hotCall, log *log) (*Result, error) {
	outcome := workloadOf(calls)
	var models []*learned
	for _, s := range subjects {
		own := slices.DeleteFunc(slices.Clone(calls), func(c *hotCall) bool { return c.of == nil || c.of.subject != s })
		// A predictor is only written where there are measurements, from which it is written again.
		if len(own) == 0 || s.before == nil || len(s.history.Training) == 0 {
			continue
		}
		rules, gain := own[0].of.rulesFound(), gainOf(own)
		gain.Replaced = len(rules) > 0
		s.rules, s.workload = append(s.rules, rules...), outcome
		if err := s.pronounce(d, s.before, &gain); err != nil {
			return nil, err
		}
		models = append(models, &learned{subject: s, Selection: learners.Selection{Model: s.standing.model}})
	}
	noteUnusedColumns(subjects, calls, log)
	result := resultOf(req, subjects)
	result.Workload = outcome
	for i, s := range subjects {
		if s.standing != nil {
			result.Problems[i].Model, result.Problems[i].Gain = s.standing.model, s.standing.Gain
		}
	}
	if len(models) > 0 {
		files, err := generateInstall(ctx, req, d, models, log)
		if err != nil {
			return nil, err
		}
		result.Files = files
	}
	if err := report.Save(home.Report(req.DB), report.Page{Host: req.host, Written: time.Now(), Workload: outcome}); err != nil {
		log.note("there is no report: " + err.Error())
	} else {
		result.Files = append(result.Files, home.Report(req.DB))
	}
	return result, ctx.Err()
}

func noteUnusedColumns(subjects []*subject, calls []*hotCall, log *log) {
	var columns []campaign.Column
	for _, s := range subjects {
		columns = append(columns, s.columns...)
	}
	for _, column := range columns {
		from := func(in problem.Input) bool { return in.Column == column.ID }
		if !slices.ContainsFunc(calls, func(c *hotCall) bool { return slices.ContainsFunc(c.Inputs, from) }) {
			log.note(fmt.Sprintf("no hot call was tuned on the column %q: it is too short, or its attributes are not those recorded", column.Data.Name))
		}
	}
}

// timesOf returns the time of some calls as recorded, and as it would be now.
func timesOf(calls []*hotCall) (before, after float64) {
	for _, c := range calls {
		before += c.Seconds
		after += c.Seconds / c.gain.Speedup
	}
	return before, after
}

// gainOf returns the gain on some calls together.
func gainOf(calls []*hotCall) db.Gain {
	before, after := timesOf(calls)
	gain, variance := db.Gain{Speedup: before / after}, 0.0
	for _, c := range calls {
		doubt := c.Seconds / c.gain.Speedup / after * c.gain.CI95 / c.gain.Speedup
		variance += doubt * doubt
		gain.Inputs += c.pairs
	}
	gain.CI95 = gain.Speedup * math.Sqrt(variance)
	return gain
}

func workloadOf(calls []*hotCall) *db.Workload {
	before, after := timesOf(calls)
	gain := gainOf(calls)
	w := &db.Workload{Seconds: before, Speedup: gain.Speedup, CI95: gain.CI95}
	for _, c := range calls[:min(len(calls), mostHot)] {
		row := db.HotCall{
			Call: c.String(), Problem: c.Kind.Problem(), Count: c.Count, Share: c.Seconds / before, ShareAfter: c.Seconds / c.gain.Speedup / after,
			Speedup: c.gain.Speedup, CI95: c.gain.CI95, NotTuned: c.WhyNot, Advice: c.Advice(),
		}
		if c.pairs > 0 {
			row.Configuration = c.Choice(c.raced)
		}
		switch {
		case c.WhyNot != "":
		case c.of.problem.FromCall != nil:
			row.Inputs = "shape"
		case c.Inputs[0].Column != "":
			row.Inputs = "data"
		default:
			row.Inputs = "attributes"
		}
		w.Calls = append(w.Calls, row)
	}
	return w
}
