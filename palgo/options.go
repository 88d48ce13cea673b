package palgo

import (
	"strconv"

	"github.com/attune/attune/internal/call"
)

// An Option adjusts one call. Passing one allocates nothing. An option that is
// foreign to the call, such as [Descending] to [MatMul], panics. If an option
// is given twice, the last counts. The zero Option does nothing.
type Option struct {
	kind     optionKind
	n        int
	name     string
	decision *Decision
}

type optionKind uint8

const (
	optWorkers optionKind = 1 << iota
	optMaxScratch
	optDescending
	optReproducible
	optAlgorithm
	optExplain

	// The options that each family of calls takes.
	forDefaults = optWorkers | optMaxScratch
	forSort     = forDefaults | optAlgorithm | optExplain | optDescending
	forMatMul   = forDefaults | optAlgorithm | optExplain | optReproducible
)

// Workers lets a call use at most n workers. The default, which 0 also asks
// for, is GOMAXPROCS. A negative n panics.
func Workers(n int) Option {
	if n < 0 {
		panic("palgo: Workers(" + strconv.Itoa(n) + "): the number is negative")
	}
	return Option{kind: optWorkers, n: n}
}

// MaxScratch caps the extra memory of a call, apart from a few kilobytes for
// each worker. With 0, it works in place. A negative cap panics.
func MaxScratch(bytes int) Option {
	if bytes < 0 {
		panic("palgo: MaxScratch(" + strconv.Itoa(bytes) + "): the cap is negative")
	}
	return Option{kind: optMaxScratch, n: bytes}
}

// Descending sorts from greatest to least. A stable sort still keeps equal
// elements in their input order.
func Descending() Option { return Option{kind: optDescending} }

// Reproducible makes a matrix product the same, bit for bit, whatever the
// number of workers and the predictor.
func Reproducible() Option { return Option{kind: optReproducible} }

// Algorithm overrules the predictor with one of [Algorithms]. Where that
// algorithm is not applicable, the predictor chooses after all. A call panics
// if the name is unknown.
func Algorithm(name string) Option { return Option{kind: optAlgorithm, name: name} }

// Explain makes the call overwrite *d with what it did.
func Explain(d *Decision) Option { return Option{kind: optExplain, decision: d} }

// A Decision tells what one call did, and why. Its fields are:
//
//   - Problem: the name under which the call is tuned, such as "sort";
//   - Algorithm: the algorithm that ran;
//   - Workers: the number of workers that it was given;
//   - Parameters: its configuration, each with a Name and a Value;
//   - Attributes: what the predictor asked about the input, each with a Name,
//     a sampling Level, a Value and, for an enum, the value's name in Enum;
//   - Model: the predictor's Source ("shipped", "generated" or "built-in"),
//     its Learner, and the Host fingerprint and CPU it was trained on.
type Decision = call.Decision

// SetDefaults sets [Workers] and [MaxScratch] for every later call that does
// not give its own. What is left out returns to the package's default.
func SetDefaults(opts ...Option) {
	o := call.Options{MaxScratch: call.Unlimited}
	apply(&o, "SetDefaults", forDefaults, opts)
	call.SetDefaults(o)
}

// resolve returns the options of a call to the named function, whose family is
// forSort or forMatMul.
func resolve(function string, family optionKind, opts []Option) call.Options {
	o := call.Defaults()
	if len(opts) > 0 {
		apply(&o, function, family, opts)
	}
	return o
}

func apply(o *call.Options, function string, family optionKind, opts []Option) {
	for i := range opts {
		opt := &opts[i]
		if opt.kind&^family != 0 {
			panic("palgo: " + function + " does not take the option " + optionName(opt.kind))
		}
		switch opt.kind {
		case optWorkers:
			o.Workers = opt.n
		case optMaxScratch:
			o.MaxScratch = opt.n
		case optDescending:
			o.Descending = true
		case optReproducible:
			o.Reproducible = true
		case optAlgorithm:
			checkAlgorithm(function, family, opt.name)
			o.Algorithm = opt.name
		case optExplain:
			o.Explain = opt.decision
		}
	}
}

func optionName(kind optionKind) string {
	switch kind {
	case optDescending:
		return "Descending"
	case optReproducible:
		return "Reproducible"
	case optAlgorithm:
		return "Algorithm"
	}
	return "Explain"
}
