package report

import (
	"fmt"
	"html/template"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/attune/attune/internal/lists"
)

// The sizes of plots: across the page, and across half of it.
const (
	fullWidth, fullHeight vg.Length = 780, 320
	halfWidth, halfHeight vg.Length = 380, 240
)

// A chart is a plot on two axes. Its methods take positions, and draw each set
// of like marks as one path, which keeps the page small.
type chart struct {
	*plot.Plot
	x, y axis
}

type position struct{ x, y float64 }

func newChart(x, y axis) *chart {
	c := &chart{Plot: plot.New(), x: x, y: y}
	c.BackgroundColor = nil
	style := func(drawn *plot.Axis, a *axis) {
		sans := font.Font{Typeface: "Liberation", Variant: "Sans"}
		drawn.Min, drawn.Max, drawn.Padding = a.low, a.high, 0
		drawn.Label.Text, drawn.Label.Padding, drawn.Label.TextStyle.Font = a.title, 5, font.From(sans, 10)
		drawn.Tick.Marker, drawn.Tick.Length, drawn.Tick.Label.Font = a, 4, font.From(sans, 9)
		drawn.Color, drawn.Tick.Color = slate, slate
	}
	style(&c.X, &c.x)
	style(&c.Y, &c.y)
	lines := draw.LineStyle{Color: faint, Width: 0.5}
	c.Add(&plotter.Grid{Vertical: lines, Horizontal: lines})
	return c
}

func (c *chart) at(x, y float64) position { return position{c.x.place(x), c.y.place(y)} }

// A painter is a plot.Plotter that is told where positions lie on its canvas.
type painter func(canvas draw.Canvas, point func(position) vg.Point)

func (f painter) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	f(canvas, func(at position) vg.Point { return vg.Point{X: x(at.x), Y: y(at.y)} })
}

// coarse rounds a point to what the eye can tell, which halves its text.
func coarse(p vg.Point) vg.Point {
	tenths := func(l vg.Length) vg.Length { return vg.Length(math.Round(10*float64(l)) / 10) }
	return vg.Point{X: tenths(p.X), Y: tenths(p.Y)}
}

func trace(path *vg.Path, points []vg.Point) {
	for i, p := range points {
		if i == 0 {
			path.Move(coarse(p))
		} else {
			path.Line(coarse(p))
		}
	}
}

// lines draws through the positions of each line.
func (c *chart) lines(style draw.LineStyle, lines ...[]position) {
	c.Add(painter(func(canvas draw.Canvas, point func(position) vg.Point) {
		var path vg.Path
		for _, line := range lines {
			trace(&path, lists.Map(line, point))
		}
		canvas.SetLineStyle(style)
		canvas.Stroke(path)
	}))
}

// areas fills polygons.
func (c *chart) areas(colour color.Color, polygons ...[]position) {
	c.Add(painter(func(canvas draw.Canvas, point func(position) vg.Point) {
		var path vg.Path
		for _, polygon := range polygons {
			trace(&path, lists.Map(polygon, point))
			path.Close()
		}
		canvas.SetColor(colour)
		canvas.Fill(path)
	}))
}

// marks puts a shape at each position: filled, or else as an outline.
func (c *chart) marks(colour color.Color, s shape, radius vg.Length, filled bool, at ...position) {
	if len(at) == 0 {
		return
	}
	c.Add(painter(func(canvas draw.Canvas, point func(position) vg.Point) {
		var path vg.Path
		for _, centre := range at {
			trace(&path, lists.Map(s, func(corner vg.Point) vg.Point { return point(centre).Add(corner.Scale(radius)) }))
			path.Close()
		}
		canvas.SetLineStyle(draw.LineStyle{Color: colour, Width: 0.7})
		if filled {
			canvas.Fill(path)
		} else {
			canvas.Stroke(path)
		}
	}))
}

// level draws a dashed line across the chart at a value.
func (c *chart) level(y float64) {
	c.lines(dashed, []position{{c.x.low, c.y.place(y)}, {c.x.high, c.y.place(y)}})
}

var dashed = draw.LineStyle{Color: slate, Width: 1, Dashes: []vg.Length{4, 3}}

// svg returns the chart as an element that takes the width of its parent.
func (c *chart) svg(width, height vg.Length) template.HTML {
	fitTitle(&c.X, 0.75*width)
	fitTitle(&c.Y, 0.8*(height-50))
	canvas := vgsvg.New(width, height)
	c.Draw(draw.Crop(draw.New(canvas), 2, -8, 2, -6))
	var document strings.Builder
	_, _ = canvas.WriteTo(&document) // a Builder takes everything
	_, element, _ := strings.Cut(document.String(), "<svg")
	_, content, _ := strings.Cut(element, ">")
	// The canvas has escaped all text.
	return template.HTML(fmt.Sprintf(`<svg viewBox="0 0 %v %v" role="img" aria-label="%s">%s`,
		width.Points(), height.Points(), template.HTMLEscapeString(strings.TrimPrefix(c.y.title+" against "+c.x.title, " against ")), content))
}

// fitTitle shortens an axis's title to a length, which must leave room for a
// browser that has only a wider font.
func fitTitle(a *plot.Axis, length vg.Length) {
	title := a.Label.Text
	for n := len([]rune(title)); n > 1 && a.Label.TextStyle.Width(a.Label.Text) > length; n-- {
		a.Label.Text = cut(title, n)
	}
}
