package cli_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/attune/attune/tune/cli"
)

// The commands for a table of past runs need no problems of the program's own.
func ExampleRun() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	runs, table := filepath.Join(dir, "runs.csv"), "size,codec,seconds\n"
	for size := 1; size <= 40; size++ {
		table += fmt.Sprintf("%d,none,%d\n%[1]d,zstd,20\n", size, size)
	}
	if err := os.WriteFile(runs, []byte(table), 0o666); err != nil {
		log.Fatal(err)
	}
	attune := func(out io.Writer, line string, files ...string) {
		args := append(strings.Fields(line), "--db", filepath.Join(dir, "attune.db"))
		if status := cli.Run(context.Background(), append(args, files...), out, os.Stderr); status != 0 {
			fmt.Println("exit status", status)
		}
	}
	attune(io.Discard, "import --problem zip --attributes size --parameters codec --fitness seconds", runs)
	attune(os.Stdout, "predict --problem zip size=3")
	attune(os.Stdout, "predict --problem zip size=35")
	// Output:
	// codec=none
	// codec=zstd
}
