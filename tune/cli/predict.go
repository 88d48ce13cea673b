package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
	"github.com/attune/attune/tune/internal/usage"
)

// longestQuery bounds a line of standard input.
const longestQuery = 1 << 20

const predictHelp = `Print the configuration for an input, one parameter=value a line.

With --stdin, or without attributes, each line of standard input is a query: words
such as size=100 kind="a b", or a JSON object. Each gets one line as its answer, at
once. A wrong query is answered with error="...", and the next is read.`

// A prediction is one run of the command "predict".
type prediction struct {
	*app
	from      tune.PredictOptions
	input     string
	stream    bool
	stdin     func() io.Reader
	predictor *tune.Predictor
}

func (a *app) predictCommand() *cobra.Command {
	p := &prediction{app: a}
	c := a.command("predict", "Print the configuration for an input",
		"attune predict --problem Compress size=50000\n"+
			"attune predict --problem Compress --input notes.txt --json\n"+
			"attune predict --problem PROBLEM --model .attune/attune.model.json --stdin < queries.txt",
		p.run, a.dbFlag, p.flags)
	c.Use, c.Long, c.Args, p.stdin = "predict [--problem NAME] [attribute=value]...", predictHelp, cobra.ArbitraryArgs, c.InOrStdin
	return c
}

func (p *prediction) flags(c *cobra.Command) {
	f := c.Flags()
	f.StringVar(&p.from.Problem, "problem", "", "the problem's `name` (default: the only one that is stored)")
	f.StringVar(&p.from.Model, "model", "", "a model `file` to use instead of the database")
	f.StringVar(&p.from.Spec, "spec", "", "the program's spec `file`, for --input with --model")
	f.StringVar(&p.input, "input", "", "take the attributes of this `file`, as the program's spec says")
	f.BoolVar(&p.stream, "stdin", false, "answer one query for each line of standard input")
}

func (p *prediction) run(ctx context.Context, args []string) (err error) {
	query := map[string]string{}
	if p.input != "" {
		query[spec.Input] = p.input
	}
	for _, arg := range args {
		name, value, ok := strings.Cut(arg, "=")
		if arg == "-" {
			p.stream = true
		} else if !ok {
			return usage.Errorf("%q is not attribute=value; a problem is named by --problem, and a file by --input", arg)
		} else if err := add(query, name, value); err != nil {
			return usage.Mark(err)
		}
	}
	p.from.DB = p.options.DB
	p.predictor, err = tune.OpenPredictor(ctx, p.problems, p.from)
	if err != nil {
		return err
	}
	defer p.predictor.Close()
	if p.predictor.Shipped() {
		fmt.Fprintln(p.stderr, "attune: there are no measurements from this host and this code, so the shipped predictor answers")
	}
	if p.stream || len(query) == 0 && len(p.predictor.Attributes()) > 0 && !isDevice(p.stdin()) {
		return p.serve(ctx, query)
	}
	c, err := p.predictor.Predict(ctx, query)
	if err != nil {
		return err
	}
	return show(p.app, p.answer(c), func(w io.Writer, _ answer) { fmt.Fprintln(w, settings(c, "\n")) })
}

