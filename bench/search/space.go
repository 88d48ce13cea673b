package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/problem"
)

// A space is a problem whose every cost is known.
type space struct {
	name string
	spec problem.Spec
	// inputs has the attributes, if there are any.
	inputs []bayes.Input
	// allowed is the constraint, or nil.
	allowed func(problem.Configuration) bool
	// cost is NaN for a run that fails.
	cost  func(input int, c problem.Configuration) float64
	least []float64 // by input
}

func (s *space) allows(c problem.Configuration) bool { return s.allowed == nil || s.allowed(c) }

// share returns the least cost over that of c, or 0 if c fails.
func (s *space) share(input int, c problem.Configuration) float64 {
	cost := s.cost(input, c)
	if math.IsNaN(cost) {
		return 0
	}
	return s.least[input] / cost
}

// readSpace reads a table of parameters and a cost. Each column's values become
// a list, and only the table's rows are allowed.
func readSpace(path string) (*space, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) < 2 || len(rows[0]) < 2 {
		return nil, fmt.Errorf("%s: want a header and rows, with the parameters and then the cost", path)
	}
	s := &space{name: strings.TrimSuffix(filepath.Base(path), ".csv"), least: []float64{math.Inf(1)}}
	last := len(rows[0]) - 1
	for _, name := range rows[0][:last] {
		s.spec.Parameters = append(s.spec.Parameters, problem.Parameter{Field: problem.Field{Name: name, Kind: problem.Enum}})
	}
	costs := map[string]float64{}
	for line, row := range rows[1:] {
		for i, text := range row[:last] {
			if p := &s.spec.Parameters[i]; !slices.Contains(p.Values, text) {
				p.Values = append(p.Values, text)
			}
		}
		cost := math.NaN()
		if row[last] != "" {
			cost, err = strconv.ParseFloat(row[last], 64)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, line+2, err)
			}
			s.least[0] = min(s.least[0], cost)
		}
		costs[strings.Join(row[:last], "\n")] = cost
	}
	key := func(c problem.Configuration) string {
		texts := make([]string, last)
		for i, name := range rows[0][:last] {
			texts[i] = c.Enum(name)
		}
		return strings.Join(texts, "\n")
	}
	s.cost = func(_ int, c problem.Configuration) float64 { return costs[key(c)] }
	s.allowed = func(c problem.Configuration) bool {
		_, ok := costs[key(c)]
		return ok
	}
	return s, nil
}

// joined makes one problem of spaces with the same configurations. An attribute
// says which is meant.
func joined(name string, parts []*space) *space {
	s := &space{name: name, spec: parts[0].spec, allowed: parts[0].allowed}
	which := problem.Field{Name: "device", Kind: problem.Enum}
	for _, part := range parts {
		which.Values = append(which.Values, part.name)
		s.inputs = append(s.inputs, bayes.Input{Attributes: problem.Values{}.WithEnum(which.Name, part.name)})
		s.least = append(s.least, part.least[0])
	}
	s.spec.Attributes = []problem.Attribute{{Field: which}}
	s.cost = func(input int, c problem.Configuration) float64 { return parts[input].cost(0, c) }
	return s
}
