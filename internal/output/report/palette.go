package report

import (
	"fmt"
	"html/template"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/problem"
)

// An ink is an algorithm's colour and shape: an index into palette. The zero
// ink is the grey of those that rarely win.
type ink int

// palette holds a grey, then Paul Tol's "muted" scheme, whose nine colours stay
// apart under each kind of colour blindness.
var palette = []color.NRGBA{
	{0xAA, 0xAA, 0xAA, 0xFF},
	{0x33, 0x22, 0x88, 0xFF}, {0xCC, 0x66, 0x77, 0xFF}, {0x44, 0xAA, 0x99, 0xFF},
	{0xDD, 0xCC, 0x77, 0xFF}, {0x88, 0xCC, 0xEE, 0xFF}, {0x88, 0x22, 0x55, 0xFF},
	{0x11, 0x77, 0x33, 0xFF}, {0xAA, 0x44, 0x99, 0xFF}, {0x99, 0x99, 0x33, 0xFF},
}

// What is not an algorithm is drawn without a hue.
var (
	black = color.NRGBA{0x11, 0x11, 0x11, 0xFF}
	slate = color.NRGBA{0x77, 0x77, 0x77, 0xFF}
	faint = color.NRGBA{0xE8, 0xE8, 0xE8, 0xFF}
)

// A shape is a polygon around the origin, about 1 in radius.
type shape []vg.Point

var (
	round = shape{{X: 1, Y: .41}, {X: .41, Y: 1}, {X: -.41, Y: 1}, {X: -1, Y: .41}, {X: -1, Y: -.41}, {X: -.41, Y: -1}, {X: .41, Y: -1}, {X: 1, Y: -.41}}
	// shapes has one for each ink, so that colour alone tells no two apart.
	shapes = []shape{
		{{X: -1.2, Y: 1}, {X: 1.2, Y: 1}, {Y: -1.2}},
		round,
		{{X: .9, Y: .9}, {X: -.9, Y: .9}, {X: -.9, Y: -.9}, {X: .9, Y: -.9}},
		{{X: -1.2, Y: -1}, {X: 1.2, Y: -1}, {Y: 1.2}},
		{{X: 1.25}, {Y: 1.25}, {X: -1.25}, {Y: -1.25}},
		{{X: -1, Y: -1.2}, {X: -1, Y: 1.2}, {X: 1.2}},
		fourfold(vg.Point{X: .42, Y: .42}, vg.Point{X: .42, Y: 1.25}, vg.Point{X: -.42, Y: 1.25}), // +
		{{X: 1, Y: -1.2}, {X: 1, Y: 1.2}, {X: -1.2}},
		fourfold(vg.Point{X: .58}, vg.Point{X: 1.2, Y: .62}, vg.Point{X: .62, Y: 1.2}), // ×
		{{X: -1.1, Y: 1.1}, {X: 1.1, Y: 1.1}, {X: .3}, {X: 1.1, Y: -1.1}, {X: -1.1, Y: -1.1}, {X: -.3}},
	}
)

// fourfold returns the shape that has the corners in each quarter turn.
func fourfold(corners ...vg.Point) (s shape) {
	for range 4 {
		s = append(s, corners...)
		corners = lists.Map(corners, func(p vg.Point) vg.Point { return vg.Point{X: -p.Y, Y: p.X} })
	}
	return s
}

func (i ink) colour() color.NRGBA { return palette[i] }

func (i ink) shape() shape { return shapes[i] }

// tint returns the colour of a region, on which marks stay visible.
func (i ink) tint() color.NRGBA {
	c := i.colour()
	pale := func(x uint8) uint8 { return uint8(255 - (255-int(x))*22/100) }
	return color.NRGBA{pale(c.R), pale(c.G), pale(c.B), 0xFF}
}

// paletteStyles gives the class "inkN" the colour and shape of each ink.
func paletteStyles() template.CSS {
	var b strings.Builder
	for i, c := range palette {
		corners := lists.Map(ink(i).shape(), func(p vg.Point) string { return fmt.Sprintf("%.0f%% %.0f%%", 50+40*p.X, 50-40*p.Y) })
		fmt.Fprintf(&b, ".ink%d{background:#%02X%02X%02X;clip-path:polygon(%s)}\n", i, c.R, c.G, c.B, strings.Join(corners, ","))
	}
	return template.CSS(b.String())
}

// assignInks gives an algorithm one ink for the whole page, which no other of
// its problems' algorithms has. The most used ones are served first.
func assignInks(sections []*section) map[string]ink {
	inks := map[string]ink{}
	for rank := range len(palette) - 1 {
		for _, s := range sections {
			if rank < len(s.algorithms) && inks[s.algorithms[rank]] == 0 {
				inks[s.algorithms[rank]] = freeInk(s.algorithms[rank], sections, inks)
			}
		}
	}
	return inks
}

func freeInk(algorithm string, sections []*section, inks map[string]ink) ink {
	taken := make([]bool, len(palette))
	taken[0] = true
	for _, s := range sections {
		if slices.Contains(s.algorithms, algorithm) {
			for _, other := range s.algorithms {
				taken[inks[other]] = true
			}
		}
	}
	return ink(max(0, slices.Index(taken, false)))
}

// A chip is an algorithm behind its mark, with the rest of a configuration.
type chip struct {
	Ink        ink
	Text, Rest string
}

func (s *section) chipOf(algorithm, configuration string) chip {
	c := chip{Ink: s.inks[algorithm], Text: configuration}
	values, _ := problem.ParseValues(configuration) // any other text is shown whole
	for name, v := range values.All() {
		if c.Rest == "" && algorithm != "" && v.Enum() == algorithm {
			c.Text, c.Rest = algorithm, values.With(name, problem.Value{}).String()
		}
	}
	return c
}

// Legend lists the algorithms. The grey ones share an entry.
func (s *section) Legend() []chip {
	var legend []chip
	var grey []string
	for _, name := range s.algorithms {
		if s.inks[name] == 0 {
			grey = append(grey, name)
		} else {
			legend = append(legend, chip{Ink: s.inks[name], Text: name})
		}
	}
	switch all := strings.Join(grey, ", "); {
	case len(grey) > 1 && len(all) > 3*longestLabel:
		legend = append(legend, chip{Text: phrase.Count(len(grey), "other")})
	case len(grey) > 0:
		legend = append(legend, chip{Text: all})
	}
	return legend
}