// isDevice reports whether r is a terminal or the like, and no source of queries.
func isDevice(r io.Reader) bool {
	f, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func add(query map[string]string, name, value string) error {
	if _, twice := query[name]; twice {
		return fmt.Errorf("%q is given twice", name)
	}
	query[name] = value
	return nil
}

// An answer is the JSON form of a prediction, or of the reason for none.
type answer struct {
	Problem    string                     `json:"problem"`
	Parameters map[string]json.RawMessage `json:"parameters,omitempty"`
	Error      string                     `json:"error,omitempty"`
}

func (p *prediction) answer(c problem.Configuration) answer {
	a := answer{Problem: p.predictor.Problem(), Parameters: map[string]json.RawMessage{}}
	for name, v := range c.All() {
		a.Parameters[name] = json.RawMessage(written.Text(v))
		if v.Kind() == problem.Enum {
			a.Parameters[name], _ = json.Marshal(v.Enum()) // a string always can be
		}
	}
	return a
}

// settings returns a configuration as name=value, joined by a separator. Text is
// only quoted where it could not be read back otherwise.
func settings(c problem.Configuration, separator string) string {
	quoted := func(text, stops string) string {
		if strings.ContainsAny(text, stops) || strings.HasPrefix(text, `"`) || strings.ContainsFunc(text, unicode.IsControl) {
			return strconv.Quote(text)
		}
		return text
	}
	var all []string
	for name, v := range c.All() {
		all = append(all, quoted(name, separator+`="{`)+"="+quoted(written.Text(v), separator))
	}
	return strings.Join(all, separator)
}

// serve answers the queries on standard input, each added to the common one.
func (p *prediction) serve(ctx context.Context, common map[string]string) error {
	// Reading cannot be interrupted, so it is left behind.
	lines, scanner := make(chan string), bufio.NewScanner(p.stdin())
	scanner.Buffer(nil, longestQuery)
	go func() {
		defer close(lines)
		for scanner.Scan() {
			lines <- scanner.Text()
		}
	}()
	var first error
	for number := 1; ; number++ {
		var line string
		var open bool
		select {
		case <-ctx.Done():
			return ctx.Err()
		case line, open = <-lines:
		}
		if !open && scanner.Err() != nil {
			return fmt.Errorf("line %d of standard input, which may have %d bytes: %w", number, longestQuery, scanner.Err())
		} else if !open {
			return first
		}
		line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		if line == "" {
			continue
		}
		c, mistake := p.ask(ctx, common, line)
		if mistake != nil && first == nil {
			first = fmt.Errorf("line %d of standard input: %s", number, mistake.Error()) // not wrapped: it is no wrong usage
		}
		if err := errors.Join(ctx.Err(), p.reply(c, mistake)); err != nil {
			return err
		}
	}
}

func (p *prediction) ask(ctx context.Context, common map[string]string, line string) (problem.Configuration, error) {
	own, err := parseQuery(line)
	if err != nil {
		return problem.Configuration{}, err
	}
	query := maps.Clone(common)
	maps.Copy(query, own)
	return p.predictor.Predict(ctx, query)
}

// reply writes one line.
func (p *prediction) reply(c problem.Configuration, mistake error) error {
	a, text := p.answer(c), settings(c, " ")
	if mistake != nil {
		a.Error, text = mistake.Error(), "error="+strconv.Quote(mistake.Error())
	}
	if p.json {
		return json.NewEncoder(p.stdout).Encode(a)
	}
	_, err := fmt.Fprintln(p.stdout, text)
	return err
}

var queryWord = regexp.MustCompile(`^("(?:[^"\\]|\\.)*"|[^\s="]+)=("(?:[^"\\]|\\.)*"|[^\s"]\S*|)(?:\s+|$)`)

// parseQuery reads a JSON object, or words name=value of which either side may be
// in double quotes.
func parseQuery(line string) (map[string]string, error) {
	if strings.HasPrefix(line, "{") {
		return parseObject(line)
	}
	query := map[string]string{}
	for line != "" {
		word := queryWord.FindStringSubmatch(line)
		if word == nil {
			return nil, fmt.Errorf(`want attribute=value or attribute="some value" at %.40q`, line)
		}
		for i, side := range word[1:] {
			if text, err := strconv.Unquote(side); strings.HasPrefix(side, `"`) && err != nil {
				return nil, fmt.Errorf(`%.40s has a wrong escape; write \\ for a backslash`, side)
			} else if strings.HasPrefix(side, `"`) {
				word[i+1] = text
			}
		}
		if err := add(query, word[1], word[2]); err != nil {
			return nil, err
		}
		line = line[len(word[0]):]
	}
	return query, nil
}

func parseObject(line string) (map[string]string, error) {
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(line), &object); err != nil {
		return nil, fmt.Errorf("this is not a JSON object: %w", err)
	}
	query := map[string]string{}
	for name, raw := range object {
		text := "?" // null leaves it so
		if json.Unmarshal(raw, &text) != nil {
			text = string(bytes.TrimSpace(raw))
		}
		query[name] = text
	}
	return query, nil
}
