// Package library tells palgo's own problems from all others. Every
// problem.Traits holds a [Mark], which only this module can read or set.
package library

// A Mark is zero unless its problem is one of palgo's.
type Mark struct {
	set          bool
	measurements []byte
}

// A Problem is a *problem.Problem, or its *problem.Traits.
type Problem interface{ libraryMark() *Mark }

func (m *Mark) libraryMark() *Mark { return m }

// Add makes p one of palgo's problems. Such a problem's predictor registers itself
// with palgo. An install starts from the measurements, unless they are nil.
func Add(p Problem, measurements []byte) { *p.libraryMark() = Mark{true, measurements} }

// Has reports whether p is one of palgo's problems.
func Has(p Problem) bool { return p.libraryMark().set }

// Measurements returns those that are shipped with p, or nil.
func Measurements(p Problem) []byte { return p.libraryMark().measurements }
