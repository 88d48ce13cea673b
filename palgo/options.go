package palgo

import (
	"math"
	"strconv"

	"github.com/attune/attune/internal/run/call"
)

// An Option adjusts one call. Passing one allocates nothing. An option that is
// foreign to the call, such as [Descending] to [MatMul], panics. If an option
// is given twice, the last counts. The zero Option does nothing.
type Option call.Option

func option(kind call.Kind, n int) Option { return Option(call.NewOption(kind, n, "", nil)) }

// Workers lets a call use at most n workers. The default, which 0 also asks
// for, is GOMAXPROCS. A negative n panics.
func Workers(n int) Option {
	if n < 0 {
		panic("palgo: Workers(" + strconv.Itoa(n) + "): the number is negative")
	}
	return option(call.Workers, n)
}

// MaxScratch caps the extra memory of a call, apart from a few kilobytes for
// each worker. With 0, it works in place. A negative cap panics. It does not count
// the predictor, which a program's first call of each kind reads into memory.
func MaxScratch(bytes int) Option {
	if bytes < 0 {
		panic("palgo: MaxScratch(" + strconv.Itoa(bytes) + "): the cap is negative")
	}
	return option(call.MaxScratch, bytes)
}

// Descending sorts from greatest to least. A stable sort still keeps equal
// elements in their input order.
func Descending() Option { return option(call.Descending, 0) }

// Concurrent lets a sort call its comparison or key functions on several
// goroutines at once. Without it they run only on the calling goroutine, as in
// package slices. With it they must not write to anything that they share.
func Concurrent() Option { return option(call.Concurrent, 0) }

// Reproducible makes a matrix product the same, bit for bit, whatever the
// number of workers and the predictor.
func Reproducible() Option { return option(call.Reproducible, 0) }

// Accuracy sets the accuracy that is asked of an approximate algorithm, in the
// packages binpack, cluster, lowrank and pde. Each defines its measure and its
// default. A target that is not a number panics.
func Accuracy(target float64) Option {
	if math.IsNaN(target) {
		panic("palgo: Accuracy(NaN): the target is not a number")
	}
	return Option(call.NewAccuracy(target))
}

// Algorithm overrules the predictor with one of [Algorithms]. Where that
// algorithm is not applicable, the predictor chooses after all. A call panics
// if the name is unknown.
func Algorithm(name string) Option { return Option(call.NewOption(call.Algorithm, 0, name, nil)) }

// SetDefaults sets [Workers] and [MaxScratch] for every later call that does
// not give its own. What is left out returns to the package's default.
func SetDefaults(opts ...Option) {
	o := call.Options{MaxScratch: call.Unlimited}
	call.Apply(&o, "SetDefaults", &call.Family{Takes: call.Workers | call.MaxScratch}, opts)
	call.SetDefaults(o)
}

// resolve returns the options of a call to the named function, whose family is
// forSort or forMatMul.
func resolve(function string, family *call.Family, opts []Option) call.Options {
	o := call.Defaults()
	if len(opts) > 0 {
		call.Apply(&o, function, family, opts)
	}
	return o
}
