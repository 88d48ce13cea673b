// Command search replays tuners on spaces whose every cost is known, and prints
// how near each comes to the best configuration after some runs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/bench/internal/harness"
)

func main() {
	seeds := flag.Int("seeds", 10, "the searches of each space by each tuner")
	first := flag.Int("first-seed", 0, "the seed of the first of them")
	python := flag.String("python", "", "a Python `program` that can import optuna")
	harness.Main(func(s *harness.Session) error {
		if *seeds < 2 {
			return errors.New("-seeds must be at least 2")
		}
		r := &report{Session: s, first: *first, seeds: *seeds, tuners: []tuner{attune, random}}
		return r.run(*python)
	})
}

type report struct {
	*harness.Session
	first, seeds int
	tuners       []tuner
}

func (r *report) run(python string) (err error) {
	setup := r.Setup()
	if python == "" {
		setup.Add("Optuna", "**missing**: no -python program")
	} else if r.Includes(optunaName) {
		server, startErr := startOptuna(python)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, server.close()) }()
		setup.Add("Optuna", server.version)
		r.tuners = append(r.tuners, tuner{optunaName, server.start})
	}
	r.tuners = slices.DeleteFunc(r.tuners, func(t tuner) bool { return !r.Includes(t.name) })
	measured, convolutions, err := readSpaces(r.Data)
	if err != nil {
		return err
	}
	r.Print(setup)

	exact := r.compare(experiment{"exact", "Measured spaces", measured, 0, []int{25, 50, 100, 200}})
	for i, floor := range []float64{91, 95, 98, 99} {
		r.atLeast("Measured spaces", exact, i, floor)
	}
	r.noneUnderRandom(exact, 2)
	noisy := r.compare(experiment{"noisy", "Measured spaces, with 5% noise on every run", measured, 0.05, []int{100}})
	r.atLeast("With 5% noise", noisy, 0, 93)
	r.ahead("With 5% noise", noisy)
	r.atLeast("Three GPUs as one problem", r.compare(experiment{"joined", "The convolution spaces as one problem", convolutions, 0, []int{100, 200}}), 1, 97)
	sparse := []family{{"bowl", func(rng *rand.Rand) *space { return bowl(rng, 5, 25) }}}
	r.atLeast("Five of 30 parameters matter", r.compare(experiment{"sparse", "30 parameters, of which five matter", sparse, 0, []int{50, 100, 150}}), 2, 95)
	r.compare(experiment{"made", "Made-up spaces of other kinds", madeUp, 0, []int{25, 50, 100}})
	r.compare(experiment{"inputs", "96 inputs with two attributes, and 5% noise", []family{{"drifting", drifting}}, 0.05, []int{100, 300}})
	r.timeChoices()
	return r.Finish()
}

// readSpaces returns the measured spaces of a folder of data, and those of them
// that are convolutions as one.
func readSpaces(data string) (measured, convolutions []family, err error) {
	if data == "" {
		return nil, nil, nil
	}
	entries, err := os.ReadDir(filepath.Join(data, "spaces"))
	if err != nil {
		return nil, nil, err
	}
	fixed := func(s *space) family { return family{s.name, func(*rand.Rand) *space { return s }} }
	var parts []*space
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".csv" {
			continue
		}
		s, err := readSpace(filepath.Join(data, "spaces", entry.Name()))
		if err != nil {
			return nil, nil, err
		}
		measured = append(measured, fixed(s))
		if strings.HasPrefix(s.name, "convolution") {
			parts = append(parts, s)
		}
	}
	if len(parts) > 1 {
		convolutions = []family{fixed(joined("convolutions", parts))}
	}
	return measured, convolutions, nil
}

// results holds the scores of an experiment by tuner, space and stop.
type results struct {
	stops  []int
	spaces []string
	scores map[string][][]score
}

// compare runs an experiment and prints its table.
func (r *report) compare(e experiment) results {
	all := results{stops: e.stops, scores: map[string][][]score{}}
	table := harness.Table{Title: e.title, Header: []string{"space", "tuner"}}
	table.Note = fmt.Sprintf("The share of the best configuration's speed that the recommendation has, in percent: the mean of %d seeds, ± its standard error.", r.seeds)
	for _, stop := range e.stops {
		table.Header = append(table.Header, fmt.Sprint(stop, " runs"))
	}
	add := func(space, tuner string, scores []score) {
		row := []string{space, tuner}
		for _, s := range scores {
			row = append(row, s.String())
		}
		table.Add(row...)
	}
	for _, f := range e.families {
		if !r.Wants(e.name + "/" + f.name) {
			continue
		}
		all.spaces = append(all.spaces, f.name)
		for _, t := range r.tuners {
			scores, err := e.replay(t, f, r.first, r.seeds)
			if err != nil {
				r.Fail(e.name+"/"+f.name, err)
				return results{stops: e.stops}
			}
			all.scores[t.name] = append(all.scores[t.name], scores)
			add(f.name, t.name, scores)
		}
	}
	if len(all.spaces) > 1 {
		for _, t := range r.tuners {
			add("**mean**", t.name, meanOf(all.scores[t.name]))
		}
	}
	r.Print(&table)
	return all
}

func (r *report) atLeast(work string, all results, stop int, floor float64) {
	target := fmt.Sprintf("≥ %g%% in %d runs", floor, all.stops[stop])
	if all.scores[attune.name] == nil {
		r.Unmeasured(work, target)
		return
	}
	mean := meanOf(all.scores[attune.name])[stop]
	r.Target(work, target, mean.String(), mean.mean >= floor)
}

func (r *report) noneUnderRandom(all results, stop int) {
	const work = "Each measured space"
	target := fmt.Sprintf("at most a point under random search in %d runs", all.stops[stop])
	ours, theirs := all.scores[attune.name], all.scores[random.name]
	if ours == nil || theirs == nil {
		r.Unmeasured(work, target)
		return
	}
	least, where := math.Inf(1), ""
	for i, name := range all.spaces {
		if lead := ours[i][stop].mean - theirs[i][stop].mean; lead < least {
			least, where = lead, name
		}
	}
	r.Target(work, target, fmt.Sprintf("%+.1f at the least, on %s", least, where), least >= -1)
}

// ahead judges the first stop.
func (r *report) ahead(work string, all results) {
	for _, peer := range []string{random.name, optunaName} {
		target := "ahead of " + peer
		if all.scores[attune.name] == nil || all.scores[peer] == nil {
			r.Unmeasured(work, target)
			continue
		}
		lead := meanOf(all.scores[attune.name])[0].mean - meanOf(all.scores[peer])[0].mean
		r.Target(work, target, fmt.Sprintf("%+.1f points", lead), lead > 0)
	}
}
