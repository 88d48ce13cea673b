package contract

import (
	"go/ast"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/builtin"
	"github.com/attune/attune/tune/cli"
)

// With this variable set, the test binary is the command attune.
const asAttune = "ATTUNE_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asAttune) != "" {
		cli.Main(builtin.Problems()...)
	}
	m.Run()
}

var (
	commandList = regexp.MustCompile(`(?m)^[\w ]*Commands:\n((?:  .*\n)+)`)
	flagLine    = regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?(--[\w-]+)( \S)?`)
)

func help(command []string, flags ...string) ([]byte, error) {
	cmd := exec.Command(os.Args[0], slices.Concat(command, flags, []string{"--help"})...)
	cmd.Env = append(os.Environ(), asAttune+"=1")
	return cmd.CombinedOutput()
}

// usage returns a line for a command, for each of its flags, and likewise for
// its subcommands, as their --help gives them.
func usage(t *testing.T, command ...string) []string {
	t.Helper()
	out, err := help(command[1:])
	if err != nil {
		t.Fatalf("%s --help: %v\n%s", command, err, out)
	}
	name := strings.Join(command, " ")
	lines := []string{name}
	_, flags, _ := strings.Cut(string(out), "Flags:\n")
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
	if _, err := help(command[1:], "--problem=sort"); err == nil && slices.Contains(lines, name+" --problems VALUE") {
		lines = append(lines, name+" --problem VALUE")
	}
	for _, list := range commandList.FindAllStringSubmatch(string(out), -1) {
		for _, entry := range linesOf(list[1]) {
			if sub := strings.Fields(entry)[0]; sub != "help" {
				lines = append(lines, usage(t, append(command, sub)...)...)
			}
		}
	}
	return lines
}

// ownKeys returns a line for each JSON key that the command line declares. The
// others are tags of exported types, which api.txt lists.
func ownKeys(t *testing.T) (lines []string) {
	t.Helper()
	positions, files := sourceOf(t, module+"/tune/cli")
	for _, file := range files {
		if strings.HasSuffix(positions.File(file.Pos()).Name(), "_test.go") {
			continue
		}
		for node := range ast.Preorder(file) {
			if field, ok := node.(*ast.Field); ok && field.Tag != nil {
				lines = append(lines, "--json prints "+strings.Trim(field.Tag.Value, "`"))
			}
		}
	}
	return lines
}

func TestCommands(t *testing.T) {
	checkListing(t, "commands.txt", append(usage(t, "attune"), ownKeys(t)...))
}
