//go:build e2e

package report

import (
	"image/color"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/attune/attune/internal/output/report/browser"
	"github.com/attune/attune/internal/testing/testenv"
)

func saved(t *testing.T, page string) string {
	testenv.Program(t, browser.Program())
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// probe puts what is wrong with the page as it is laid out into its title.
const probe = `<script>addEventListener("load", () => {
	const faults = [], all = (selector, from = document) => [...from.querySelectorAll(selector)];
	if (document.documentElement.scrollWidth > innerWidth) faults.push("it scrolls sideways");
	if (all("script, [src], link, [href]:not([href^='#'])").length > 1) faults.push("it runs or loads something");
	for (const a of all("a")) if (!document.querySelector(a.hash)) faults.push("nothing is at " + a.hash);
	for (const plot of all("svg")) {
		const frame = plot.getBoundingClientRect(), texts = all("text", plot).map(t => [t.textContent, t.getBoundingClientRect()]);
		if (frame.width < 300 || frame.height < 60) faults.push("a plot is too small");
		texts.forEach(([text, a], i) => {
			if (a.left < frame.left - 2 || a.right > frame.right + 2 || a.top < frame.top - 2 || a.bottom > frame.bottom + 2) faults.push(text + " is cut off");
			for (const [other, b] of texts.slice(0, i))
				if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 4 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4) faults.push(text + " covers " + other);
		});
	}
	document.title = all("svg").length + " plots; " + (faults.join("; ") || "sound");
})</script>`

func TestLayoutInChromium(t *testing.T) {
	t.Parallel()
	page := render(t, madeUp(500), hostile(`</svg><script>document.title="x"</script><img src=x>`))
	// The page's own policy would stop the probe, and hide what else it stops.
	path := saved(t, regexp.MustCompile(`<meta http-equiv.*`).ReplaceAllString(page, probe))
	for _, width := range []int{1100, 500} {
		dom, err := browser.Window{Width: width, Height: 900}.DOM(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		if title := regexp.MustCompile(`<title>(.*)</title>`).FindStringSubmatch(dom); title == nil || title[1] != "16 plots; sound" {
			t.Errorf("at a width of %d: %q", width, title)
		}
	}
}

func TestFirstScreenInChromium(t *testing.T) {
	t.Parallel()
	picture, err := browser.Window{Width: 1100, Height: 900}.Screenshot(t.Context(), saved(t, render(t, madeUp(500))))
	if err != nil {
		t.Fatal(err)
	}
	pixels := map[color.Color]int{}
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			pixels[color.NRGBAModel.Convert(picture.At(x, y))]++
		}
	}
	// Three algorithms win, and the predictor has regions for two.
	for i := ink(1); i <= 4; i++ {
		if marks, region := pixels[i.colour()], pixels[i.tint()]; marks > 500 != (i <= 3) || region > 50_000 != (i <= 2) {
			t.Errorf("ink %d has %d pixels of marks and %d of region", i, marks, region)
		}
	}
}
