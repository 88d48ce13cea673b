package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/attune/attune/bench/internal/harness"
)

const slowestShown = 12

// print writes the mean of each job, and then the slowest cells or all.
func (c comparison) print(w io.Writer, all bool) {
	names := slices.Sorted(maps.Keys(c))
	jobs := map[string][]string{}
	for _, name := range names {
		job, _, _ := strings.Cut(name, "/")
		jobs[job] = append(jobs[job], name)
	}
	means := harness.Table{
		Title: "The working tree's speed over the other commit's", Header: []string{"job", "cells", "mean", "lowest", "highest"},
		Note: "Means are geometric, with a 95% interval over the rounds.",
	}
	for _, job := range slices.Sorted(maps.Keys(jobs)) {
		means.Add(c.summary(job, jobs[job])...)
	}
	means.Add(c.summary("all", names)...)
	means.Print(w)

	cells := harness.Table{Title: "Cells", Header: []string{"cell", "median", "least", "most"}}
	if !all {
		cells.Title, names = "The slowest cells", c.bySpeed(names)[:min(len(names), slowestShown)]
	}
	for _, name := range names {
		cells.Add(name, harness.Number(c[name].Median()), harness.Number(slices.Min(c[name])), harness.Number(slices.Max(c[name])))
	}
	cells.Print(w)
}

func (c comparison) bySpeed(names []string) []string {
	return slices.SortedFunc(slices.Values(names), func(a, b string) int { return cmp.Compare(c[a].Median(), c[b].Median()) })
}

func (c comparison) summary(job string, names []string) []string {
	mean, margin := c.mean(names)
	ordered := c.bySpeed(names)
	lowest, highest := c[ordered[0]].Median(), c[ordered[len(ordered)-1]].Median()
	return []string{job, fmt.Sprint(len(names)), fmt.Sprintf("%.3f ± %.3f", mean, margin), harness.Number(lowest), harness.Number(highest)}
}

// mean returns the geometric mean over some cells and all rounds, and half the width
// of its interval, which is NaN after one round.
func (c comparison) mean(names []string) (mean, margin float64) {
	rounds := make([]float64, len(c[names[0]]))
	for _, name := range names {
		for i, ratio := range c[name] {
			rounds[i] += math.Log(ratio) / float64(len(names))
		}
	}
	mean = math.Exp(stat.Mean(rounds, nil))
	if len(rounds) < 2 {
		return mean, math.NaN()
	}
	n := float64(len(rounds))
	t := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975)
	return mean, mean * t * stat.StdErr(stat.StdDev(rounds, nil), n)
}
