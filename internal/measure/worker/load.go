package worker

import (
	"time"

	"github.com/shirou/gopsutil/v3/cpu"
)

const (
	// The host counts in hundredths of a second, so a window is much longer.
	loadWindow = 500 * time.Millisecond
	// intrusion is how much of one of our processors others may use unnoticed.
	intrusion = 0.3
)

// A Watch notices when other programs load the processors that are measured on.
type Watch struct {
	Worker *Worker
	// Spare is the number of the host's processors that measuring leaves free.
	Spare int

	last               account
	watched, disturbed time.Duration
}

// An account holds how long the host's processors had worked at some time, in
// all and for us.
type account struct {
	at         time.Time
	host, ours time.Duration
}

// Look closes a window, if one is due. Call it between runs.
func (w *Watch) Look() {
	if time.Since(w.last.at) < loadWindow || !countsChildren && w.Worker.here != nil {
		return
	}
	times, err := cpu.Times(false)
	if err != nil || len(times) == 0 {
		return
	}
	t := times[0]
	w.add(account{
		at:   time.Now(),
		host: time.Duration((t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal) * float64(time.Second)),
		ours: processTime() + childrenTime() + w.Worker.childTime(),
	})
}

func (w *Watch) add(now account) {
	if before := w.last; !before.at.IsZero() {
		window := now.at.Sub(before.at)
		others := (now.host - before.host) - (now.ours - before.ours)
		if w.watched += window; others.Seconds()/window.Seconds() > float64(w.Spare)+intrusion {
			w.disturbed += window
		}
	}
	w.last = now
}

// Pause forgets the open window, before a time in which nothing is watched.
func (w *Watch) Pause() { w.last = account{} }

// Disturbed returns for how long others loaded the processors, and which share
// of the watched time that is.
func (w *Watch) Disturbed() (time.Duration, float64) {
	return w.disturbed, w.disturbed.Seconds() / max(w.watched, 1).Seconds()
}
