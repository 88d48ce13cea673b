//go:build e2e && linux

package e2e_test

import (
	"database/sql"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/internal/testing/testenv"
)

// onSmallDisk runs the binary on a copy of the site that has so many KiB free,
// and copies the outcome back.
func (s site) onSmallDisk(free int) site {
	return s.confined(fmt.Sprintf(`
		site=$PWD disk=%q
		mount -t tmpfs -o size=$(($(du -sk . | cut -f1) + 2048))k none "$disk"
		cp -a . "$disk" && cd "$disk"
		head -c %dk /dev/zero >room
		cat /dev/zero >filling 2>/dev/null || rm room
		status=0; "$@" || status=$?
		rm filling && rm -r "$site/.attune" && cp -a . "$site"
		exit $status`, s.TempDir(), free))
}

func (l lab) fullDisk(t *testing.T) {
	install := []string{"install", "--budget", "1m"}
	for name, c := range map[string]struct {
		fault func(site) site
		want  string
		args  []string
	}{
		"from the start":   {func(s site) site { return s.onSmallDisk(0) }, "no space left", install},
		"while measuring":  {func(s site) site { return s.onSmallDisk(200) }, "disk is full", install},
		"while generating": {func(s site) site { return s.onSmallDisk(0) }, "no space left", []string{"generate", "--learners", "bayes"}},
		"while reporting":  {func(s site) site { return s.onSmallDisk(0) }, "no space left", []string{"report"}},
		"a quota":          {func(s site) site { return s.under(testenv.Program(s, "prlimit"), "--fsize=100000") }, "quota", install},
	} {
		t.Run(name, func(t *testing.T) {
			s := l.copy(t)
			unchanged, before := s.keeps(sitePredictor, siteModels, siteReport), s.stored("crossover").Measurements
			c.fault(s).refuses(c.want, c.args...)
			unchanged()
			s.checkIntegrity()
			if after := s.stored("crossover").Measurements; after < before {
				t.Errorf("%d measurements are left of %d", after, before)
			}
		})
	}
}

func (l lab) readOnly(t *testing.T) {
	protect := func(s site, names ...string) site {
		for _, name := range names {
			if err := os.Chmod(s.file(name), 0o555); err != nil {
				s.Fatal(err)
			}
			s.Cleanup(func() { _ = os.Chmod(s.file(name), 0o755) })
		}
		if os.Geteuid() == 0 { // root heeds permissions only without this right
			return s.under(testenv.Program(s, "setpriv"), "--bounding-set=-dac_override", "--inh-caps=-dac_override")
		}
		return s
	}
	t.Run("the database", func(t *testing.T) {
		s := protect(l.copy(t), ".attune", siteDatabase)
		defer s.keeps(sitePredictor, siteModels, siteDatabase)()
		s.refuses("permission denied", "install", "--budget", "1h")
		s.succeeds("status")
		s.succeeds("report", "--out", "report.html")
	})
	t.Run("the predictors", func(t *testing.T) {
		s := protect(l.copy(t), ".")
		defer s.keeps(sitePredictor, siteModels)()
		s.refuses("permission denied", "generate", "--learners", "bayes")
		// Both kinds of predictor are refused before the hour is spent.
		s.refuses("permission denied", "install", "--budget", "1h")
		s.binary = l.attune
		s.refuses("permission denied", "install", "--budget", "1h")
	})
}

func (l lab) noCompiler(t *testing.T) {
	s := l.copy(t)
	s.binary = checkout(t).with("CGO_ENABLED=0").build("./install")
	defer s.keeps(sitePredictor, siteModels, siteDatabase)()
	s.refuses("install a C compiler")
}

func (l lab) unusableDatabase(t *testing.T) {
	execute := func(s site, statements string) {
		conn, err := sql.Open("sqlite3", s.file(siteDatabase))
		if err == nil {
			defer conn.Close()
			_, err = conn.Exec(statements)
		}
		if err != nil {
			s.Fatal(err)
		}
	}
	sound := l.installed.read(siteDatabase)
	half := len(sound) / 2
	for name, c := range map[string]struct {
		spoil func(site)
		want  string
	}{
		"overwritten": {func(s site) { s.write(siteDatabase, sound[:half]+strings.Repeat("?", len(sound)-half)) }, "corrupt"},
		"cut short":   {func(s site) { s.write(siteDatabase, sound[:half]) }, "corrupt"},
		"a text":      {func(s site) { s.write(siteDatabase, strings.Repeat("my notes\n", 1000)) }, "not an Attune database"},
		"someone else's": {func(s site) {
			s.write(siteDatabase, "")
			execute(s, "CREATE TABLE recipes (name); INSERT INTO recipes VALUES ('soup')")
		}, "not an Attune database"},
		"newer": {func(s site) { execute(s, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)") }, "newer version"},
	} {
		t.Run(name, func(t *testing.T) {
			s := l.copy(t)
			s.binary = l.attune
			c.spoil(s)
			defer s.keeps(sitePredictor, siteModels, siteDatabase)()
			for _, line := range []string{"install", "measure", "learn", "generate", "validate", "status", "report", "list", "predict --problem sort size=1", "remove --host this"} {
				s.refuses(c.want, strings.Fields(line)...)
			}
			s.refuses(c.want, "merge", "--db", "other.db", siteDatabase)
		})
	}
}

// limits gives each reader a file that is far too large. The files are sparse.
func (l lab) limits(t *testing.T) {
	s := newSite(t, l.attune)
	for _, name := range []string{"big.csv", "big.toml", "big.model.json", "scenario/algorithm_runs.arff"} {
		s.write(name, "x\n")
		if err := os.Truncate(s.file(name), 1<<36); err != nil {
			t.Fatal(err)
		}
	}
	s.write("wide.csv", strings.Repeat("1,", 20_000)+"1\n")
	s.write("scenario/description.txt", "scenario_id: big\nperformance_measures: [runtime]\nmaximize: [false]\nperformance_type: [runtime]\nalgorithm_cutoff_time: 100\n")
	s.write("chatter.toml", "name = 'Chatter'\ncommand = ['yes', '{n}']\nmax_output = 1000000\n[parameters]\nn = { values = [1, 2] }\n")
	for line, limit := range map[string]string{
		"install --data big.csv":                                  "256 MiB",
		"install --data wide.csv":                                 "10000 columns",
		"import --problem big big.csv --parameters x --fitness y": "256 MiB",
		"import --problem big scenario":                           "256 MiB",
		"tune big.toml":                                           "256 KiB",
		"predict --problem sort --model big.model.json":           "64 MiB",
		"tune chatter.toml --budget 1h":                           "1000000 bytes",
	} {
		start := time.Now()
		s.refuses(limit, strings.Fields(line)...)
		if took := time.Since(start); took > 10*time.Second {
			t.Errorf("%s took %v to refuse", line, took)
		}
	}
}
