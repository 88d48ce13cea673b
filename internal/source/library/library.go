// Package library tells palgo's own problems from all others. Every
// problem.Traits holds a [Mark], which only this module can read or set.
package library

// A Mark is zero unless its problem is one of palgo's.
type Mark struct {
	set          bool
	measurements []byte
	model        []byte
	kernelSet    string
}

// A Problem is a *problem.Problem, or its *problem.Traits.
type Problem interface{ libraryMark() *Mark }

func (m *Mark) libraryMark() *Mark { return m }

// Add makes p one of palgo's problems. Such a problem's predictor registers itself
// with palgo. An install starts from the measurements, unless they are nil.
func Add(p Problem, measurements []byte) {
	mark := p.libraryMark()
	mark.set, mark.measurements = true, measurements
}

// Ship gives p the model file of its shipped predictor. kernelSet names the set that
// this predictor is for, and is empty for the general one.
func Ship(p Problem, kernelSet string, model []byte) {
	mark := p.libraryMark()
	mark.kernelSet, mark.model = kernelSet, model
}

// KernelSet returns the name that was given to [Ship].
func KernelSet(p Problem) string { return p.libraryMark().kernelSet }

// Model returns the model file of p's shipped predictor, or nil.
func Model(p Problem) []byte { return p.libraryMark().model }

// Has reports whether p is one of palgo's problems.
func Has(p Problem) bool { return p.libraryMark().set }

// Measurements returns those that are shipped with p, or nil.
func Measurements(p Problem) []byte { return p.libraryMark().measurements }
