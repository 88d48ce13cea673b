package palgo

import (
	"io"
	"os"
	"strconv"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/record"
)

// Record writes to w the kinds of call that the whole program makes, until stop is
// called, for "attune install --workload" to tune for. It notes their sizes,
// options, counts and times, and statistics of a few inputs, but no key and no
// element. For those statistics, a comparison function gets some extra calls.
//
// Now and then a call writes to w as it ends, one at a time and ever more rarely,
// so w should not block. What w holds is usable at any moment. Stop writes the
// rest, and returns the first error in writing: no call ever fails for one. An
// earlier recording pauses until stop is called.
//
// The environment variable ATTUNE_RECORD names a file to record to from start-up.
// Many processes may add to one file.
func Record(w io.Writer) (stop func() error) {
	if w == nil {
		panic("palgo: Record: the writer is nil")
	}
	return record.Start(w).Stop
}

func init() {
	path := os.Getenv("ATTUNE_RECORD")
	if path == "" {
		return
	}
	warn := func(err error) {
		_, _ = os.Stderr.WriteString("palgo: ATTUNE_RECORD=" + strconv.Quote(path) + " is not recorded to: " + err.Error() + "\n")
	}
	if w, err := record.Open(path, warn); err != nil {
		warn(err)
	} else {
		record.Start(w)
	}
}

// recordProduct is [gemm.Record] before the options are resolved.
func recordProduct[T Scalar](function string, f gemm.Form, c, a, b *Matrix[T], opts []Option) record.Call {
	o := call.SharedDefaults()
	if len(opts) > 0 {
		resolved := resolve(function, forMatMul, opts)
		o = &resolved
	}
	return gemm.Record(function, f, (*gemm.Matrix[T])(c), (*gemm.Matrix[T])(a), (*gemm.Matrix[T])(b), o)
}
