//go:build e2e && unix

package e2e_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/internal/testing/testenv"
)

// brief holds the flags of an install that ends after a few inputs.
var brief = []string{"--problems", "sortfunc", "--budget", "3s", "--inputs", "20", "--no-search", "--learners", "costtree"}

// A world is a repository of Attune and a module proxy, with two releases. The
// second is the working tree; in the first, a parameter has another name.
//
// It uses this machine's module cache, since SQLite would be compiled again in any
// other. So its versions are named after the tree's contents, and leave the cache
// when the test ends.
type world struct {
	origin               folder
	proxy, modules       string
	release, nextRelease string
}

func newWorld(t *testing.T) world {
	testenv.Program(t, "go")
	w := world{origin: upstream(t), proxy: t.TempDir()}
	contents := w.origin.run("git", "rev-parse", "HEAD^{tree}")[:12]
	w.release, w.nextRelease = "v0.0.1-test"+contents, "v0.0.2-test"+contents
	w.origin.renameGrain()
	w.origin.run("git", "commit", "-qam", "Rename a parameter")
	w.origin.run("git", "tag", w.release)

	w.origin.run("go", "mod", "download")
	w.modules = strings.TrimSpace(w.origin.run("go", "env", "GOMODCACHE"))
	w.origin = w.origin.with("GOPROXY=file://"+w.proxy+",file://"+w.modules+"/cache/download", "GOSUMDB=off", "GOPRIVATE=",
		"GIT_CONFIG_GLOBAL="+filepath.Join(t.TempDir(), "gitconfig"))
	w.origin.run("git", "config", "--global", "url.file://"+w.origin.path+".insteadOf", "https://"+home.Module)
	w.forget() // what a killed test may have left
	t.Cleanup(w.forget)
	return w
}

// at returns a folder whose commands find Attune in this world alone.
func (w world) at(path string) folder {
	f := w.origin
	f.path = path
	return f
}

func (w world) newFolder() folder { return w.at(w.origin.TempDir()) }

// publish puts the repository's files on the proxy, as a module zip.
func (w world) publish(version string) {
	var archive bytes.Buffer
	if err := zip.CreateFromDir(&archive, module.Version{Path: home.Module, Version: version}, w.origin.path); err != nil {
		w.origin.Fatal(err)
	}
	proxy := w.at(filepath.Join(w.proxy, home.Module, "@v"))
	proxy.write(version+".zip", archive.String())
	proxy.write(version+".mod", w.origin.read("go.mod"))
	proxy.write(version+".info", `{"Version":"`+version+`"}`)
	proxy.write("list", version+"\n")
}

// forget takes the releases out of the module cache, with the clone that they came from.
func (w world) forget() {
	downloads := filepath.Join(w.modules, "cache", "download", home.Module, "@v")
	fetched := []string{filepath.Join(downloads, "list")} // go writes it again
	for _, version := range []string{w.release, w.nextRelease} {
		files, _ := filepath.Glob(filepath.Join(downloads, version+".*"))
		fetched = append(append(fetched, files...), filepath.Join(w.modules, home.Module+"@"+version))
	}
	clones, _ := filepath.Glob(filepath.Join(w.modules, "cache", "vcs", "*.info"))
	for _, info := range clones {
		if url, _ := os.ReadFile(info); bytes.HasSuffix(bytes.TrimSpace(url), []byte(home.Module)) {
			fetched = append(fetched, info, strings.TrimSuffix(info, ".info"))
		}
	}
	for _, path := range fetched {
		if _, err := os.Stat(path); err == nil {
			w.origin.run("chmod", "-R", "u+w", path)
			w.origin.run("rm", "-r", path)
		}
	}
}

// An importer is the module of examples/importer, sorting with a function.
type importer struct{ folder }

