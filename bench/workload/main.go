// Workload records the program calls, tunes for that, and times it beside an older
// build. It also times what recording costs.
//
//	workload [flags] ATTUNE NEW OLD
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/timer"
)

var (
	data   = flag.String("data", "", "the `folder` of real inputs")
	only   = flag.String("only", "recording,products1,products2,products3,sorts,sorts-data", "the `workloads` to run")
	budget = flag.Duration("budget", 2*time.Minute, "the `time` of each install")
	sweep  = flag.Duration("sweep", 0, "also tune the products from another seed for this `time`, as the best there is")
	rounds = flag.Int("rounds", 7, "sets of processes")
)

// Each side has so many turns on a cell in a round. Recording gets more, to see past its first writes.
const usualTurns, recordingTurns = 5, 60

// A side is a build of calls, with a variable for its environment.
type side struct{ program, variable string }

// A bench holds the programs, and an empty folder outside any module.
type bench struct{ attune, new, old, data, folder string }

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() != 3 || *rounds < 1 {
		log.Fatal("usage: workload [flags] ATTUNE NEW OLD, with at least one round")
	}
	for name := range strings.SplitSeq(*only, ",") {
		if err := run(name); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func run(name string) error {
	folder, err := os.MkdirTemp("", "workload")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	attune, err := filepath.Abs(flag.Arg(0))
	if err != nil {
		return err
	}
	b := bench{attune, flag.Arg(1), flag.Arg(2), *data, folder}
	if name == "recording" {
		return b.recording()
	}
	return b.tuning(name)
}

func (b bench) recording() error {
	times, err := b.race("quick", *rounds, side{b.new, ""}, side{b.new, "ATTUNE_RECORD=" + filepath.Join(b.folder, "quick.workload")})
	table := harness.Table{Title: "Recording", Header: []string{"call", "off, ns", "on, ns", "added, ns", "added, %"}}
	for _, cell := range slices.Sorted(maps.Keys(times)) {
		off, on := 1e9*times[cell][0], 1e9*times[cell][1]
		table.Add(cell, harness.Number(off), harness.Number(on), harness.Number(on-off), harness.Number(100*(on/off-1)))
	}
	table.Print(os.Stdout)
	return err
}

func (b bench) tuning(name string) error {
	workload, withData := strings.CutSuffix(name, "-data")
	recorded, file := workload, filepath.Join(b.folder, "calls.workload")
	if workload == "sorts" {
		recorded = "early-sorts"
	}
	if _, err := b.race(recorded, 1, side{b.new, "ATTUNE_RECORD=" + file}); err != nil {
		return err
	}
	args := []string{"--workload", file}
	if withData {
		columns, err := b.firstHalves()
		if err != nil {
			return err
		}
		args = append(args, columns...)
	}
	tuned, err := b.install("tuned", *budget, args)
	if err != nil {
		return err
	}
	sides, header := []side{tuned, {b.old, ""}, {b.new, ""}}, []string{"call", "tuned, µs", "× old", "× untuned"}
	if *sweep > 0 && workload != "sorts" {
		swept, err := b.install("swept", *sweep, append(args, "--seed", "2"))
		if err != nil {
			return err
		}
		sides, header = append(sides, swept), append(header, "× the long search")
	}
	times, err := b.race(workload, *rounds, sides...)
	if err == nil {
		printRatios(harness.Table{Title: name, Header: header}, times)
	}
	return err
}

// printRatios prints the first side's time, and how many times as fast it is as each other.
func printRatios(table harness.Table, times map[string][]float64) {
	add := func(name string, seconds []float64) {
		row := []string{name, harness.Number(1e6 * seconds[0])}
		for _, other := range seconds[1:] {
			row = append(row, harness.Number(other/seconds[0]))
		}
		table.Add(row...)
	}
	sums, means := make([]float64, len(table.Header)-1), slices.Repeat([]float64{1}, len(table.Header)-1)
	for _, cell := range slices.Sorted(maps.Keys(times)) {
		add(cell, times[cell])
		for i, seconds := range times[cell] {
			sums[i] += seconds
			means[i] *= math.Pow(seconds, 1/float64(len(times)))
		}
	}
	add("**each once**", sums)
	add("**geometric mean**", means)
	table.Print(os.Stdout)
}

// firstHalves writes those of the columns to files, and returns the flags that name them.
func (b bench) firstHalves() (args []string, err error) {
	paths, _ := filepath.Glob(filepath.Join(b.data, "sort", "*.txt")) // the pattern is sound
	for _, path := range paths {
		text, errRead := os.ReadFile(path)
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(text))), func(line string) bool { return line == "NaN\n" })
		half := filepath.Join(b.folder, filepath.Base(path))
		err = errors.Join(err, errRead, os.WriteFile(half, []byte(strings.Join(lines[:len(lines)/2], "")), 0o666))
		args = append(args, "--data", half)
	}
	return args, err
}

// install returns the side that uses what it wrote.
func (b bench) install(name string, budget time.Duration, args []string) (side, error) {
	cmd := exec.Command(b.attune, append([]string{"install", "--budget", budget.String(), "--db", name + ".db"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.folder, os.Stderr, os.Stderr
	return side{b.new, "ATTUNE_MODEL=" + filepath.Join(b.folder, name+".model.json")}, cmd.Run()
}

// race returns the seconds of each side on each cell: the median, over rounds in new
// processes, of the lower quartile of its turns.
func (b bench) race(workload string, rounds int, sides ...side) (map[string][]float64, error) {
	all := map[string][]harness.Times{}
	for range rounds {
		if err := b.round(workload, sides, all); err != nil {
			return nil, err
		}
	}
	medians := map[string][]float64{}
	for cell, bySide := range all {
		for _, times := range bySide {
			medians[cell] = append(medians[cell], times.Median())
		}
	}
	return medians, nil
}

func (b bench) round(workload string, sides []side, all map[string][]harness.Times) error {
	var timers []*timer.Timer
	for _, s := range sides {
		cmd := exec.Command(s.program, b.data, workload)
		if s.variable != "" {
			cmd.Env = append(os.Environ(), s.variable)
		}
		t, err := timer.Start(cmd)
		if err != nil {
			return err
		}
		defer t.Stop()
		timers = append(timers, t)
	}
	if len(timers[0].Cells) == 0 {
		return errors.New("there are no calls; name the folder of real inputs with -data")
	}
	turns := usualTurns
	if workload == "quick" {
		turns = recordingTurns
	}
	for _, cell := range timers[0].Cells {
		times := make([]harness.Times, len(sides))
		for range turns {
			for _, i := range rand.Perm(len(sides)) {
				seconds, err := timers[i].Turn(cell)
				if err != nil {
					return fmt.Errorf("%s: %w", cell, err)
				}
				times[i] = append(times[i], seconds)
			}
		}
		if all[cell] == nil {
			all[cell] = make([]harness.Times, len(sides))
		}
		for i := range sides {
			all[cell][i] = append(all[cell][i], times[i].Quantile(0.25))
		}
	}
	return nil
}
