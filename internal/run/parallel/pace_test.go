package parallel

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

func TestPauseGrowsBesideBusyGoroutinesAndEndsWithThem(t *testing.T) {
	const slice = 10 * time.Millisecond
	var p yieldPause
	p.after(slice, 0)
	if !p.covers(slice/2) || p.covers(2*slice) {
		t.Error("one long wait must pause yields for about as long")
	}
	for range 10 {
		p.after(slice, 0)
	}
	p.after(2*turn, 0)
	if !p.covers(longestPause/2) || p.covers(longestPause) {
		t.Error("many long waits must give the longest pause, and a middling one leave it")
	}
	p.after(0, 0)
	if p.covers(turn) {
		t.Error("a processor that is free at once must end the pause")
	}
}

// settle waits until the helpers of earlier tests have gone.
func settle() {
	for running.Load() != 0 || board.seekers.Load() != 0 {
		time.Sleep(time.Millisecond)
	}
}

func TestWorkersYieldOnlyWhenTheyHoldEveryProcessor(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	settle()
	ExactProcs()
	yields := func() bool {
		p := Pacer{due: 1}
		p.Pace()
		return p.due != 1
	}
	defer Release(Acquire(2))
	if yields() {
		t.Error("a caller whose helper has not started must not yield")
	}
	defer Release(Acquire(1))
	if !yields() {
		t.Error("two callers on two processors must yield")
	}
}

func TestCrowdedWhileAHelperCannotStart(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for range 100 { // the runtime may preempt a try
		settle()
		Summon(2)
		for end := now() + 2*lateAfter; now() < end; {
			continue
		}
		if Crowded() {
			return
		}
	}
	t.Error("never crowded")
}

func TestSpinEndsWhereTheClockStandsStill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if Spin(func() bool { return false }) {
			t.Error("ready")
		}
	})
}
