package contract

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/source/builtin"
	"github.com/attune/attune/tune/cli"
)

var (
	commandList = regexp.MustCompile(`(?m)^[\w ]*Commands:\n((?:  .*\n)+)`)
	flagLine    = regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?(--[\w-]+)( \S)?`)
)

// help returns what a command prints for --help after some flags, and whether it took them.
func help(t *testing.T, command []string, flags ...string) (string, bool) {
	var out strings.Builder
	status := cli.Run(t.Context(), slices.Concat(command[1:], flags, []string{"--help"}), &out, &out, builtin.Problems()...)
	return out.String(), status == 0
}

// usage returns a line for a command, for each of its flags, and likewise for
// its subcommands, as their --help gives them.
func usage(t *testing.T, command ...string) []string {
	t.Helper()
	out, ok := help(t, command)
	if !ok {
		t.Fatalf("%s --help: %s", command, out)
	}
	name := strings.Join(command, " ")
	lines := []string{name}
	_, flags, _ := strings.Cut(out, "Flags:\n")
	for _, match := range flagLine.FindAllStringSubmatch(flags, -1) {
		for _, flag := range match[1:3] {
			if flag == "" || match[2] == "--help" {
				continue
			}
			if match[3] != "" {
				flag += " VALUE"
			}
			lines = append(lines, name+" "+flag)
		}
	}
	// The help does not show that --problems may be spelled --problem.
	if _, ok := help(t, command, "--problem=sort"); ok && slices.Contains(lines, name+" --problems VALUE") {
		lines = append(lines, name+" --problem VALUE")
	}
	for _, list := range commandList.FindAllStringSubmatch(out, -1) {
		for _, entry := range linesOf(list[1]) {
			if sub := strings.Fields(entry)[0]; sub != "help" {
				lines = append(lines, usage(t, append(command, sub)...)...)
			}
		}
	}
	return lines
}

// keys returns a line for each JSON key that a package declares.
func keys(t *testing.T, path string) (lines []string) {
	t.Helper()
	positions, files := sourceOf(t, path)
	for _, file := range files {
		if strings.HasSuffix(positions.File(file.Pos()).Name(), "_test.go") {
			continue
		}
		for node := range ast.Preorder(file) {
			if field, ok := node.(*ast.Field); ok && field.Tag != nil {
				lines = append(lines, "key: "+strings.Trim(field.Tag.Value, "`"))
			}
		}
	}
	return lines
}

func TestCommands(t *testing.T) {
	lines := usage(t, "attune")
	// The other keys of --json are tags of exported types, which api.txt lists.
	for _, path := range goList(t, "./tune/cli", "./tune/internal/...") {
		lines = append(lines, keys(t, path)...)
	}
	checkListing(t, "commands.txt", lines)
}
