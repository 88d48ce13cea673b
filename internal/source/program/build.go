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
)

const (
	defaultBuildTimeout = 10 * time.Minute
	// keptBuilds bounds the builds on disk.
	keptBuilds = 256
)

// builds holds the builds that are kept, the most recently used last.
type builds []*build

// A build is the result of one build command.
type build struct {
	key, dir string
	metrics  metrics
	err      error
}

// build makes sure that the configuration is built, binds {build}, and takes the
// metrics that the build printed. Configurations and inputs that give the same
// build command and variables share a build.
func (r *runner) build(ctx context.Context, b spec.Bindings, in *input, m metrics) error {
	if r.Build == nil {
		return nil
	}
	b[spec.Build] = []string{""}
	key := fmt.Sprintf("%q %q", r.Build.Expand(b), r.Environment(b))
	if r.Generate != nil && r.Build.Mentions(spec.Input) {
		key += fmt.Sprint(in.seed, in.attributes) // generated inputs share one file
	}
	var made *build
	if i := slices.IndexFunc(r.builds, func(b *build) bool { return b.key == key }); i >= 0 {
		made = r.builds[i]
		r.builds = slices.Delete(r.builds, i, i+1)
	} else if made = r.make(ctx, key, b, in); ctx.Err() != nil {
		return made.err
	}
	r.builds, b[spec.Build] = append(r.builds, made), []string{made.dir}
	maps.Copy(m, made.metrics)
	return made.err
}

func (r *runner) make(ctx context.Context, key string, b spec.Bindings, in *input) *build {
	made := &build{key: key, metrics: r.wanted()}
	// A build that does not write to {build} replaces the one before it.
	if len(r.builds) == keptBuilds || len(r.builds) > 0 && !r.Mentions(spec.Build) {
		made.err, r.builds = os.RemoveAll(r.builds[0].dir), r.builds[1:]
	}
	dir, err := os.MkdirTemp(r.processes.Dir, "build")
	if made.err = errors.Join(made.err, err); made.err != nil {
		return made
	}
	made.dir, b[spec.Build] = dir, []string{dir}
	job := r.job(r.Build, b, in)
	job.Limit = cmp.Or(r.BuildTimeout, defaultBuildTimeout)
	result, err := r.run(ctx, "build", job)
	if made.err = err; err == nil {
		made.err = made.metrics.read(result)
	}
	return made
}
