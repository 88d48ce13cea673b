package program

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/internal/source/program/process"
	"github.com/attune/attune/internal/source/program/spec"
)

// match returns the files that the patterns name, once each, as they would be
// written in the spec. A pattern that names none is a mistake.
func (p *Program) match(patterns []spec.Pattern) ([]string, error) {
	var names []string
	for _, pattern := range patterns {
		before := len(names)
		for name := range glob(p.dir(), pattern.Glob) {
			if names = append(names, name); len(names) > maxFiles {
				return nil, fmt.Errorf("%s, line %d: a spec may name at most %d files", p.Path, pattern.Line, maxFiles)
			}
		}
		if len(names) == before {
			return nil, fmt.Errorf("%s, line %d: no file matches %q in %s", p.Path, pattern.Line, pattern.Glob, p.dir())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

// glob yields the regular files that a pattern matches. As in a shell, wildcards
// pass over names that start with a dot, and "**" stands for any folders. A
// folder at the end stands for all files under it.
func glob(dir, pattern string) func(yield func(string) bool) {
	var walk func(prefix string, parts []string, yield func(string) bool) bool
	walk = func(prefix string, parts []string, yield func(string) bool) bool {
		at := process.Resolve(dir, prefix)
		if len(parts) == 0 {
			info, err := os.Stat(at)
			return err != nil || !info.Mode().IsRegular() || yield(prefix)
		}
		// A name that exists stands for itself, whatever characters it has.
		if _, err := os.Lstat(filepath.Join(at, parts[0])); err == nil {
			return walk(path.Join(prefix, parts[0]), parts[1:], yield)
		}
		deep := parts[0] == "**"
		if deep && !walk(prefix, parts[1:], yield) {
			return false
		}
		entries, _ := os.ReadDir(at) // what is no folder has none
		return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
			matches, _ := path.Match(parts[0], e.Name()) // the reader checked the pattern
			switch {
			case !matches || e.Name()[0] == '.' && parts[0][0] != '.':
				return false
			case deep:
				return e.IsDir() && !walk(path.Join(prefix, e.Name()), parts, yield)
			}
			return !walk(path.Join(prefix, e.Name()), parts[1:], yield)
		})
	}
	return func(yield func(string) bool) {
		root, rest := "", filepath.ToSlash(pattern)
		if filepath.IsAbs(pattern) {
			volume := len(filepath.VolumeName(pattern))
			root, rest = rest[:volume]+"/", rest[volume:]
		}
		parts := strings.FieldsFunc(rest, func(r rune) bool { return r == '/' })
		if info, err := os.Stat(process.Resolve(dir, pattern)); err == nil && info.IsDir() {
			parts = append(parts, "**")
		}
		if len(parts) > 0 && parts[len(parts)-1] == "**" {
			parts = append(parts, "*")
		}
		walk(root, parts, yield)
	}
}
