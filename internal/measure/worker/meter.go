package worker

import (
	"regexp"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/attune/attune/internal/table/rank"
	"github.com/attune/attune/problem"
)

// Timed reports whether a fitness is a time, in which attributes and
// predictions are paid for too.
func Timed(f problem.Fitness) bool { return f == problem.Time || f == problem.CPUTime }

// speedName matches the names that programs give to a time or a speed, word by word.
var speedName = regexp.MustCompile(`(?i)(^|[^a-z])((run|wall|cpu)?time|elapsed|duration|latency|[mun]?s|[mun]?secs?|(milli|micro|nano)?seconds|` +
	`speed(up)?|throughput|bandwidth|[kmgt]?flops?|[qrtf]ps|iops|[kmg]bps)([^a-z]|$)`)

// FeelsLoad reports whether other programs, or a pause, can change a fitness: it is
// a time or a speed. Of a metric that a program prints, only the name tells.
func FeelsLoad(f problem.Fitness) bool {
	return Timed(f) || speedName.MatchString(f.Name) || speedName.MatchString(f.Unit)
}

// ScaleOf returns the scale on which a fitness is a cost.
func ScaleOf(f problem.Fitness) rank.Scale { return rank.Scale{Maximise: f.Goal == problem.Maximise} }

// A meter returns what a piece of code uses.
type meter func(run func()) float64

// meterOf returns nil for a fitness that the problem computes.
func meterOf(f problem.Fitness) meter {
	switch f {
	case problem.Time:
		return elapsed
	case problem.CPUTime:
		return cpuTime
	case problem.PeakMemory:
		return peakMemory
	case problem.Allocations:
		return allocations
	}
	return nil
}

func elapsed(run func()) float64 {
	start := time.Now()
	run()
	return max(time.Since(start), time.Nanosecond).Seconds()
}

func cpuTime(run func()) float64 {
	start := processTime()
	run()
	return max(processTime()-start, time.Nanosecond).Seconds()
}

var stats runtime.MemStats // here, so that reading it allocates nothing

func allocations(run func()) float64 {
	runtime.ReadMemStats(&stats)
	before := stats.Mallocs
	run()
	runtime.ReadMemStats(&stats)
	return float64(stats.Mallocs - before)
}

// peakMemory samples the heap and the stacks while the collector runs often, so
// that little garbage counts.
func peakMemory(run func()) float64 {
	const gcPercent, every = 10, 250 * time.Microsecond
	held := func() uint64 {
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc + stats.StackInuse
	}
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	ticks := time.NewTicker(every)
	defer ticks.Stop()
	edge, peak := make(chan struct{}), make(chan uint64)
	go func() {
		runtime.GC()
		before := held()
		edge <- struct{}{}
		for most := before; ; {
			select {
			case <-ticks.C:
				most = max(most, held())
			case <-edge:
				peak <- max(most, held()) - before
				return
			}
		}
	}()
	<-edge
	run()
	edge <- struct{}{}
	return float64(<-peak)
}
