// Noise shows how exact an install's races are: it races a shipped predictor, or one
// configuration, against itself, as an install races two.
//
//	go run ./internal/cmd/noise [-for 20s] [-configuration 'algorithm=direct'] PROBLEM
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/source/builtin"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/internal/table/verdict"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

func main() {
	problems := builtin.Problems()
	worker.Serve(problems)
	log.SetFlags(0)
	log.SetPrefix("noise: ")
	span := flag.Duration("for", 20*time.Second, "how long to race")
	configuration := flag.String("configuration", "", "race this configuration instead of the shipped predictor")
	flag.Parse()
	i := slices.IndexFunc(problems, func(p *problem.Problem) bool { return p.Name == flag.Arg(0) })
	if i < 0 {
		log.Fatal("name one of palgo's problems, such as sort")
	}
	m, err := contestant(problems[i], *configuration)
	if err != nil {
		log.Fatal(err)
	}
	pairs, err := race(problems[i], m, *span)
	if err != nil {
		log.Fatal(err)
	}
	var gaps []float64
	var largest int64
	for _, pair := range pairs {
		gaps, largest = append(gaps, 100*math.Expm1(math.Abs(pair.Log()))), max(largest, pair.Input.Size)
	}
	slices.Sort(gaps)
	gain := verdict.GainOf(pairs)
	fmt.Printf("%d inputs of up to %d %s: %.4f× ± %.4f overall; within %.1f%% on half of them, %.1f%% on nine in ten, and %.1f%% on all\n",
		len(pairs), largest, problems[i].SizeUnit, gain.Speedup, gain.CI95, gaps[len(gaps)/2], gaps[len(gaps)*9/10], gaps[len(gaps)-1])
}

// contestant returns the shipped predictor, or one that always chooses a configuration.
func contestant(p *problem.Problem, configuration string) (*model.Model, error) {
	if configuration == "" {
		shipped, err := model.Load(bytes.NewReader(library.Model(p)))
		if err != nil {
			return nil, err
		}
		return shipped[0], nil
	}
	values, err := problem.ParseValues(configuration)
	return &model.Model{
		Problem: p.Name, Parameters: tabular.Parameters(&p.Spec), Configurations: []model.Configuration{tabular.Configuration(values)},
		Rankings: [][]int{{0}}, Tree: model.Tree{{}},
	}, errors.Join(err, p.Check(values))
}

func race(p *problem.Problem, m *model.Model, span time.Duration) ([]verdict.Pair, error) {
	space, err := table.NewSpace(p, nil, problem.Values{})
	if err != nil {
		return nil, err
	}
	host := hostinfo.Probe()
	env := problem.Env{Processors: runtime.GOMAXPROCS(0), Memory: host.AvailableMemory / 4, L1: host.L1, L2: host.L2, L3: host.L3}
	c := &campaign.Campaign{
		History: &table.History{Space: space}, Env: env, Seed: uint64(time.Now().UnixNano()),
		Worker: &worker.Worker{Processors: env.Processors, Patience: time.Minute}, Watch: worker.NewWatch(env.Processors, time.Minute),
	}
	pairs, _, err := c.Challenge(context.Background(), campaign.Challenge{Old: m, New: m, Limit: campaign.Limit{Until: time.Now().Add(span)}})
	if err == nil && len(pairs) < 2 {
		err = errors.New("the time was too short")
	}
	return pairs, err
}
