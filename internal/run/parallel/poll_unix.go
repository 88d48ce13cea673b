//go:build unix

package parallel

import (
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A poller makes the runtime look for sockets that are ready. It does that every
// 10 ms, or when a processor has nothing to run, which Gosched never brings about.
// So a worker writes to a pipe and waits for that to be reported as readable. Its
// processor, now idle, finds the worker again within microseconds, and the sockets
// with it. A sleep would do too, but takes a millisecond at least.
type poller struct {
	due atomic.Int64 // the time of the next poll

	mu      sync.Mutex
	reader  syscall.RawConn // nil until the pipe is open
	writer  *os.File
	written bool
	step    func(fd uintptr) bool // the method, bound once
}

var network poller

// poll returns once the runtime has polled, unless it did within a turn before t.
// Other workers wait meanwhile, or the processor would run those instead.
func (p *poller) poll(t time.Duration) {
	if int64(t) < p.due.Load() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if int64(t) < p.due.Load() {
		return
	}
	wait := turn / 2 // so that a worker on its own polls in each of its turns
	if err := p.roundTrip(); err != nil {
		wait = time.Second // the process may be out of descriptors
	}
	p.due.Store(int64(now() + wait))
}

// postpone notes that a processor was idle until t, and so has served the sockets. A
// call that is soon over then pays for no poll.
func (p *poller) postpone(t time.Duration) {
	p.due.Store(max(p.due.Load(), int64(t+2*turn)))
}

func (p *poller) roundTrip() error {
	if p.reader == nil {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		p.reader, err = r.SyscallConn()
		if err != nil {
			return err
		}
		p.writer, p.step = w, p.writeOrRead
	}
	p.written = false
	err := p.reader.Read(p.step)
	if err != nil {
		p.writer.Close() // or it would fill up, unread
		p.reader = nil
	}
	return err
}

// writeOrRead is called before the wait, and after it. It reports whether the wait is over.
func (p *poller) writeOrRead(fd uintptr) bool {
	var b [8]byte
	if p.written {
		_, _ = syscall.Read(int(fd), b[:]) // what it leaves, the next one takes
		return true
	}
	p.written = true
	_, err := p.writer.Write(b[:1])
	return err != nil
}
