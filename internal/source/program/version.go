package program

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/internal/source/program/process"
	"github.com/attune/attune/internal/source/program/spec"
)

// sourceBytes is how much of one of the program's files is compared.
const sourceBytes = 64 << 20

// A Version says which measurements belong to a program.
type Version struct {
	// Revision stays as long as earlier measurements hold.
	Revision int
	// Sources holds a digest of each of the program's files.
	Sources map[string]string
}

// Version returns the version of p as a new program.
func (p *Program) Version() (Version, error) {
	names, err := p.sources()
	if err != nil {
		return Version{}, err
	}
	v, h := Version{Sources: map[string]string{}}, sha256.New()
	fmt.Fprint(h, p.Text)
	for name, file := range names {
		v.Sources[name], _, err = digest(file, sourceBytes)
		if err != nil {
			return Version{}, err
		}
	}
	fmt.Fprint(h, v.Sources) // in the order of the names
	v.Revision = int(binary.BigEndian.Uint32(h.Sum(nil)) >> 1)
	return v, nil
}

// Continues reports whether what was measured of an earlier version holds for p,
// and what the user should know of that. Blamed reports whether a run of that
// version failed for a reason that names a key of the spec.
func (p *Program) Continues(now Version, old *Program, then Version, blamed func(key string) bool) (holds bool, note string) {
	const afresh = ", so the earlier measurements are set aside"
	file, extended := changedSource(now, then), p.Extends(old.Spec)
	if key := p.Change(old.Spec); key != "" {
		return false, fmt.Sprintf("%q has changed in the spec%s", key, afresh)
	}
	if file != "" && !extended {
		return false, fmt.Sprintf("the file %s has changed%s", file, afresh)
	}
	for _, limit := range []struct {
		key       string
		now, then int64
	}{
		{"timeout", int64(p.Timeout), int64(old.Timeout)},
		{"build_timeout", int64(p.BuildTimeout), int64(old.BuildTimeout)},
		{"max_output", p.MaxOutput, old.MaxOutput},
	} {
		// A limit of 0 is the default, which may be higher than any that was set.
		if raised := limit.now > limit.then || limit.now == 0 && limit.then > 0; raised && blamed(limit.key) {
			return false, fmt.Sprintf("%q was raised after it had ended runs%s", limit.key, afresh)
		}
	}
	if !extended {
		return true, ""
	}
	note = "the spec has grown, and the earlier measurements are kept"
	var added []string
	for _, q := range p.Parameters {
		if old.Parameter(q.Name) == nil {
			added = append(added, q.Name+"="+q.Start().String())
		}
	}
	if added != nil {
		note += " as those of " + strings.Join(added, " ")
	}
	if file != "" {
		note += ", though " + file + " has changed"
	}
	return true, note + `; if they no longer hold, raise "revision" in the spec`
}

// changedSource names a file that both versions have, and that differs.
func changedSource(now, then Version) string {
	for _, name := range slices.Sorted(maps.Keys(now.Sources)) {
		if old, ok := then.Sources[name]; ok && old != now.Sources[name] {
			return name
		}
	}
	return ""
}

// OnDisk returns an error unless the spec's file still says what p does. Commands
// are only ever run from a file, and never on the word of a database.
func (p *Program) OnDisk() error {
	if !filepath.IsAbs(p.Path) {
		return fmt.Errorf("it came through an export, which holds no commands; run \"attune tune %s\" on the spec itself", p.Path)
	}
	current, err := Read(p.Path)
	if err != nil {
		return fmt.Errorf("running it needs its spec: %w", err)
	}
	if current.Text != p.Text {
		return p.changed(p.Path)
	}
	return nil
}

func (p *Program) changed(file string) error {
	return fmt.Errorf("%s has changed since it was tuned; run \"attune tune %s\"", file, p.Path)
}

func (p *Program) unchanged(then Version) error {
	now, err := p.Version()
	if file := changedSource(now, then); file != "" {
		return p.changed(file)
	}
	return err
}

// given returns the commands whose programs exist before anything is built.
func (p *Program) given() []spec.Command {
	commands := []spec.Command{p.Build, p.Generate, p.Describe}
	if p.Build == nil {
		commands = append(commands, p.Command, p.Check)
	}
	return slices.DeleteFunc(commands, func(c spec.Command) bool { return c == nil })
}

// findPrograms returns an error if a command names a program that is missing.
func (p *Program) findPrograms() error {
	for _, c := range p.given() {
		for _, t := range c.Templates()[:min(1, len(c.Templates()))] {
			if name, ok := t.Literal(); ok {
				if _, err := process.Find(p.dir(), []string{name}); err != nil {
					return fmt.Errorf("%s: %w", p.Path, err)
				}
			}
		}
	}
	return nil
}

// sources returns the program's files by their names in the spec. Unless that
// lists them, they are each command's program, its first operand if that is a
// file (a script), and all the files that are given to the build.
func (p *Program) sources() (map[string]string, error) {
	files := map[string]string{}
	if p.Sources != nil {
		names, err := p.match(p.Sources)
		for _, name := range names {
			files[name] = process.Resolve(p.dir(), name)
		}
		return files, err
	}
	for i, c := range p.given() {
		before := ""
		for j, t := range c.Templates() {
			name, literal := t.Literal()
			file := process.Resolve(p.dir(), name)
			if j == 0 {
				file, _ = process.Find(p.dir(), []string{name}) // findPrograms reports it
			}
			if literal && readable(file) && before != "-o" && before != "--output" {
				files[name] = file
			}
			before = name
			if j > 0 && !strings.HasPrefix(name, "-") && (i > 0 || p.Build == nil) {
				break
			}
		}
	}
	return files, nil
}

func readable(file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(file)
	return err == nil && f.Close() == nil
}

// digest returns a digest of a file's size and of up to most bytes at its ends.
func digest(file string, most int64) (sum string, size int64, err error) {
	f, err := os.Open(file)
	if err != nil {
		return "", 0, err
	}
	defer f.Close()
	size, err = f.Seek(0, io.SeekEnd)
	h, half := sha256.New(), min(size, most/2)
	fmt.Fprintln(h, size)
	_, unread := io.Copy(h, io.MultiReader(io.NewSectionReader(f, 0, half), io.NewSectionReader(f, max(half, size-half), half)))
	return hex.EncodeToString(h.Sum(nil)[:8]), size, cmp.Or(err, unread)
}
