package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/problem"
)

const (
	defaultBuildTimeout = 10 * time.Minute
	// keptBuilds bounds the builds on disk.
	keptBuilds = 256
)

// A build is the result of one build command.
type build struct {
	key, dir string
	metrics  metrics
	err      error
}

// build makes sure that the configuration is built, binds {build}, and takes the
// metrics that the build printed. Configurations and inputs that give the same
// build command and variables share a build.
func (w *workspace) build(ctx context.Context, b spec.Bindings, in *input, m metrics) error {
	if w.Build == nil {
		return nil
	}
	b[spec.Build] = []string{""}
	key := fmt.Sprintf("%q %q", w.Build.Expand(b), w.Environment(b))
	if w.Generate != nil && w.Build.Mentions(spec.Input) {
		key += in.key // generated inputs share one file
	}
	var made *build
	if i := slices.IndexFunc(w.builds, func(b *build) bool { return b.key == key }); i >= 0 {
		made = w.builds[i]
		w.builds = slices.Delete(w.builds, i, i+1)
	} else {
		made = w.make(ctx, key, b, in)
	}
	if ctx.Err() != nil {
		return cmp.Or(made.err, ctx.Err())
	}
	if f, ok := errors.AsType[*failure](made.err); ok && f.status == problem.Hung {
		return made.err // not kept, so that the hang can be confirmed
	}
	w.builds, b[spec.Build] = append(w.builds, made), []string{made.dir}
	maps.Copy(m, made.metrics)
	return made.err
}

func (w *workspace) make(ctx context.Context, key string, b spec.Bindings, in *input) *build {
	made := &build{key: key, metrics: w.wanted()}
	// A build that does not write to {build} replaces the one before it.
	if len(w.builds) == keptBuilds || len(w.builds) > 0 && !w.Mentions(spec.Build) {
		made.err, w.builds = os.RemoveAll(w.builds[0].dir), w.builds[1:]
	}
	dir, err := os.MkdirTemp(w.processes.Dir, "build")
	made.err = errors.Join(made.err, err)
	if made.err != nil {
		return made
	}
	made.dir, b[spec.Build] = dir, []string{dir}
	job := w.job(w.Build, b, in)
	job.Limit = cmp.Or(w.BuildTimeout, defaultBuildTimeout)
	result, err := w.run(ctx, limitKey{command: "build"}, job)
	made.err = err
	if err == nil {
		made.err = made.metrics.read(result)
	}
	return made
}
