package summary

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/tune"
)

// Progress returns a line on what a step is doing. What matters most comes first,
// since a narrow terminal cuts it off.
func Progress(p tune.Progress) string {
	doing := strings.TrimSpace(p.Activity + " " + p.Problem)
	switch {
	case p.Runs > 0 && p.RunLimit > 0:
		doing += fmt.Sprintf(", run %d of %d", p.Runs, p.RunLimit)
	case p.Runs > 0:
		doing += ", " + phrase.Count(p.Runs, "run")
	case p.Inputs > 0:
		doing += ", " + phrase.Count(p.Inputs, "input")
	}
	if !p.Deadline.IsZero() {
		doing += "; " + phrase.Span(max(0, time.Until(p.Deadline))) + " left"
	}
	switch {
	case p.Gain > 0:
		doing += fmt.Sprintf("; %s the default with %s", phrase.Factor(p.Gain), configuration(p.Best))
	case p.Best != "":
		doing += "; best so far: " + configuration(p.Best)
	}
	return doing
}

// BestSoFar prints the answer of a step that was interrupted.
func BestSoFar(w io.Writer, p tune.Progress) {
	fmt.Fprintf(w, "%s: the best after %s is %s", phrase.Printable(p.Problem), phrase.Count(p.Runs, "run"), configuration(p.Best))
	if p.Gain > 0 {
		fmt.Fprintf(w, ", %s as good as the default", phrase.Factor(p.Gain))
	}
	fmt.Fprintln(w, ".")
}
