package define

import "github.com/attune/attune/problem"

// Raised holds how often the speed of a part of the code has changed. A part is
// named by the enum value that selects it: an algorithm, a step or a kernel set.
type Raised map[string]int

// Revision returns a [problem.Traits.Revision]: that of the code that all
// configurations share, plus those of the parts that a configuration names. So a
// change to one part retires only the measurements that ran it.
func Revision(shared int, parts Raised) func(problem.Configuration) int {
	return func(c problem.Configuration) int {
		revision := shared
		for _, v := range c.All() {
			if v.Kind() == problem.Enum {
				revision += parts[v.Enum()]
			}
		}
		return revision
	}
}
