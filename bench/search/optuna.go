package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"

	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/problem"
)

const optunaName = "Optuna"

//go:embed optuna.py
var optunaScript string

// An optunaServer is a Python process that runs one search at a time.
type optunaServer struct {
	command  *exec.Cmd
	pipe     io.Closer
	requests *json.Encoder
	answers  *json.Decoder
	version  string
}

func startOptuna(python string) (*optunaServer, error) {
	// -I keeps a file called optuna.py in the working folder from being imported.
	command := exec.Command(python, "-I", "-c", optunaScript)
	command.Stderr = os.Stderr
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr, command.Start()); err != nil {
		return nil, err
	}
	o := &optunaServer{command: command, pipe: in, requests: json.NewEncoder(in), answers: json.NewDecoder(out)}
	if err := o.answers.Decode(&o.version); err != nil {
		return nil, fmt.Errorf("%s did not start Optuna: %w", python, errors.Join(err, o.close()))
	}
	return o, nil
}

func (o *optunaServer) close() error { return errors.Join(o.pipe.Close(), o.command.Wait()) }

type optunaParameter struct {
	Count      int // of a list
	Whole, Log bool
	Min, Max   float64
	When       []optunaCondition
}

type optunaCondition struct {
	Parameter int
	In        []float64
}

func (o *optunaServer) start(s *space, seed uint64) (search, error) {
	all := s.spec.Parameters
	var parameters []optunaParameter
	for _, p := range all {
		q := optunaParameter{Whole: p.Kind == problem.Int, Log: p.Log, Min: p.Min, Max: p.Max}
		if !feasible.IsRange(p.Field) {
			q.Count = int(feasible.Count(p.Field))
		}
		for _, c := range p.When {
			condition := optunaCondition{Parameter: slices.IndexFunc(all, func(on problem.Parameter) bool { return on.Name == c.Parameter })}
			for _, v := range c.In {
				condition.In = append(condition.In, all[condition.Parameter].Number(v))
			}
			q.When = append(q.When, condition)
		}
		parameters = append(parameters, q)
	}
	err := o.requests.Encode(struct {
		Parameters []optunaParameter
		Seed       uint64
	}{parameters, seed})
	return &optunaSearch{newLeastSeen(s), o, s}, err
}

// An optunaSearch has a study for each input.
type optunaSearch struct {
	leastSeen
	server *optunaServer
	space  *space
}

// step tells Optuna of a configuration that fails or is not allowed as pruned,
// which it learns from. One that is not allowed does not count as a run.
func (o *optunaSearch) step(run program) error {
	for before := o.runs; o.runs == before; {
		var point []*float64
		if err := o.server.requests.Encode(struct{ Input int }{o.input()}); err != nil {
			return err
		}
		if err := o.server.answers.Decode(&point); err != nil {
			return fmt.Errorf("reading from Optuna: %w", err)
		}
		var c problem.Configuration
		for i, p := range o.space.spec.Parameters {
			if point[i] != nil {
				c = c.With(p.Name, p.Value(*point[i]))
			}
		}
		var told struct{ Cost *float64 }
		if o.space.allows(c) {
			if cost := o.run(run, c); !math.IsNaN(cost) {
				told.Cost = &cost
			}
		}
		if err := o.server.requests.Encode(told); err != nil {
			return err
		}
	}
	return nil
}
