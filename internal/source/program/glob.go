package program

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/source/program/process"
	"github.com/attune/attune/internal/source/program/spec"
)

// match returns the files that the patterns name, once each, as they would be
// written in the spec. A pattern that names none is a mistake.
func (p *Program) match(patterns []spec.Pattern) ([]string, error) {
	var names []string
	for _, pattern := range patterns {
		found, err := glob(p.dir(), pattern.Glob, maxFiles-len(names))
		if err == nil && len(found) == 0 {
			err = fmt.Errorf("no file matches %q in %s", pattern.Glob, p.dir())
		}
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", p.Path, pattern.Line, err)
		}
		names = append(names, found...)
	}
	return lists.Distinct(names), nil
}

// glob returns the regular files that a pattern matches, as a shell would. A
// name that exists stands for itself, and a folder for all files under it.
func glob(dir, pattern string, most int) (names []string, err error) {
	pattern = path.Clean(filepath.ToSlash(pattern))
	base, rest := doublestar.SplitPattern(pattern)
	if info, err := os.Stat(process.Resolve(dir, pattern)); err == nil && info.IsDir() {
		base, rest = pattern, "**"
	} else if err == nil {
		return []string{pattern}, nil
	}
	options := []doublestar.GlobOption{doublestar.WithNoHidden()}
	if strings.Contains(rest, "**") {
		options = append(options, doublestar.WithNoFollow()) // links may form a cycle
	}
	files := os.DirFS(process.Resolve(dir, base))
	err = doublestar.GlobWalk(files, rest, func(name string, _ fs.DirEntry) error {
		if info, err := fs.Stat(files, name); err == nil && info.Mode().IsRegular() {
			names = append(names, path.Join(base, name))
		}
		if len(names) > most {
			return fmt.Errorf("a spec may name at most %d files", maxFiles)
		}
		return nil
	}, options...)
	return names, err
}
