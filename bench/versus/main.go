// Versus compares two builds of the program timer, in fresh processes that take turns.
//
//	versus [flags] NEW OLD
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/timer"
)

// In a round, each side has turns on a cell until it has used enoughSeconds, or has had mostTurns.
const (
	leastTurns, mostTurns = 4, 16
	enoughSeconds         = 0.02
)

// A process keeps its luck with the layout of memory, so a pair runs only this many cells.
const cellsInProcess = 4

func main() {
	log.SetFlags(0)
	data := flag.String("data", "", "the `folder` of real inputs")
	only := flag.String("only", "", "run only the cells that match this `regexp`")
	rounds := flag.Int("rounds", 5, "how often to run each cell, each time in new processes")
	all := flag.Bool("all", false, "print every cell, and not only the slowest")
	flag.Parse()
	wanted, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	if flag.NArg() != 2 || *rounds < 1 {
		log.Fatal("usage: versus [flags] NEW OLD, with at least one round")
	}
	ratios := comparison{}
	for i := range *rounds {
		log.Printf("round %d of %d", i+1, *rounds)
		if err := ratios.addRound(flag.Arg(0), flag.Arg(1), *data, wanted); err != nil {
			log.Fatal(err)
		}
	}
	ratios.print(os.Stdout, *all)
}

// A comparison holds for each cell how many times as fast the new build was, round by round.
type comparison map[string]harness.Times

// addRound runs each wanted cell once, in a random order.
func (c comparison) addRound(newProgram, oldProgram, data string, wanted *regexp.Regexp) error {
	lister, err := timer.Start(exec.Command(newProgram, "-data", data))
	if err != nil {
		return err
	}
	lister.Stop()
	cells := slices.DeleteFunc(lister.Cells, func(name string) bool { return !wanted.MatchString(name) })
	if len(cells) == 0 {
		return fmt.Errorf("no cell matches %q", wanted)
	}
	rand.Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
	for some := range slices.Chunk(cells, cellsInProcess) {
		if err := c.add(some, [2]string{newProgram, oldProgram}, data); err != nil {
			return err
		}
	}
	return nil
}

// add runs cells in a new pair of processes.
func (c comparison) add(cells []string, programs [2]string, data string) error {
	var sides [2]*timer.Timer
	for _, i := range rand.Perm(2) {
		program, err := copyOf(programs[i])
		if err != nil {
			return err
		}
		defer os.Remove(program)
		t, err := timer.Start(exec.Command(program, "-data", data))
		if err != nil {
			return err
		}
		defer t.Stop()
		sides[i] = t
	}
	for _, name := range cells {
		ratio, err := race(sides, name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		c[name] = append(c[name], ratio)
	}
	return nil
}

// copyOf makes a new file of a program, beside it. A file keeps its luck too, with the pages
// of memory that hold it: one kernel can run at half its speed from one file of the same bytes.
func copyOf(program string) (string, error) {
	code, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	path := fmt.Sprintf("%s.%x", program, rand.Uint64())
	return path, os.WriteFile(path, code, 0o700)
}

// race returns the median of the old side's time on a cell over the new side's in the
// same turn. Neighbours in time meet a shared machine at the same speed.
func race(sides [2]*timer.Timer, cell string) (float64, error) {
	var ratios harness.Times
	order, spent := rand.Perm(2), 0.0
	for turn := 0; turn < leastTurns || turn < mostTurns && spent < 2*enoughSeconds; turn++ {
		var times [2]float64
		for _, i := range order {
			seconds, err := sides[i].Turn(cell)
			if err != nil {
				return 0, err
			}
			times[i] = seconds
		}
		if turn > 0 { // the first makes the input, and warms up
			ratios, spent = append(ratios, times[1]/times[0]), spent+times[0]+times[1]
		}
	}
	ours, errOurs := sides[0].Checksum()
	theirs, errTheirs := sides[1].Checksum()
	if err := errors.Join(errOurs, errTheirs); err != nil {
		return 0, err
	}
	if ours != theirs {
		return 0, errors.New("the two builds give different results")
	}
	return ratios.Median(), nil
}
