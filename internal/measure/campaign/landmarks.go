package campaign

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/search"
	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

const (
	// Each cluster gets at least clusterTime, and has at least clusterInputs
	// inputs on average.
	clusterTime   = 700 * time.Millisecond
	clusterInputs = 6
	maxClusters   = 40
	// searchRuns is how many runs a cluster's time must allow at the full size.
	searchRuns = 100
	// pays is how much better than the known configurations a landmark must be.
	pays = 1.025
	// fruitless is the number of clusters in a row without a new landmark after
	// which the search ends.
	fruitless = 8
	// probation is the most inputs that a landmark is given to prove itself.
	probation = 100
)

var confirmRules = race.Rules{Margins: []float64{1.5, 1.25, 1.15, 1.1, 1.1}}

// Search clusters the training inputs by their attributes, tunes a
// configuration on the most central input of each cluster, and keeps it as a
// landmark if it then beats the known ones on inputs it was not tuned on.
func (c *Campaign) Search(ctx context.Context, until time.Time) error {
	c.begin()
	if c.Space.whole {
		return nil
	}
	// What a survey proposes is measured before it is improved on.
	if len(c.Landmarks) == 0 {
		if err := c.survey(ctx, until); err != nil || len(c.Landmarks) > 0 {
			return err
		}
	}
	clusters := c.clusters(min(int(time.Until(until)/c.clusterTime()), maxClusters))
	for i, idle := 0, 0; i < len(clusters) && idle < fruitless && time.Now().Before(until); i++ {
		found, err := c.tune(ctx, clusters[i], time.Until(until)/time.Duration(len(clusters)-i))
		if err != nil {
			return err
		}
		if idle++; found == "" {
			continue
		}
		idle = 0
		if err := c.adopt(found); err != nil {
			return err
		}
	}
	return nil
}

// adopt makes a configuration the newest landmark.
func (c *Campaign) adopt(text string) error {
	c.Landmarks = slices.DeleteFunc(c.Landmarks, func(l Landmark) bool { return l.Configuration == text })
	c.Landmarks = append(c.Landmarks, Landmark{text, true})
	return c.Recorder.Landmarked(c.Landmarks)
}

// clusterTime returns the least time that a cluster's search is given. Inputs
// that cannot shrink need more of it.
func (c *Campaign) clusterTime() time.Duration {
	if !c.Space.asTheyStand() {
		return clusterTime
	}
	return max(clusterTime, searchRuns*c.schedule.typicalRun())
}

// clusters returns up to k clusters, each with its most central input first.
func (c *Campaign) clusters(k int) [][]*Observation {
	p := c.Space.Problem
	inputs := slices.DeleteFunc(slices.Clone(c.Training), func(o *Observation) bool { return !c.Space.ran(o) })
	perCluster := clusterInputs
	if c.Space.listed() {
		listed := map[inputKey]bool{}
		for _, in := range p.Inputs {
			listed[keyOf(in)] = true
		}
		inputs, perCluster = slices.DeleteFunc(inputs, func(o *Observation) bool { return !listed[keyOf(o.Input)] }), 1
	}
	if scored := slices.DeleteFunc(slices.Clone(inputs), func(o *Observation) bool { return o.Input.Size < p.Scored }); len(scored) > 0 {
		inputs = scored
	}
	if len(inputs) == 0 {
		return nil
	}
	// Each attribute counts once, at its most exact level.
	columns := tabular.Columns(&p.Spec)
	var exact []int
	for i, r := range p.Readings() {
		if r.Level == p.Attributes[r.Attribute].Levels {
			exact = append(exact, i)
		}
	}
	if k = max(1, min(k, len(inputs)/perCluster)); len(exact) == 0 {
		return c.lots(inputs, k)
	}
	points := make([][]float64, len(inputs))
	for i, o := range inputs {
		points[i] = pick(o.Values, exact)
	}
	var clusters [][]*Observation
	for _, members := range learners.Clusters(pick(columns, exact), points, k, c.rng.Uint64()) {
		others := members[1:]
		c.rng.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
		clusters = append(clusters, pick(inputs, members))
	}
	slices.SortStableFunc(clusters, func(a, b []*Observation) int { return cmp.Compare(len(b), len(a)) })
	return clusters
}

// lots deals inputs that have no attributes into k clusters at random.
func (c *Campaign) lots(inputs []*Observation, k int) [][]*Observation {
	clusters := make([][]*Observation, k)
	for turn, i := range c.rng.Perm(len(inputs)) {
		clusters[turn%k] = append(clusters[turn%k], inputs[i])
	}
	return clusters
}

