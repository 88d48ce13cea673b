//go:build unix

package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// fakeTimer returns a program whose every turn takes the same time.
func fakeTimer(t *testing.T, seconds float64, checksum int) string {
	path := filepath.Join(t.TempDir(), "timer")
	script := fmt.Sprintf("#!/bin/sh\nprintf 'a/1\\nb/1\\n\\n'\nwhile read -r r; do if [ \"$r\" = '?' ]; then echo %d; else echo %g; fi; done\n", checksum, seconds)
	if err := os.WriteFile(path, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRounds(t *testing.T) {
	c, only := comparison{}, regexp.MustCompile("^a")
	quick, slow, wrong := fakeTimer(t, 1, 7), fakeTimer(t, 3, 7), fakeTimer(t, 1, 8)
	if err := c.addRound(quick, slow, "", only); err != nil || len(c) != 1 || !slices.Equal(c["a/1"], []float64{3}) {
		t.Errorf("got %v and %v", c, err)
	}
	if err := c.addRound(wrong, slow, "", only); err == nil || !strings.Contains(err.Error(), "different results") {
		t.Errorf("with a wrong result: %v", err)
	}
}

func TestMean(t *testing.T) {
	// The rounds' logarithms are 0, 1 and 2, and Student's t for two degrees of freedom is 4.303.
	c := comparison{"a": {2, 1, math.Exp(4)}, "b": {0.5, math.Exp(2), 1}}
	mean, margin := c.mean([]string{"a", "b"})
	if math.Abs(mean-math.E) > 1e-9 || math.Abs(margin/mean-4.303/math.Sqrt(3)) > 1e-3 {
		t.Errorf("got %v ± %v", mean, margin)
	}
}
