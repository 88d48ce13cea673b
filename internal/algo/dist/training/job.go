package training

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/attune/attune/internal/measure/slurm"
)

const (
	// grace is how long a job has for each step of its ending.
	grace = 3 * time.Second
	// keptOutput is how many bytes of a job's other output an error quotes.
	keptOutput = 2000
)

// A job is a launched command whose rank 0 takes requests on its standard input,
// and replies on its standard output. It ends when that input does, so also when
// this process is killed.
type job struct {
	process  *os.Process
	requests io.WriteCloser
	replies  chan reply
	ended    chan struct{}
	status   error // set before ended is closed
	output   transcript
}

// launch starts a job, and waits for its first reply.
func launch(ctx context.Context, command []string, ranks int) (*job, error) {
	j := &job{replies: make(chan reply, 1), ended: make(chan struct{})}
	cmd := exec.Command(command[0], command[1:]...)
	// Slurm must end a step when one task fails, and let steps share an allocation.
	cmd.Env = append([]string{"SLURM_KILL_BAD_EXIT=1", "SLURM_OVERLAP=1"}, slurm.LauncherEnv()...)
	lines, stdout := io.Pipe()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, &j.output, grace
	detach(cmd)
	var err error
	j.requests, err = cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	j.process = cmd.Process
	go func() {
		j.status = cmd.Wait()
		stdout.Close()
	}()
	go j.read(lines)

	hello, err := j.await(ctx)
	if err != nil {
		terminate(j.process) // one that is still queued reads no input
	} else if hello.Ranks != ranks {
		err = fmt.Errorf("the job has %d ranks: the launcher must start as many as %s says, and belong to the MPI that this program was built with",
			hello.Ranks, placeholder)
	}
	if err != nil {
		j.stop()
		return nil, err
	}
	return j, nil
}

// read picks the replies out of the job's output, to which launchers add their own.
func (j *job) read(output io.Reader) {
	defer close(j.ended)
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		var r reply
		if _, text, ok := strings.Cut(line, replyMark); ok && json.Unmarshal([]byte(text), &r) == nil {
			select {
			case j.replies <- r:
			default: // from one of many processes that each think they are rank 0
			}
		} else {
			fmt.Fprint(&j.output, line)
		}
		if err != nil {
			return
		}
	}
}

func (j *job) ask(ctx context.Context, r request) (reply, error) {
	// If this fails the job has ended, and await tells how.
	_ = json.NewEncoder(j.requests).Encode(r)
	return j.await(ctx)
}

func (j *job) await(ctx context.Context) (reply, error) {
	select {
	case r := <-j.replies:
		return r, nil
	case <-j.ended:
		status := cmp.Or(j.status, errors.New("exit status 0"))
		return reply{}, fmt.Errorf("the job ended with %w%s", status, j.output.quoted())
	case <-ctx.Done():
		return reply{}, ctx.Err()
	}
}

// stop ends the job, with more force each time that it does not.
func (j *job) stop() {
	j.requests.Close()
	for _, force := range []func(*os.Process){terminate, kill} {
		select {
		case <-j.ended:
			return
		case <-time.After(grace):
			force(j.process)
		}
	}
	<-j.ended
}

// A transcript keeps the start of what a job prints, which is where the cause of a
// failure stands.
type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[:min(len(p), keptOutput-len(t.text))]...)
	return len(p), nil
}

func (t *transcript) quoted() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if text := strings.TrimSpace(string(t.text)); text != "" {
		return ":\n" + text
	}
	return ""
}
