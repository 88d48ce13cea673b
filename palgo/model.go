package palgo

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/internal/shipped"
	"github.com/attune/attune/model"
)

// LoadModel puts the predictors of a model file in use, in place of those of an
// earlier call. Every install writes such a file. It is safe while other
// goroutines use the package: each call runs under the old predictor or the new.
//
// The environment variable ATTUNE_MODEL names a file to load at start-up.
// Whatever the order of init, LoadModel comes before it, then generated
// predictors, then the shipped ones. A problem that the file lacks stays with
// those. A file with one predictor for a problem is used on any machine. Of
// several, this kind of machine's is taken, or else the nearest machine's, with
// the generated and shipped ones in the running.
//
// If the file is refused, the predictors in use stay, and the error says why. It
// wraps the reason, such as [fs.ErrNotExist] or [model.ErrTruncated].
func LoadModel(path string) error {
	if err := load(registry.Loaded, path); err != nil {
		return &fs.PathError{Op: "palgo: loading", Path: path, Err: err}
	}
	return nil
}

func init() {
	if path := os.Getenv("ATTUNE_MODEL"); path != "" {
		if err := load(registry.Environment, path); err != nil {
			_, _ = os.Stderr.WriteString("palgo: ATTUNE_MODEL=" + strconv.Quote(path) + " is ignored: " + err.Error() + "\n")
		}
	}
}

func load(home registry.Home, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err) // the callers name the file
	}
	defer f.Close()
	models, err := model.Load(f)
	if err != nil {
		return err
	}
	var predictors []registry.Predictor
	for _, m := range models {
		// A file may be loaded before the subpackages have offered their problems.
		if call.Offered(m.Problem) != nil || slices.Contains(shipped.Problems, m.Problem) {
			predictors = append(predictors, registry.FromModel(m))
		}
	}
	if predictors == nil {
		return errors.New("it holds no predictor for palgo, but one for " + strconv.Quote(models[0].Problem))
	}
	registry.Fill(home, path, predictors)
	return nil
}
