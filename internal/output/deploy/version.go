// Package deploy brings tuning into a module that imports palgo: it finds the
// version of Attune that the module selects, runs that version, and writes what
// makes the generated package reproducible.
package deploy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/attune/attune/internal/output/home"
)

// A source is where a module takes Attune from. It is zero if the module does
// not require Attune, and otherwise has one field set.
type source struct {
	version string // a version of our module
	folder  string // a checkout, as a path that may be relative to the module's root
	fork    string // another module, as path@version
}

func (s source) String() string { return s.version + s.folder + s.fork }

// A listed is a module as "go list -m -json" and build information describe it.
type listed struct {
	Path, Version, Dir string
	Main               bool
	Replace            *listed
}

func (m *listed) source() source {
	switch r := m.Replace; {
	case m.Main:
		return source{folder: m.Dir}
	case r == nil:
		return source{version: m.Version}
	case modfile.IsDirectoryPath(r.Path):
		return source{folder: r.Path}
	case r.Path == home.Module:
		return source{version: r.Version}
	default:
		return source{fork: r.Path + "@" + r.Version}
	}
}

// selected returns where the module at a place takes Attune from. It asks the go
// command, which knows of workspaces, and reads go.mod where that gives no answer.
func selected(ctx context.Context, place home.Place) (source, error) {
	if place.Module == "" || place.Module == home.Module {
		return source{}, nil
	}
	var m listed
	if out, err := goCommand(ctx, place.Root, nil, "list", "-m", "-json", home.Module); err == nil && json.Unmarshal(out, &m) == nil {
		// A workspace's replacement is relative to the workspace.
		if r := m.Replace; r != nil && r.Dir != "" && modfile.IsDirectoryPath(r.Path) && absolute(place.Root, r.Path) != r.Dir {
			r.Path = r.Dir
		}
		return m.source(), nil
	}
	path := filepath.Join(place.Root, "go.mod")
	data, err := os.ReadFile(path)
	if err != nil {
		return source{}, err
	}
	file, err := modfile.Parse(path, data, nil)
	if err != nil {
		return source{}, err
	}
	for _, r := range file.Require {
		if r.Mod.Path == home.Module && semver.Compare(r.Mod.Version, m.Version) > 0 {
			m.Version = r.Mod.Version
		}
	}
	for _, r := range file.Replace {
		if r.Old.Path == home.Module && m.Version != "" && (r.Old.Version == m.Version || r.Old.Version == "" && m.Replace == nil) {
			m.Replace = &listed{Path: r.New.Path, Version: r.New.Version}
		}
	}
	return m.source(), nil
}

// running returns where this program's Attune came from. It is zero if it was
// built in a checkout with changes, or without a record of its commit.
var running = func() source {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return source{}
	}
	for _, m := range append(info.Deps, &info.Main) {
		if m.Path != home.Module {
			continue
		}
		own := listed{Version: m.Version}
		if m.Replace != nil {
			own.Replace = &listed{Path: m.Replace.Path, Version: m.Replace.Version}
		}
		if own.Replace != nil || semver.IsValid(m.Version) && semver.Build(m.Version) != "+dirty" {
			return own.source()
		}
	}
	return source{}
}

// Version says where this program's Attune came from, for people.
func Version() string { return cmp.Or(running().String(), "a development build") }

func absolute(root, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(root, path)
}

// goCommand runs go in dir with some more environment, and returns its output.
func goCommand(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("go %s: %w", strings.Join(args, " "), err)
		if said := bytes.TrimSpace(stderr.Bytes()); len(said) > 0 {
			err = fmt.Errorf("%w\n%s", err, said)
		}
	}
	return out, err
}
