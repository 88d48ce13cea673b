// Package browser opens a file in headless Chromium, for tests and screenshots.
package browser

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/png"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
)

// Program names the browser: $CHROMIUM, or else chromium on the PATH.
func Program() string { return cmp.Or(os.Getenv("CHROMIUM"), "chromium") }

// A Window has a size in pixels.
type Window struct{ Width, Height int }

// DOM returns the page as the browser holds it once it has loaded.
func (w Window) DOM(ctx context.Context, page string) (string, error) {
	out, err := w.open(ctx, page, "--dump-dom")
	return string(out), err
}

// Screenshot returns the top of the page.
func (w Window) Screenshot(ctx context.Context, page string) (image.Image, error) {
	dir, err := os.MkdirTemp("", "attune-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "page.png")
	if _, err := w.open(ctx, page, "--screenshot="+path); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return png.Decode(bytes.NewReader(data))
}

func (w Window) open(ctx context.Context, page, action string) ([]byte, error) {
	page, err := filepath.Abs(page)
	if err == nil {
		_, err = os.Stat(page) // the browser would show its own error page
	}
	if err != nil {
		return nil, err
	}
	profile, err := os.MkdirTemp("", "attune-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(profile)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--hide-scrollbars", "--disable-lcd-text",
		"--user-data-dir=" + profile, fmt.Sprintf("--window-size=%d,%d", w.Width, w.Height), action,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, Program(), append(args, (&url.URL{Scheme: "file", Path: filepath.ToSlash(page)}).String())...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", Program(), err, &stderr)
	}
	return out, nil
}
