package campaign

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/search"
	"github.com/attune/attune/internal/table"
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
	return c.step(ctx, func() error { return c.search(ctx, until) })
}

func (c *Campaign) search(ctx context.Context, until time.Time) error {
	if c.Space.Whole {
		return nil
	}
	clusters := c.clusters(min(int(time.Until(until)/c.clusterTime()), maxClusters))
	for i, idle := 0, 0; i < len(clusters) && idle < fruitless && time.Now().Before(until); i++ {
		found, err := c.tune(ctx, clusters[i], time.Until(until)/time.Duration(len(clusters)-i))
		if err != nil {
			return err
		}
		idle++
		if found == nil {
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
func (c *Campaign) adopt(found *table.Configuration) error {
	c.Landmarks = slices.DeleteFunc(c.Landmarks, func(l table.Landmark) bool { return l.Configuration == found })
	c.Landmarks = append(c.Landmarks, table.Landmark{Configuration: found, Kept: true})
	return c.Recorder.Landmarked(c.Landmarks)
}

// clusterTime returns the least time that a cluster's search is given. Inputs
// that cannot shrink need more of it.
func (c *Campaign) clusterTime() time.Duration {
	if c.Space.Shrinks {
		return clusterTime
	}
	return max(clusterTime, searchRuns*c.schedule.typicalRun())
}

// clusters returns up to k clusters, each with its most central input first.
func (c *Campaign) clusters(k int) [][]*table.Observation {
	p := c.Space.Problem
	inputs := slices.DeleteFunc(c.Space.Available(c.Training), func(o *table.Observation) bool { return !o.Ran() })
	perCluster := clusterInputs
	if !c.Space.Draws {
		perCluster = 1
	}
	if scored := slices.DeleteFunc(slices.Clone(inputs), func(o *table.Observation) bool { return o.Input.Size < p.Scored }); len(scored) > 0 {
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
	k = max(1, min(k, len(inputs)/perCluster))
	if len(exact) == 0 {
		return c.randomClusters(inputs, k)
	}
	points := make([][]float64, len(inputs))
	for i, o := range inputs {
		points[i] = pick(o.Values, exact)
	}
	var clusters [][]*table.Observation
	for _, members := range learners.Clusters(pick(columns, exact), points, k, c.rng.Uint64()) {
		others := members[1:]
		c.rng.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
		clusters = append(clusters, pick(inputs, members))
	}
	slices.SortStableFunc(clusters, func(a, b []*table.Observation) int { return cmp.Compare(len(b), len(a)) })
	return clusters
}

// randomClusters deals inputs that have no attributes into k clusters at random.
func (c *Campaign) randomClusters(inputs []*table.Observation, k int) [][]*table.Observation {
	clusters := make([][]*table.Observation, k)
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
func (c *Campaign) leaders(o *table.Observation, n int) []*table.Configuration {
	slowdown := c.Space.Slowdowns(o, nil)
	var ran, newer []*table.Configuration
	for _, k := range c.Candidates() {
		if r := o.Results[k]; r == nil && slices.Contains(c.Landmarks, table.Landmark{Configuration: k, Kept: true}) {
			newer = append(newer, k)
		} else if r != nil && r.Status == problem.OK {
			ran = append(ran, k)
		}
	}
	slices.SortStableFunc(ran, func(a, b *table.Configuration) int { return cmp.Compare(slowdown[a], slowdown[b]) })
	return append(ran[:min(n, len(ran))], newer[max(0, len(newer)-n):]...)
}

// affordable returns a new input like o, shrunk until a run fits the time.
func (c *Campaign) affordable(o *table.Observation, run time.Duration) (in problem.Input, seconds float64) {
	in = o.Input
	if !c.Space.Shrinks {
		return in, 0
	}
	in.Seed = c.rng.Uint64()
	seconds = c.Space.Best(o)
	if !c.Space.Timed || math.IsInf(seconds, 1) {
		return in, 0
	}
	shrink := min(1, run.Seconds()/seconds)
	in.Size = max(c.schedule.least, int64(float64(in.Size)*shrink))
	return in, seconds * shrink
}

// tune returns a new landmark for a cluster, or nil.
func (c *Campaign) tune(ctx context.Context, cluster []*table.Observation, budget time.Duration) (*table.Configuration, error) {
	known := c.leaders(cluster[0], 4)
	if len(known) == 0 {
		return nil, nil
	}
	in, seconds := c.affordable(cluster[0], budget/searchRuns)
	t := &trial{ctx: ctx, campaign: c, inputs: []problem.Input{in}, start: c.now(), budget: budget * 2 / 3, open: -1}
	// Below a millisecond, a smaller input only means a larger batch.
	for ; seconds > 1e-3 && in.Size/4 >= c.schedule.least; seconds /= 4 {
		in.Size /= 4
		t.inputs = slices.Insert(t.inputs, 0, in)
	}
	best, ok, err := search.Run(c.Space.Search, table.ValuesOf(known), t, c.rng)
	if err != nil || !ok {
		return nil, err
	}
	found, err := t.plainest(best)
	if err != nil || slices.Contains(c.Candidates(), found) {
		return nil, err
	}
	if ok, err := c.confirm(ctx, found, cluster, budget/searchRuns); !ok {
		return nil, err
	}
	return found, nil
}

// confirm reports whether a find beats the leaders on fresh inputs like the
// cluster's: like its centre, and then like the centre again or another member.
// A win is a lead beyond the noise, and one lucky race is not enough.
func (c *Campaign) confirm(ctx context.Context, found *table.Configuration, cluster []*table.Observation, run time.Duration) (bool, error) {
	lead := 1 + c.Noise()/math.Sqrt(float64(len(confirmRules.Margins)+1))
	for i, o := range []*table.Observation{cluster[0], cluster[len(cluster)-1], cluster[0]} {
		in, _ := c.affordable(o, run)
		t := &trial{ctx: ctx, campaign: c, inputs: []problem.Input{in}, open: -1}
		costs, err := t.race(0, append(c.leaders(o, 3), found), confirmRules)
		if err != nil {
			return false, err
		}
		ours, theirs := costs[len(costs)-1], slices.Min(append(costs[:len(costs)-1:len(costs)-1], math.Inf(1)))
		won := ours < theirs && (math.IsInf(theirs, 1) || 1/validate.Share(ours, theirs) >= lead)
		if won != (i == 0) {
			return won, nil
		}
	}
	return false, nil
}

// Prune drops the landmarks that had their chance and add nothing.
func (c *Campaign) Prune() error {
	paying := c.Paying()
	for i, l := range c.Landmarks {
		runs := 0
		for _, o := range c.Training {
			if r := o.Results[l.Configuration]; r != nil && r.Status != problem.NotApplicable {
				runs++
			}
		}
		if runs >= c.probation() && !slices.Contains(paying, l.Configuration) && l.Configuration.Admitted {
			c.Landmarks[i].Kept = false
		}
	}
	return c.Recorder.Landmarked(c.Landmarks)
}

// probation returns the number of inputs that a landmark is given before it can
// be dropped.
func (c *Campaign) probation() int {
	if !c.Space.Draws {
		return min(probation, max(len(c.Training), table.LeastToLearn))
	}
	return probation
}
