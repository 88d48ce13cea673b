package gemm

import "github.com/attune/attune/internal/run/dispatch"

// The algorithm of docs/extending.md joins the table for this package's tests.
func init() {
	algorithms = append(algorithms, dispatch.Algorithm[algorithm]{Name: "packa", Code: packA{}})
	Algorithms = dispatch.Names(algorithms)
}

// packA packs A, and B only if it is transposed.
type packA struct{}

func (packA) arrange(j *job) bool {
	if !j.startLoops(j.Kernels.Tall, true, !j.Adjacent(j.B)) {
		return false
	}
	j.keepB()
	return j.fitLoops()
}
