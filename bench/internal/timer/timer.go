// Package timer talks to a program that lists its cells, and then times those it is asked for.
package timer

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
)

// A Timer is such a program, running.
type Timer struct {
	Cells    []string
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Scanner
}

// Start starts one.
func Start(cmd *exec.Cmd) (*Timer, error) {
	cmd.Stderr = os.Stderr
	requests, errIn := cmd.StdinPipe()
	answers, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return nil, err
	}
	t := &Timer{cmd: cmd, requests: requests, answers: bufio.NewScanner(answers)}
	for t.answers.Scan() && t.answers.Text() != "" {
		t.Cells = append(t.Cells, t.answers.Text())
	}
	return t, nil
}

func (t *Timer) ask(request string) (string, error) {
	if _, err := fmt.Fprintln(t.requests, request); err != nil || !t.answers.Scan() {
		return "", fmt.Errorf("%s has ended", t.cmd.Path)
	}
	return t.answers.Text(), nil
}

// Turn returns the seconds that a cell takes once.
func (t *Timer) Turn(cell string) (float64, error) {
	answer, err := t.ask(cell)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(answer, 64)
}

// Checksum describes the result of the last turn.
func (t *Timer) Checksum() (string, error) { return t.ask("?") }

// Stop ends the program.
func (t *Timer) Stop() {
	t.requests.Close()
	_ = t.cmd.Wait() // an early end was reported by ask
}
