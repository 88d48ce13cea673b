package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/attune/attune/internal/measure/pause"
	"github.com/attune/attune/problem"
)

// livingChildren is the processor time, in nanoseconds, that measuring processes
// have reported and that childrenTime does not hold yet.
var livingChildren atomic.Int64

// errTimeout reports that the child was ended for taking too long.
var errTimeout = errors.New("no answer in time")

// A deathError reports that the child died by itself.
type deathError struct {
	status  problem.Status
	message string
}

func (d *deathError) Error() string { return d.message }

// A process is one life of the child.
type process struct {
	cmd    *exec.Cmd
	in     *gob.Encoder
	out    *gob.Decoder
	stderr head
	worked time.Duration // its processor time at its last answer
}

func start(memory int64, processors int) (*process, error) {
	if _, isChild := os.LookupEnv(workerVariable); isChild {
		return nil, errors.New("this is a measuring process: main must call tune.Serve before anything else")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("finding this program, to measure in a copy of it: %w", err)
	}
	p := &process{cmd: exec.Command(self)}
	p.cmd.Env = append(os.Environ(),
		workerVariable+"="+strconv.FormatInt(memory, 10),
		"GOMAXPROCS="+strconv.Itoa(processors))
	p.cmd.Stderr = &p.stderr
	p.cmd.WaitDelay = time.Second
	in, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting the measuring process: %w", err)
	}
	p.in, p.out = gob.NewEncoder(in), gob.NewDecoder(out)
	return p, nil
}

// ask sends a request and waits for the answer. After an error, the child has
// ended.
func (p *process) ask(ctx context.Context, req request, limit time.Duration) (response, error) {
	limited, cancel := pause.WithTimeout(ctx, limit)
	defer cancel()
	disarm := context.AfterFunc(limited, func() { _ = p.cmd.Process.Kill() })
	var resp response
	err := p.in.Encode(req)
	if err == nil {
		err = p.out.Decode(&resp)
	}
	killed := !disarm()
	if err == nil && !killed {
		livingChildren.Add(int64(resp.Worked - p.worked))
		p.worked = resp.Worked
		return resp, nil
	}
	p.stop()
	switch {
	case ctx.Err() != nil:
		return resp, ctx.Err()
	case killed:
		return resp, errTimeout
	case p.cmd.ProcessState.ExitCode() == exitOutOfMemory || strings.Contains(p.stderr.cause(), "out of memory"):
		return resp, &deathError{problem.OutOfMemory, "it passed the memory limit"}
	}
	return resp, &deathError{problem.Crashed, strings.TrimSpace(p.cmd.ProcessState.String() + ": " + p.stderr.cause())}
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill() // it may have ended already
	_ = p.cmd.Wait()         // ProcessState tells how
	if countsChildren {
		livingChildren.Add(-int64(p.worked))
	}
}

// head keeps the latest of what the child printed, but not past the start of a
// Go crash report, whose first line names the cause.
type head struct{ text string }

const keptBytes = 2048

func (h *head) Write(b []byte) (int, error) {
	if h.crashAt() < 0 {
		h.text = h.text[max(0, len(h.text)-keptBytes):] + string(b)
	} else if len(h.text) < h.crashAt()+keptBytes {
		h.text += string(b)
	}
	return len(b), nil
}

func (h *head) crashAt() int {
	if i := strings.Index(h.text, "panic: "); i >= 0 {
		return i
	}
	return strings.Index(h.text, "fatal error: ")
}

// cause returns the line that best says why the child died.
func (h *head) cause() string {
	text := strings.TrimSpace(h.text)
	if i := h.crashAt(); i >= 0 {
		text, _, _ = strings.Cut(h.text[i:], "\n")
	} else {
		text = text[strings.LastIndexByte(text, '\n')+1:]
	}
	return strings.ToValidUTF8(text[:min(len(text), 300)], "")
}
