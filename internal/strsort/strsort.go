// Package strsort sorts strings in byte order.
package strsort

import (
	"slices"
	"strings"

	"github.com/attune/attune/internal/call"
	"github.com/attune/attune/internal/funcsort"
	"github.com/attune/attune/internal/keysort/packed"
	"github.com/attune/attune/internal/registry"
	"github.com/attune/attune/internal/sortplan"
)

// Algorithms names the sorts of strings: a radix sort over cached prefixes,
// and those of package funcsort.
var Algorithms = []string{"radix", "quick", "sample", "merge", "rotate", "insertion"}

// Slot holds the predictor.
var Slot = sortplan.Slot{
	Problem: "sortstrings",
	Attributes: []registry.Attribute{
		{Name: "size"}, {Name: "processors"}, {Name: "sortedness", Levels: 3}, {Name: "duplication", Levels: 3},
		{Name: "length", Levels: 3}, {Name: "shared_prefix", Levels: 3},
	},
	Algorithms: Algorithms,
	Parse:      sortplan.Parse,
	Fallback:   []string{"algorithm=radix", "algorithm=quick"},
}

const (
	length = sortplan.Own + iota
	sharedPrefix
)

// tiny is the length below which choosing an algorithm costs more than it gains.
const tiny = 64

// Sort sorts x.
func Sort(x []string, o *call.Options) {
	if o.Algorithm == "" && len(x) < tiny {
		sortplan.Exit(&Slot, o, "quick", 1)
		slices.Sort(x)
		if o.Descending {
			slices.Reverse(x)
		}
		return
	}
	if job := NewJob(x, o); !job.Presorted(&Slot) {
		sortplan.Dispatch(&Slot, job, o)
	}
}

// A Job is a sort of strings.
type Job struct{ funcsort.Job[string] }

// NewJob returns the job of sorting x.
func NewJob(x []string, o *call.Options) *Job {
	return &Job{funcsort.Job[string]{X: x, Cmp: strings.Compare, Options: *o}}
}

// Attribute implements [sortplan.Job].
func (j *Job) Attribute(index, level int) float64 {
	x := j.X
	return sortplan.Mean(len(x), level, func(i int) int {
		if index == sharedPrefix {
			return packed.SharedPrefix(x[i], x[(i+len(x)/2)%len(x)])
		}
		return len(x[i])
	})
}

// Applies implements [sortplan.Job].
func (j *Job) Applies(algorithm string) bool {
	if algorithm == "radix" {
		return sortplan.Fits(packed.Bytes(len(j.X)), &j.Options)
	}
	return j.Job.Applies(algorithm)
}

// Run implements [sortplan.Job].
func (j *Job) Run(algorithm string, workers int) {
	if algorithm != "radix" {
		j.Job.Run(algorithm, workers)
		return
	}
	spare := j.Options.MaxScratch - packed.Bytes(len(j.X))
	order := packed.Sort(len(j.X), []packed.Column{{Strings: j.X, Descending: j.Options.Descending}}, workers, spare)
	defer order.Release()
	packed.Apply(j.X, order, workers, spare)
}