func pick[T any](all []T, indices []int) []T {
	some := make([]T, len(indices))
	for i, j := range indices {
		some[i] = all[j]
	}
	return some
}

// leaders returns up to n candidates to beat on o: the best there, and the
// landmarks that are newer than it.
func (c *Campaign) leaders(o *Observation, n int) []string {
	slowdown := c.Space.slowdowns(o, nil)
	var ran, newer []string
	for _, text := range c.candidates(false) {
		if r := o.Results[text]; r == nil && slices.Contains(c.Landmarks, Landmark{text, true}) {
			newer = append(newer, text)
		} else if r != nil && r.Status == problem.OK {
			ran = append(ran, text)
		}
	}
	slices.SortStableFunc(ran, func(a, b string) int { return cmp.Compare(slowdown[a], slowdown[b]) })
	return append(ran[:min(n, len(ran))], newer[max(0, len(newer)-n):]...)
}

// affordable returns a new input like o, shrunk until a run fits the time.
func (c *Campaign) affordable(o *Observation, run time.Duration) (in problem.Input, seconds float64) {
	if in = o.Input; c.Space.asTheyStand() {
		return in, 0
	}
	in.Seed = c.rng.Uint64()
	if seconds = c.Space.best(o); !measure.Timed(c.Space.Problem.Fitness) || math.IsInf(seconds, 1) {
		return in, 0
	}
	shrink := min(1, run.Seconds()/seconds)
	in.Size = max(c.schedule.least, int64(float64(in.Size)*shrink))
	return in, seconds * shrink
}

// tune returns a new landmark for a cluster, or "".
func (c *Campaign) tune(ctx context.Context, cluster []*Observation, budget time.Duration) (string, error) {
	known := c.leaders(cluster[0], 4)
	if len(known) == 0 {
		return "", nil
	}
	in, seconds := c.affordable(cluster[0], budget/searchRuns)
	t := &trial{ctx: ctx, campaign: c, inputs: []problem.Input{in}, start: time.Now(), budget: budget * 2 / 3, open: -1}
	// Below a millisecond, a smaller input only means a larger batch.
	for ; seconds > 1e-3 && in.Size/4 >= c.schedule.least; seconds /= 4 {
		in.Size /= 4
		t.inputs = slices.Insert(t.inputs, 0, in)
	}
	var seeds []problem.Configuration
	for _, text := range known {
		seeds = append(seeds, parsed(text))
	}
	best, ok, err := search.Run(c.Space.search, seeds, t, c.rng)
	if err != nil || !ok {
		return "", err
	}
	found, err := t.plainest(best)
	if err != nil || slices.Contains(c.candidates(false), found) {
		return "", err
	}
	if ok, err := c.confirm(ctx, found, cluster, budget/searchRuns); !ok {
		return "", err
	}
	return found, nil
}

// confirm reports whether a find beats the leaders on fresh inputs like the
// cluster's: like its centre, and then like the centre again or another member.
// One lucky race is not enough.
func (c *Campaign) confirm(ctx context.Context, found string, cluster []*Observation, run time.Duration) (bool, error) {
	for i, o := range []*Observation{cluster[0], cluster[len(cluster)-1], cluster[0]} {
		in, _ := c.affordable(o, run)
		t := &trial{ctx: ctx, campaign: c, inputs: []problem.Input{in}, open: -1}
		costs, err := t.race(0, append(c.leaders(o, 3), found), confirmRules)
		if err != nil {
			return false, err
		}
		ours, theirs := costs[len(costs)-1], slices.Min(append(costs[:len(costs)-1:len(costs)-1], math.Inf(1)))
		won := ours < theirs && (math.IsInf(theirs, 1) || 1/validate.Share(ours, theirs) >= pays)
		if won != (i == 0) {
			return won, nil
		}
	}
	return false, nil
}

// Prune drops the landmarks that had their chance and add nothing.
func (c *Campaign) Prune() error {
	paying := c.paying(c.entries(), c.candidates(false))
	for i, l := range c.Landmarks {
		runs := 0
		for _, o := range c.Training {
			if r := o.Results[l.Configuration]; r != nil && r.Status != problem.NotApplicable {
				runs++
			}
		}
		if runs >= c.probation() && !slices.Contains(paying, l.Configuration) && c.Space.admits(l.Configuration) {
			c.Landmarks[i].Kept = false
		}
	}
	return c.Recorder.Landmarked(c.Landmarks)
}

// probation returns the number of inputs that a landmark is given before it can
// be dropped.
func (c *Campaign) probation() int {
	if c.Space.listed() {
		return min(probation, max(len(c.Training), LeastToLearn))
	}
	return probation
}
