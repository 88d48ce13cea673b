package tune

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/output/outfile"
	"github.com/attune/attune/model"
)

// A modelCache is the file for the model of one problem, as this program learns
// it on this host from the database in its present state.
type modelCache struct{ file, prefix string }

func cacheFor(database, name string, host hostinfo.Host) modelCache {
	state := sha256.New()
	fmt.Fprintln(state, host.Fingerprint, host.VectorOff, host.UsableCores, runtime.GOMAXPROCS(0))
	self, _ := os.Executable() // without it, the database alone decides
	for _, file := range []string{database, database + "-wal", self} {
		if info, err := os.Stat(file); err == nil && info.Size() > 0 {
			fmt.Fprintln(state, info.Size(), info.ModTime().UnixNano())
		}
	}
	prefix := fmt.Sprintf("%.8x-", sha256.Sum256([]byte(name)))
	return modelCache{filepath.Join(home.Cache(database), fmt.Sprintf("%s%.8x.json", prefix, state.Sum(nil))), prefix}
}

// save replaces the problem's model. Where that fails, it is learned again.
func (c modelCache) save(m *model.Model) {
	dir := filepath.Dir(c.file)
	var text bytes.Buffer
	if model.Save(&text, m) != nil || os.MkdirAll(dir, 0o777) != nil {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), c.prefix) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	_ = outfile.Write(c.file, text.Bytes())
}