// install tunes palgo from an empty module, and commits the result.
func (w world) install(environment ...string) importer {
	user := importer{w.newFolder().with(environment...)}
	user.run("go", "mod", "init", "example.com/importer")
	summary := user.run(append([]string{"go", "run", home.Module + "/install@" + w.release}, brief...)...)
	user.contains(summary, `import _ "example.com/importer/attuned"`)
	user.contains(user.read("attuned/zz_generate.go"), "cmd/attune@"+w.release+" generate")
	user.write("main.go", strings.NewReplacer("palgo.Sort(keys,", "palgo.SortFunc(keys, func(a, b int) int { return a - b },").Replace(w.origin.read("examples/importer/main.go")))
	user.run("git", "init", "-q")
	user.commit()
	user.run("go", "generate", "./...")
	user.clean()
	user.uses("generated", hostinfo.Probe().Fingerprint)
	return user
}

// tuneForWorkload records a program in a copy of an importer, and tunes for two such files.
// A teammate's checkout must then give the same code.
func (w world) tuneForWorkload(t *testing.T, user importer) {
	shop, mate, files := importer{w.newFolder()}, importer{w.newFolder()}, t.TempDir()
	shop.run("git", "clone", "-q", user.path, ".")
	for _, name := range []string{"main.go", "network.go", "images.go"} {
		shop.write("digits/"+name, w.origin.read("examples/digits/"+name))
	}
	install := []string{"go", "run", home.Module + "/install@" + w.release, "--budget", "6s", "--workload"}
	for _, name := range []string{"monday", "tuesday"} {
		install = append(install, filepath.Join(files, name))
		shop.run("env", "ATTUNE_RECORD="+filepath.Join(files, name), "go", "run", "./digits", "-requests", "100")
	}
	shop.contains(shop.run(install...), "MatMul float32 64×512×240")
	shop.commit()
	mate.run("git", "clone", "-q", shop.path, ".")
	mate.run("rm", "attuned/predict_matmul.go")
	mate.run("go", "generate", "./...")
	mate.clean()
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
	t.Parallel()
	w, here := newWorld(t), hostinfo.Probe()

	// From a git URL, and then from a module zip.
	w.install("GOPRIVATE=" + home.Module)
	w.forget()
	w.publish(w.release)
	user := w.install()

	w.tuneForWorkload(t, user)

	// As a tool of the module, it adds to what is there.
	tool := importer{w.newFolder()}
	tool.run("git", "clone", "-q", user.path, ".")
	tool.run("go", "get", "-tool", home.Module+"/cmd/attune@"+w.release)
	tool.contains(tool.run("go", "tool", "attune", "install", "--help"), "--budget")
	// This is the same build, but "go tool" would drop the linker flag that lets it measure beside other tests.
	tool.contains(tool.run(append([]string{"go", "run", home.Module + "/cmd/attune", "install"}, brief...)...), `import _ "example.com/importer/attuned"`)
	tool.uses("generated", here.Fingerprint)

	// A teammate has no database, and has lost the predictor.
	mate := importer{w.newFolder()}
	mate.run("git", "clone", "-q", user.path, ".")
	mate.run("rm", "attuned/predict_sortfunc.go")
	mate.run("go", "generate", "./...")
	mate.clean()

	// The binary tunes with nothing else at hand, here as two kinds of host.
	bin := t.TempDir()
	attune := filepath.Join(bin, "attune")
	user.run("env", "GOBIN="+bin, "go", "install", home.Module+"/cmd/attune@"+w.release)
	bare, other, kind := w.newFolder(), "GODEBUG=cpu.avx2=off", here.Fingerprint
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
	w.origin.run("git", "revert", "--no-edit", "HEAD")
	w.publish(w.nextRelease)
	mate.run("go", "get", home.Module+"/palgo@"+w.nextRelease)
	mate.run("go", "mod", "vendor")
	mate.commit()
	mate.run("go", "generate", "./...")
	mate.clean()
	mate.uses("generated", here.Fingerprint)

	// A newer binary tunes the palgo that go.mod selects, or else refuses.
	w.at(testenv.Root(t)).run("go", "build", "-o", attune, "./cmd/attune")
	refusal, err := user.command("env", "PATH=", attune, "install").CombinedOutput()
	user.contains(string(refusal), "selects the palgo of "+w.release)
	if err == nil {
		t.Error("it tuned the wrong version")
	}
	user.run("rm", "-r", "attuned", ".attune")
	user.run(append([]string{attune, "install"}, brief...)...)
	user.contains(user.read("attuned/predict_sortfunc.go"), "least_work=")
}
