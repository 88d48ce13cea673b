package program

import (
	"os/exec"
	"testing"
	"time"

	"github.com/attune/attune/internal/source/program/process"
)

func TestTheTimeLimitFollowsFromTheRunsSoFar(t *testing.T) {
	succeeded := exec.Command("helper")
	if err := succeeded.Run(); err != nil {
		t.Fatal(err)
	}
	small, large := limitKey{"command", "small", "x=1"}, limitKey{"command", "large", "x=1"}
	l := newLimits(0, 5*time.Minute)
	want := func(key limitKey, want time.Duration) {
		t.Helper()
		if got := l.of(key); got != want {
			t.Errorf("%v may take %v, want %v", key, got, want)
		}
	}
	want(small, never)
	l.note(small, process.Result{State: succeeded.ProcessState, Wall: time.Millisecond})
	want(small, 10*time.Second)
	l.note(small, process.Result{State: succeeded.ProcessState, Wall: time.Minute})
	want(small, 10*time.Minute)
	want(large, 100*time.Minute)
	l.note(small, process.Result{End: process.TimedOut})
	want(small, 30*time.Minute)

	l.timeout = time.Second
	want(small, time.Second)
	want(limitKey{command: "check"}, 3*time.Second)
}
