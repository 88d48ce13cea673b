package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/outfile"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/output/summary"
	"github.com/attune/attune/tune"
	"github.com/attune/attune/tune/internal/stored"
	"github.com/attune/attune/tune/internal/usage"
)

// The formats of the command export.
const (
	formatMerge = "merge"
	formatCSV   = "csv"
)

// An exporter is the command export.
type exporter struct {
	*app
	out, format      string
	private, replace bool
}

// exported is what export prints once it has written a file.
type exported struct {
	File   string `json:"file"`
	Format string `json:"format"`
	Bytes  int    `json:"bytes"`
	// Layout reads a table back.
	Layout *tune.TableLayout `json:"layout,omitempty"`
}

func (ex *exporter) flags(c *cobra.Command) {
	c.Flags().StringVar(&ex.out, "out", "", "the `file` to write (default: standard output)")
	c.Flags().StringVar(&ex.format, "format", "", "write it as `csv|merge` (default: csv if a problem is named, unless the file's name ends in .gz)")
	c.Flags().BoolVar(&ex.private, "private", false, "keep what may be secret: programs' commands, variables and standard error, and absolute paths")
	c.Flags().BoolVar(&ex.replace, "replace", false, "overwrite the file even if it holds something else")
}

func (ex *exporter) check() error {
	switch extension := strings.ToLower(filepath.Ext(ex.out)); {
	case ex.format != "":
	case extension == ".csv", extension != ".gz" && len(ex.options.Problems) > 0:
		ex.format = formatCSV
	default:
		ex.format = formatMerge
	}
	screen, isFile := ex.stdout.(*os.File)
	switch {
	case ex.format != formatCSV && ex.format != formatMerge:
		return usage.Errorf("the format is %s or %s, not %q", formatCSV, formatMerge, ex.format)
	case ex.out == "" && ex.json:
		return usage.Errorf("--json describes the file that was written, so it needs --out")
	case ex.out == "" && ex.format == formatMerge && isFile && term.IsTerminal(int(screen.Fd())):
		return usage.Errorf("an export is not text: give --out FILE, or redirect it")
	case isDatabase(ex.out):
		return usage.Errorf("%s is a database, and is not overwritten", ex.out)
	}
	return nil
}

func isDatabase(path string) bool {
	const magic = "SQLite format 3\x00"
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, int64(len(magic)))) // what cannot be read is not the magic
	return string(head) == magic
}

// run writes nothing unless the export is whole.
func (ex *exporter) run(ctx context.Context, _ []string) error {
	if err := ex.check(); err != nil {
		return err
	}
	var content bytes.Buffer
	result := exported{File: ex.out, Format: ex.format}
	selection := ex.selection()
	selection.Private = ex.private
	if ex.format == formatCSV {
		layout, err := selection.ExportTable(ctx, &content)
		if err != nil {
			return err
		}
		result.Layout = new(tune.TableLayout(layout))
	} else if err := selection.Export(ctx, &content); err != nil {
		return err
	}
	result.Bytes = content.Len()
	if ex.out == "" {
		_, err := content.WriteTo(ex.stdout)
		if err == nil {
			result.printImport(ex.stderr)
		}
		return err
	}
	if err := ex.write(content.Bytes()); err != nil {
		return err
	}
	return show(ex.app, result, func(w io.Writer, e exported) {
		fmt.Fprintf(w, "Wrote %s (%d bytes).\n", summary.Path(e.File), e.Bytes)
		e.printImport(w)
	})
}

// write replaces only an earlier export of the same form, unless told otherwise.
// A table bears no mark, so each is remembered beside the database.
func (ex *exporter) write(content []byte) error {
	database, err := stored.Path(ex.options.DB)
	if err != nil {
		return err
	}
	purpose := fmt.Append(nil, ex.options.Problems, filepath.Clean(ex.out))
	receipt := filepath.Join(home.Cache(database), fmt.Sprintf("table-%x", digest(purpose)[:8]))
	what, ours := "an export", db.IsExport
	if ex.format == formatCSV {
		what, ours = "an unchanged table of this problem", func(old []byte) bool {
			written, _ := os.ReadFile(receipt) // without one, it is not ours
			return bytes.Equal(written, digest(old))
		}
	}
	switch err := outfile.Check(ex.out, what, ours); {
	case err == nil || ex.replace:
	case errors.Is(err, outfile.ErrNotOurs):
		return fmt.Errorf("%w, or give --replace", err)
	default:
		return err
	}
	if err := outfile.Write(ex.out, content); err != nil {
		return fmt.Errorf("writing %s: %w", ex.out, err)
	}
	// Beside a read-only database there is no receipt, and the next export asks for --replace.
	if ex.format == formatCSV && os.MkdirAll(filepath.Dir(receipt), 0o777) == nil {
		_ = outfile.Write(receipt, digest(content))
	}
	return nil
}

func digest(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:]
}

// printImport prints the command that reads a table back.
func (e exported) printImport(w io.Writer) {
	l := e.Layout
	if l == nil {
		return
	}
	args := []string{"attune", "import", "--problem", "NAME", cmp.Or(e.File, "FILE.csv")}
	if len(l.Attributes) > 0 {
		args = append(args, "--attributes", commaList(l.Attributes))
	}
	args = append(args, "--parameters", commaList(l.Parameters), "--fitness", l.Fitness)
	if l.Maximise {
		args = append(args, "--goal", "max")
	}
	if l.Accuracy != "" {
		args = append(args, "--accuracy", l.Accuracy, "--threshold", fmt.Sprint(l.Threshold))
	}
	if l.Satisfaction != 0 {
		args = append(args, "--satisfaction", fmt.Sprint(l.Satisfaction))
	}
	for _, name := range l.Parameters {
		if value, ok := l.Default[name]; ok {
			args = append(args, "--default", name+"="+value)
		}
	}
	fmt.Fprintln(w, "To read it back:", phrase.Printable(phrase.ForShell(args...)))
}

// commaList writes names as a flag that takes several reads them.
func commaList(names []string) string {
	var b strings.Builder
	_ = csv.NewWriter(&b).WriteAll([][]string{names}) // a Builder does not fail
	return strings.TrimSuffix(b.String(), "\n")
}
