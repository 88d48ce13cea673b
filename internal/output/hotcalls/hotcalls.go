// Package hotcalls words what an install did for a workload, alike in the terminal
// and in the report.
package hotcalls

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
)

// A call with less than leastShare of the time gets no advice.
const leastShare = 0.01

// An Account is a workload in words.
type Account struct {
	// Gain is that of the whole workload.
	Gain string
	Rows []Row
	// Advice holds sentences on calls that another function would do faster.
	Advice []string
}

// A Row is a call, or all that are not listed.
type Row struct{ Call, Count, Before, After, Speed, Outcome, Configuration string }

// Of words a workload, with a row for each of up to so many calls.
func Of(w *db.Workload, mostRows int) Account {
	a := Account{Gain: "no gain; its calls already run as well as the search could make them"}
	switch {
	case slices.ContainsFunc(w.Calls, func(c db.HotCall) bool { return c.Configuration != "" }):
		a.Gain = fmt.Sprintf("%.2f× ± %.2f as fast as before", w.Speedup, w.CI95)
	case !slices.ContainsFunc(w.Calls, func(c db.HotCall) bool { return c.NotTuned == "" }):
		a.Gain = "no gain; none of its calls could be tuned"
	}
	a.Gain += fmt.Sprintf(" (%s in palgo were recorded)", phrase.Seconds(w.Seconds))
	before, after := 1.0, 1.0
	for _, c := range w.Calls[:min(len(w.Calls), mostRows)] {
		a.Rows = append(a.Rows, rowOf(c))
		before, after = before-c.Share, after-c.ShareAfter
	}
	if before >= 0.0005 {
		a.Rows = append(a.Rows, Row{Call: "all others", Count: "–", Before: phrase.Percent(before), After: phrase.Percent(after), Speed: "–", Outcome: "–"})
	}
	a.Advice = adviceOn(w.Calls)
	return a
}

var tunedOn = map[string]string{"shape": "its shape", "data": "your data", "attributes": "inputs like it"}

func rowOf(c db.HotCall) Row {
	r := Row{Call: c.Call, Count: phrase.Number(c.Count), Before: phrase.Percent(c.Share), After: phrase.Percent(c.ShareAfter), Speed: "–"}
	switch {
	case c.Configuration != "":
		r.Speed, r.Configuration = fmt.Sprintf("%.2f× ± %.2f", c.Speedup, c.CI95), c.Configuration
		r.Outcome = "tuned on " + cmp.Or(tunedOn[c.Inputs], "another call's inputs")
	case c.NotTuned != "":
		r.Outcome = "not tuned: " + c.NotTuned
	default:
		r.Outcome = "kept: nothing won on " + tunedOn[c.Inputs]
	}
	return r
}

// adviceOn gives each piece of advice once, with the calls that it is for.
func adviceOn(calls []db.HotCall) (sentences []string) {
	const mostNamed = 3
	for _, first := range lists.Unique(calls, func(c db.HotCall) string { return c.Advice }) {
		var names []string
		share := 0.0
		for _, c := range calls {
			if c.Advice == first.Advice {
				names, share = append(names, c.Call), share+c.ShareAfter
			}
		}
		if len(names) > mostNamed {
			names = append(names[:mostNamed], fmt.Sprint(len(names)-mostNamed, " more"))
		}
		if first.Advice != "" && share >= leastShare {
			sentences = append(sentences, fmt.Sprintf("%s (%s of the time): %s.", strings.Join(names, "; "), phrase.Percent(share), first.Advice))
		}
	}
	return sentences
}
