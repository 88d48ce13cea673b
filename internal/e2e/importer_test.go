//go:build e2e && unix

package e2e_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/home"
	"github.com/attune/attune/internal/testenv"
)

const release, nextRelease = "v0.1.0", "v0.2.0"

// brief holds the flags of an install that ends after a few inputs.
var brief = []string{"--problems", "sortfunc", "--budget", "4s", "--inputs", "20", "--no-search", "--learners", "costtree"}

// A world is a repository of Attune and a module proxy, with a module cache of its
// own. Other modules come from this machine's cache, and since paths are trimmed,
// their compiled packages do too.
type world struct {
	origin         folder
	proxy, modules string
}

func newWorld(t *testing.T) world {
	testenv.Program(t, "go")
	w := world{origin: upstream(t), proxy: t.TempDir(), modules: t.TempDir()}
	w.origin.run("git", "tag", release)
	settings := strings.Fields(w.origin.run("go", "env", "GOPROXY", "GOMODCACHE"))
	t.Setenv("GOPROXY", "file://"+w.proxy+",file://"+settings[1]+"/cache/download,"+settings[0])
	t.Setenv("GOMODCACHE", w.modules)
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "gitconfig"))
	w.origin.run("git", "config", "--global", "url.file://"+w.origin.path+".insteadOf", "https://"+home.Module)
	t.Cleanup(func() { w.origin.run("chmod", "-R", "u+w", w.modules) })
	return w
}

// publish puts the repository's files on the proxy, as a module zip.
func (w world) publish(version string) {
	var archive bytes.Buffer
	if err := zip.CreateFromDir(&archive, module.Version{Path: home.Module, Version: version}, w.origin.path); err != nil {
		w.origin.Fatal(err)
	}
	proxy := folder{w.origin.T, filepath.Join(w.proxy, home.Module, "@v")}
	proxy.write(version+".zip", archive.String())
	proxy.write(version+".mod", w.origin.read("go.mod"))
	proxy.write(version+".info", `{"Version":"`+version+`"}`)
	proxy.write("list", version+"\n")
}

// forget takes Attune out of the module cache, so that it is fetched again.
func (w world) forget() {
	fetched := []string{filepath.Join(w.modules, home.Module+"@"+release), filepath.Join(w.modules, "cache", "download", home.Module)}
	w.origin.run(append([]string{"chmod", "-R", "u+w"}, fetched...)...)
	w.origin.run(append([]string{"rm", "-r"}, fetched...)...)
}

// An importer is the module of examples/importer, sorting with a function.
type importer struct{ folder }

// install tunes palgo from an empty module, and commits the result.
func (w world) install(t *testing.T) importer {
	user := importer{folder{t, t.TempDir()}}
	user.run("go", "mod", "init", "example.com/importer")
	summary := user.run(append([]string{"go", "run", home.Module + "/install@" + release}, brief...)...)
	user.contains(summary, `import _ "example.com/importer/attuned"`)
	user.contains(user.read("attuned/zz_generate.go"), "cmd/attune@"+release+" generate")
	user.write("main.go", strings.NewReplacer("palgo.Sort(keys,", "palgo.SortFunc(keys, func(a, b int) int { return a - b },").Replace(w.origin.read("examples/importer/main.go")))
	user.run("git", "init", "-q")
	user.commit()
	user.run("go", "generate", "./...")
	user.clean()
	user.uses("generated", hostinfo.Probe().Fingerprint)
	return user
}

func (i importer) commit() {
	i.run("git", "add", ".")
	i.run("git", "commit", "-qm", "Tune")
}

// uses builds the program without cgo, and checks what Explain says in an environment.
func (i importer) uses(source, host string, env ...string) {
	i.Helper()
	program := filepath.Join(i.path, ".attune", "program")
	i.run("env", "CGO_ENABLED=0", "go", "build", "-o", program, ".")
	out := i.run(append(append([]string{"env"}, env...), program)...)
	i.contains(out, "sorted: true")
	i.contains(out, source+" predictor of host "+host+"; this kind of host: true")
}

func TestLifeOfAnImporter(t *testing.T) {
	w, here := newWorld(t), hostinfo.Probe()

	// From a git URL, and then from a module zip.
	t.Setenv("GOPRIVATE", home.Module)
	w.install(t)
	t.Setenv("GOPRIVATE", "")
	w.forget()
	w.publish(release)
	user := w.install(t)

	// A teammate has no database, and has lost the predictor.
	mate := importer{folder{t, t.TempDir()}}
	mate.run("git", "clone", "-q", user.path, ".")
	mate.run("rm", "attuned/predict_sortfunc.go")
	mate.run("go", "generate", "./...")
	mate.clean()

	// The binary tunes with nothing else at hand, here as two kinds of host.
	bin := t.TempDir()
	attune := filepath.Join(bin, "attune")
	user.run("env", "GOBIN="+bin, "go", "install", home.Module+"/cmd/attune@"+release)
	bare, other, kind := folder{t, t.TempDir()}, "GODEBUG=cpu.avx2=off", here.Fingerprint
	if slices.Contains(here.Vector, "avx2") {
		kind += "-avx2"
	}
	bare.contains(bare.run(append([]string{"env", "PATH=", other, attune, "install"}, brief...)...), "ATTUNE_MODEL=")
	user.uses("loaded", kind, other, "ATTUNE_MODEL="+filepath.Join(bare.path, ".attune", "attune.model.json"))
	mate.run(attune, "merge", filepath.Join(bare.path, ".attune", "attune.db"))
	mate.run("go", "generate", "./...")
	mate.uses("generated", here.Fingerprint)
	mate.uses("generated", kind, other)
	mate.uses("loaded", kind, other, "ATTUNE_MODEL="+filepath.Join(mate.path, ".attune", "attune.model.json"))
	mate.commit()

	// An upgrade renames a parameter, and the module vendors it.
	for name := range strings.FieldsSeq(w.origin.run("git", "grep", "-lE", `"grain"|grain=`, "--", "*.go")) {
		w.origin.write(name, strings.NewReplacer(`"grain"`, `"least_work"`, "grain=", "least_work=").Replace(w.origin.read(name)))
	}
	w.publish(nextRelease)
	mate.run("go", "get", home.Module+"/palgo@"+nextRelease)
	mate.run("go", "mod", "vendor")
	mate.commit()
	mate.run("go", "generate", "./...")
	mate.clean()
	mate.uses("generated", here.Fingerprint)

	// A newer binary tunes the palgo that go.mod selects, or else refuses.
	w.origin.run("go", "build", "-o", attune, "./cmd/attune")
	refusal, err := user.command("env", "PATH=", attune, "install").CombinedOutput()
	if user.contains(string(refusal), "selects the palgo of "+release); err == nil {
		t.Error("it tuned the wrong version")
	}
	user.run("rm", "-r", "attuned", ".attune")
	user.run(append([]string{attune, "install"}, brief...)...)
	user.contains(user.read("attuned/predict_sortfunc.go"), "grain=")
}
