// Screenshot writes the top of a report as a small PNG.
//
//	go run ./internal/output/report/screenshot .attune/attune.report.html docs/tuning/report.png
package main

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"image"
	"image/color"
	"image/png"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/attune/attune/internal/output/report/browser"
)

func main() {
	log.SetFlags(0)
	height := flag.Int("height", 1070, "the picture's height in `pixels`")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: screenshot [-height N] REPORT.html PICTURE.png")
	}
	picture, err := browser.Window{Width: 1088, Height: *height}.Screenshot(context.Background(), flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, reduced(picture)); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(flag.Arg(1), file.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}

// reduced returns the picture in its most frequent colours, of which no two are
// nearly the same.
func reduced(picture image.Image) *image.Paletted {
	const most, apart = 128, 8
	bounds, counts := picture.Bounds(), map[color.RGBA]int{}
	each := func(visit func(x, y int, c color.RGBA)) {
		for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
			for x := bounds.Min.X; x < bounds.Max.X; x++ {
				visit(x, y, color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA))
			}
		}
	}
	each(func(_, _ int, c color.RGBA) { counts[c]++ })
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) < apart }
	var palette color.Palette
	for _, c := range slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int { return cmp.Compare(counts[b], counts[a]) }) {
		other, found := palette.Convert(c).(color.RGBA)
		if known := found && near(c.R, other.R) && near(c.G, other.G) && near(c.B, other.B); !known && len(palette) < most {
			palette = append(palette, c)
		}
	}
	small := image.NewPaletted(bounds, palette)
	each(func(x, y int, c color.RGBA) { small.Set(x, y, c) })
	return small
}
