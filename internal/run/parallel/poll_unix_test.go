//go:build unix

package parallel

import (
	"os"
	"runtime"
	"sync/atomic"
	"testing"
)

// On one processor that is never idle, the runtime alone would take thousands of
// turns to notice each byte.
func TestPollWakesWhoWaitsForInput(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	var received atomic.Int32
	go func() {
		for b := make([]byte, 1); ; received.Add(1) {
			if _, err := r.Read(b); err != nil {
				return
			}
		}
	}()
	const bytes = 20
	turns := 0
	for sent := int32(1); sent <= bytes; sent++ {
		if _, err := w.Write([]byte{0}); err != nil {
			t.Fatal(err)
		}
		for ; received.Load() < sent; turns++ {
			network.due.Store(0)
			network.poll(now())
			runtime.Gosched()
		}
	}
	if turns > 10*bytes {
		t.Errorf("%d bytes took %d turns", bytes, turns)
	}
}
