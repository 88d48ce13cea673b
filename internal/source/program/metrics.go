package program

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/program/process"
	"github.com/attune/attune/internal/source/program/spec"
)

// longestLine bounds a line name=value. Longer lines are other output.
const longestLine = 4096

// metrics holds what is known of the fitness and the accuracy of one run.
type metrics map[string]metric

type metric struct {
	value float64
	text  string // as it was printed
	known bool
}

// wanted returns the metrics that a run must give.
func (p *Program) wanted() metrics {
	m := metrics{p.Fitness.Name: {}}
	if p.Accuracy != nil {
		m[p.Accuracy.Metric] = metric{}
	}
	return m
}

// read takes the metrics that a command printed, in place of earlier ones.
func (m metrics) read(result process.Result) error {
	var labels []string
	for name := range m {
		if !spec.IsMeasured(name) {
			labels = append(labels, label(name))
		}
	}
	printed, err := printedBy(result, labels)
	for name := range m {
		if text, ok := printed[label(name)]; ok && !spec.IsMeasured(name) {
			value, err := strconv.ParseFloat(text, 64)
			m[name] = metric{value, text, err == nil && finite.Is(value)}
		}
	}
	return err
}

// label returns the name under which a metric is printed.
func label(metric string) string { return strings.TrimSuffix(metric, "=") }

// measured takes the metrics that were measured of a command.
func (m metrics) measured(result process.Result) {
	for name, value := range map[string]float64{
		spec.Time: result.Wall.Seconds(), spec.CPU: result.CPU.Seconds(), spec.Memory: float64(result.Memory),
	} {
		if _, ok := m[name]; ok {
			m[name] = metric{value: value, known: true}
		}
	}
}

// lack returns an error about a metric that should have been printed.
func (m metrics) lack() error {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		switch {
		case m[name].known || spec.IsMeasured(name):
		case m[name].text != "":
			return fmt.Errorf("%s was printed as %.40q, which is not a finite number such as 0.25", label(name), m[name].text)
		default:
			return fmt.Errorf("no line %s=NUMBER was printed", label(name))
		}
	}
	return nil
}

// printedBy returns the value in the last line name=value for each of the names.
// The standard output counts before the standard error.
func printedBy(result process.Result, names []string) (map[string]string, error) {
	values := map[string]string{}
	if len(names) == 0 {
		return values, nil
	}
	for _, path := range []string{result.Stderr, result.Stdout} {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			continue // the user's file may be a device, or be removed by the command
		}
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(scan(f, names, values), f.Close()); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// scan adds the values in the lines name=value of some output.
func scan(r io.Reader, names []string, values map[string]string) error {
	lines := bufio.NewScanner(r)
	lines.Split(shortLines())
	for lines.Scan() {
		name, value, ok := bytes.Cut(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")), []byte("="))
		name = bytes.TrimSpace(name)
		if ok && slices.Contains(names, string(name)) {
			values[string(name)] = string(bytes.TrimSpace(value))
		}
	}
	return lines.Err()
}

// shortLines splits output into lines, and gives an empty one for each that is
// longer than longestLine. A progress meter ends its lines with a bare carriage return.
func shortLines() bufio.SplitFunc {
	inLong := false
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		end := bytes.IndexAny(data, "\r\n")
		switch {
		case end >= 0:
			advance, line = end+1, data[:end]
		case atEOF && len(data) > 0:
			advance, line = len(data), data
		case len(data) > longestLine:
			inLong = true
			return len(data), nil, nil
		default:
			return 0, nil, nil
		}
		if inLong || len(line) > longestLine {
			inLong, line = false, line[:0]
		}
		return advance, line, nil
	}
}
