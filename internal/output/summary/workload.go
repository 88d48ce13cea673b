package summary

import (
	"fmt"
	"io"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/output/hotcalls"
	"github.com/attune/attune/internal/output/phrase"
)

// mostHotCalls is how many the terminal lists. The report has the rest.
const mostHotCalls = 16

func printWorkload(w io.Writer, tuned *db.Workload) {
	account := hotcalls.Of(tuned, mostHotCalls)
	fmt.Fprintf(w, "The workload: %s\n\n", account.Gain)
	t := NewTable(w, "call", "count", "share before", "after", "speed", "outcome")
	for _, r := range account.Rows {
		t.Row(r.Call, r.Count, r.Before, r.After, r.Speed, r.Outcome)
	}
	t.Flush()
	fmt.Fprintln(w)
	for _, sentence := range account.Advice {
		fmt.Fprintln(w, "Advice:", phrase.Printable(sentence))
	}
}
