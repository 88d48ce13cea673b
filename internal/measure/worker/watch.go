package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v3/cpu"
)

const (
	// The host counts in hundredths of a second, so a window is much longer.
	window = 500 * time.Millisecond
	// idleWindow is one in which nothing of ours runs.
	idleWindow = 200 * time.Millisecond
	// Load that is gone whenever we stop, so many times in a row, is our own: that
	// of a server, a container or ranks that work for the problem.
	ownAfter = 2
)

// ErrBusy is wrapped by the error of measuring on a machine that stays busy.
var ErrBusy = errors.New("other programs keep the processors busy")

// unwatched is set by the linker for the commands that our tests build. Tests run
// side by side, and so does any Go test, which is not watched either.
var unwatched string

// A Verdict says whether the times taken since the last one count.
type Verdict int

// The verdicts.
const (
	Undecided Verdict = iota // too little time has passed to tell
	Quiet
	Disturbed
)

// A Watch notices when other programs load the processors that are measured on.
type Watch struct {
	// processors is how many we may use, and patience how long we wait for them.
	processors int
	patience   time.Duration
	// read waits for a time and returns the account. It is nil if nothing is watched.
	read func(wait time.Duration) account

	// last starts the open window, and previous the one before it.
	last, previous account
	// parallel says that some runs use all processors, however few do on average.
	parallel bool
	// vanished counts the windows in a row whose load was gone when we stopped.
	vanished           int
	watched, disturbed time.Duration
}

// An account holds how long the cores that we are allowed had worked at some time,
// in all and for us.
type account struct {
	at         time.Time
	cores      int
	host, ours time.Duration
}

// NewWatch returns a watch for runs on so many processors, which waits for up to
// patience while others load them.
func NewWatch(processors int, patience time.Duration) *Watch {
	w := &Watch{processors: processors, patience: patience}
	if unwatched == "" && !testing.Testing() {
		w.read = readAccount
	}
	return w
}

func readAccount(wait time.Duration) account {
	time.Sleep(wait)
	allowed := AllowedCores()
	times, _ := cpu.Times(true) // where the system does not tell, no load is seen
	a := account{at: time.Now(), ours: processTime() + childrenTime() + time.Duration(livingChildren.Load())}
	for _, t := range times {
		core, _ := strconv.Atoi(strings.TrimPrefix(t.CPU, "cpu"))
		if allowed == nil || slices.Contains(allowed, core) {
			a.cores++
			a.host += time.Duration((t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal) * float64(time.Second))
		}
	}
	return a
}

// since returns how many cores worked for others and for us, on average.
func (a account) since(start account) (others, ours float64) {
	seconds := a.at.Sub(start.at).Seconds()
	ours = (a.ours - start.ours).Seconds() / seconds
	return (a.host-start.host).Seconds()/seconds - ours, ours
}

// Begin opens a window. Parallel says that some runs will use all processors.
func (w *Watch) Begin(parallel bool) {
	if w.read != nil {
		w.previous, w.last, w.parallel = w.last, w.read(0), parallel
	}
}

// room returns how many cores others may use while we use some: those that we do
// not need, and the usual background of a laptop or a shared virtual machine.
func (w *Watch) room(cores int, ours float64) float64 {
	need := float64(w.processors)
	if !w.parallel {
		need = min(need, max(1, 2*ours))
	}
	background := max(min(0.5, float64(w.processors)/4), float64(w.processors)/8)
	return max(0, float64(cores)-need) + background
}

// Look judges the open window, if it is long enough or final is set, and opens the
// next. Call it between runs. After a disturbance it returns once the load is gone.
func (w *Watch) Look(ctx context.Context, final bool) (Verdict, error) {
	if w.read == nil {
		return Quiet, nil
	}
	due := window
	if w.vanished >= ownAfter {
		due *= 3 // each will cost an idle window
	}
	if !final && time.Since(w.last.at) < due {
		return Undecided, nil
	}
	start, now := w.last, w.read(0)
	if short := idleWindow - now.at.Sub(start.at); short > 0 && w.previous.at.IsZero() {
		now = w.read(short)
	} else if short > 0 {
		start = w.previous
	}
	took := now.at.Sub(w.last.at)
	w.watched += took
	w.previous, w.last = start, now
	others, ours := now.since(start)
	room := w.room(now.cores, ours)
	if others <= room {
		w.vanished = 0
		return Quiet, nil
	}
	busy := w.busyWhileIdle(room)
	w.vanished++
	if !busy && w.vanished >= ownAfter {
		return Quiet, nil
	}
	w.disturbed += took
	if !busy {
		return Disturbed, nil
	}
	w.vanished = 0
	return Disturbed, w.awaitQuiet(ctx, room)
}

func (w *Watch) busyWhileIdle(room float64) bool {
	w.previous, w.last = w.last, w.read(idleWindow)
	others, _ := w.last.since(w.previous)
	return others > room
}

func (w *Watch) awaitQuiet(ctx context.Context, room float64) error {
	for {
		w.watched += idleWindow
		w.disturbed += idleWindow
		late := errors.Is(ctx.Err(), context.DeadlineExceeded)
		if (late || w.disturbed > w.patience) && w.disturbed > w.watched/2 {
			return fmt.Errorf("%w: they disturbed %v of %v, and times taken meanwhile were left out; try again when the machine is idle",
				ErrBusy, w.disturbed.Round(time.Second/10), w.watched.Round(time.Second/10))
		}
		if ctx.Err() != nil || !w.busyWhileIdle(room) {
			return ctx.Err()
		}
	}
}

// Disturbed returns for how long others loaded the processors, and which share
// of the watched time that is.
func (w *Watch) Disturbed() (time.Duration, float64) {
	return w.disturbed, w.disturbed.Seconds() / max(w.watched, 1).Seconds()
}
