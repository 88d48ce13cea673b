// Package slurm runs a command as a Slurm job array, through sbatch, squeue and
// scancel. It needs no accounting.
package slurm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
)

// DefaultTasks is the size of an array unless told otherwise.
const DefaultTasks = 4

// MostTasks is the greatest array that Slurm takes in its default configuration.
const MostTasks = 1000

// An Array is one command, to be run once for each of some numbers.
type Array struct {
	// Name identifies the array among all of the user's jobs.
	Name string
	// Tasks holds the numbers, in rising order.
	Tasks []int
	// Limit is a task's time limit, unless Options has one. 0 leaves the partition's.
	Limit time.Duration
	// Options holds the user's words for sbatch. See [CheckOptions].
	Options []string
	// Logs is the folder for what the tasks print, and Dir the one they work in.
	// Both are absolute.
	Logs, Dir string
	// Env holds variables to set, each as name=value.
	Env     []string
	Command []string
}

// Log returns the name of a task's file in the folder of logs.
func Log(task int) string { return "task-" + strconv.Itoa(task) + ".log" }

// reserved lists the options that would hide the tasks or their logs from us.
var reserved = strings.Fields("--array -a --job-name -J --output -o --error -e --clusters --cluster -M --wait -W --wrap --test-only")

// sharing lists the options with which users say how much of a node a task gets.
var sharing = strings.Fields("--exclusive --oversubscribe -s --cpus-per-task -c")

// memory lists the options with which users say how much memory a task gets.
var memory = strings.Fields("--mem --mem-per-cpu --mem-per-gpu")

// given reports whether the user's options hold one of the names.
func (a *Array) given(names ...string) bool {
	return slices.ContainsFunc(a.Options, func(word string) bool { return slices.Contains(names, optionName(word)) })
}

// optionName returns the option that a word starts, such as "--time" or "-t", or "".
func optionName(word string) string {
	switch {
	case strings.HasPrefix(word, "--"):
		name, _, _ := strings.Cut(word, "=")
		return name
	case len(word) > 1 && word[0] == '-':
		return word[:2]
	}
	return ""
}

// CheckOptions returns an error unless the words can be the options of an array.
func CheckOptions(words []string) error {
	for i, word := range words {
		switch name := optionName(word); {
		case strings.ContainsFunc(word, unicode.IsControl):
			return fmt.Errorf("the sbatch option %q holds a line break or another control character", word)
		case word == "" || name == "--" || name == "" && (i == 0 || !takesValue(words[i-1])):
			return fmt.Errorf("%q is not an option of sbatch, such as --account=physics", word)
		case slices.Contains(reserved, name):
			return fmt.Errorf("the sbatch option %s cannot be given: Attune has to name, start and follow the tasks itself", name)
		}
	}
	return nil
}

// takesValue reports whether a word is an option that the next may be the value of.
func takesValue(word string) bool { return word == optionName(word) }

// directives returns the words of each #SBATCH line. A later line overrules an
// earlier one.
func (a *Array) directives() [][]string {
	var lines [][]string
	if minutes := int((a.Limit + time.Minute - 1) / time.Minute); minutes > 0 {
		lines = append(lines, []string{"--time=" + strconv.Itoa(minutes)})
	}
	ownNode := !a.given(sharing...)
	if ownNode {
		lines = append(lines, []string{"--exclusive"})
	}
	// --exclusive gives all of a node's cores, but not its memory.
	if (ownNode || slices.Contains(a.Options, "--exclusive")) && !a.given(memory...) {
		lines = append(lines, []string{"--mem=0"})
	}
	for _, word := range a.Options {
		if optionName(word) != "" {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], word)
	}
	return append(lines, []string{"--job-name=" + a.Name}, []string{"--array=" + ranges(a.Tasks)},
		[]string{"--output=" + strings.ReplaceAll(a.Logs, "%", "%%") + "/task-%a.log"}, []string{"--open-mode=append"})
}

// ranges writes rising numbers as in "0-3,7".
func ranges(numbers []int) string {
	var parts []string
	for _, group := range lists.Groups(numbers, func(a, b int) bool { return b == a+1 }) {
		part := strconv.Itoa(group[0])
		if len(group) > 1 {
			part += "-" + strconv.Itoa(group[len(group)-1])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}

// Script returns the batch script, which holds all the options.
func (a *Array) Script() (string, error) {
	if strings.ContainsFunc(a.Logs, unicode.IsControl) || strings.Contains(a.Logs, `\`) {
		return "", fmt.Errorf("sbatch cannot put logs in %q, which holds a backslash or a control character; keep the database elsewhere", a.Logs)
	}
	var b strings.Builder
	b.WriteString("#!/bin/sh\n")
	for _, words := range a.directives() {
		fmt.Fprintln(&b, "#SBATCH", strings.Join(lists.Map(words, forSbatch), " "))
	}
	fmt.Fprintf(&b, "\ncd %s || exit\n", phrase.ForShell(a.Dir))
	for _, variable := range a.Env {
		name, value, _ := strings.Cut(variable, "=")
		fmt.Fprintf(&b, "export %s=%s\n", name, phrase.ForShell(value))
	}
	fmt.Fprintln(&b, "exec", phrase.ForShell(a.Command...))
	return b.String(), nil
}

// forSbatch quotes a word for a directive, which the shell takes for a comment.
func forSbatch(word string) string {
	if phrase.ForShell(word) == word {
		return word
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
}
