package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
)

// A timer is a running build of the program timer.
type timer struct {
	cells    []string
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Scanner
}

func startTimer(program, data string) (*timer, error) {
	cmd := exec.Command(program, "-data", data)
	cmd.Stderr = os.Stderr
	requests, errIn := cmd.StdinPipe()
	answers, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return nil, err
	}
	t := &timer{cmd: cmd, requests: requests, answers: bufio.NewScanner(answers)}
	for t.answers.Scan() && t.answers.Text() != "" {
		t.cells = append(t.cells, t.answers.Text())
	}
	return t, nil
}

func (t *timer) ask(request string) (string, error) {
	if _, err := fmt.Fprintln(t.requests, request); err != nil || !t.answers.Scan() {
		return "", fmt.Errorf("%s has ended", t.cmd.Path)
	}
	return t.answers.Text(), nil
}

// turn returns the seconds that a cell takes once.
func (t *timer) turn(cell string) (float64, error) {
	answer, err := t.ask(cell)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(answer, 64)
}

// checksum describes the result of the last turn.
func (t *timer) checksum() (string, error) { return t.ask("?") }

func (t *timer) stop() {
	t.requests.Close()
	_ = t.cmd.Wait() // an early end was reported by ask
}
