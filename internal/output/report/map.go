package report

import (
	"html/template"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/model"
)

const (
	mostMapped = 900 // inputs on a map
	// The predictor's regions are found on a grid of this many cells, each by a
	// vote of the inputs nearest to it.
	gridColumns, gridRows = 72, 30
	voters                = 7
	// A cell with no input within this share of the map's sides stays empty,
	// unless inputs are so few that they lie farther apart.
	farthest = 0.2
)

// A winnersMap shows which algorithm wins where.
type winnersMap struct {
	Plot           template.HTML
	Inputs, Misses int
	// Spread says that marks are scattered within bands, and Projected that
	// the inputs have attributes which the map leaves out.
	Spread, Projected bool
}

// A site is an input on the map.
type site struct {
	*row
	position
}

// Map returns nil if nothing tells the inputs apart.
func (s *section) Map() *winnersMap {
	rows := spaced(s.scored, mostMapped)
	if room := mostMapped - len(rows); room > 1 {
		rows = slices.Concat(rows, spaced(s.training, room))
	}
	if len(rows) == 0 {
		return nil
	}
	x, y, ok := s.sides(rows)
	if !ok {
		return nil
	}
	c := newChart(x.axis, y.axis)
	var sites []site
	for i := range rows {
		if finite.Is(x.values[i]) && finite.Is(y.values[i]) {
			sites = append(sites, site{&rows[i], c.at(x.values[i], y.values[i])})
		}
	}
	s.paintRegions(c, &x, &y, sites)

	scatter := rand.New(rand.NewPCG(1, 1))
	winners, misses := make([][]position, len(palette)), []position{}
	for _, site := range sites {
		at, winner := site.position, s.inks[site.oracle.algorithm]
		if x.bands != nil {
			at.x += 0.8 * (scatter.Float64() - 0.5)
		}
		if y.bands != nil {
			at.y += 0.8 * (scatter.Float64() - 0.5)
		}
		winners[winner] = append(winners[winner], at)
		if site.isMiss() {
			misses = append(misses, at)
		}
	}
	radius := vg.Length(max(2.1, 4-float64(len(sites))/250))
	for i, at := range winners {
		c.marks(ink(i).colour(), ink(i).shape(), radius, true, at...)
	}
	c.marks(black, round, radius+2, false, misses...)
	height := fullHeight
	if len(y.bands) == 1 {
		height /= 2
	}
	return &winnersMap{
		Plot: c.svg(fullWidth, height), Inputs: len(sites), Misses: len(misses),
		Spread: x.bands != nil || y.bands != nil, Projected: len(x.columns)+len(y.columns) < len(s.Model.Attributes),
	}
}

// paintRegions tints each cell by what the predictor chooses for the inputs
// nearest to it, once they are moved there.
func (s *section) paintRegions(c *chart, x, y *dimension, sites []site) {
	places := map[*Sample][]int{}
	for _, sample := range []*Sample{s.Scored, s.Training} {
		if sample != nil {
			places[sample] = lists.Map(s.Model.Configurations, func(c model.Configuration) int { return slices.Index(sample.Configurations, c.Text) })
		}
	}
	values := make([]float64, len(s.Model.Attributes))
	vote := func(at position) (winner ink, voted bool) {
		votes := make([]int, len(palette))
		for _, site := range nearest(sites, at, x, y) {
			copy(values, site.Values)
			x.set(values, at.x)
			y.set(values, at.y)
			choice := s.Model.Choose(func(column int) float64 { return values[column] })
			if choice < 0 {
				continue
			}
			ranking, place := s.Model.Rankings[choice], places[site.sample]
			if first := slices.IndexFunc(ranking, func(c int) bool { return place[c] >= 0 && finite.Is(site.Score[place[c]]) }); first >= 0 {
				i := s.inks[site.sample.Trial.Algorithms[place[ranking[first]]]]
				votes[i]++
				if !voted || votes[i] > votes[winner] {
					winner, voted = i, true
				}
			}
		}
		return winner, voted
	}
	regions := make([][][]position, len(palette))
	across, up := x.edges(gridColumns), y.edges(gridRows)
	for j, bottom := range up[:len(up)-1] {
		top, last := up[j+1], ink(-1)
		for i, left := range across[:len(across)-1] {
			right := across[i+1]
			switch winner, voted := vote(position{(left + right) / 2, (bottom + top) / 2}); {
			case !voted:
				last = -1
			case winner == last:
				strip := regions[last][len(regions[last])-1]
				strip[1].x, strip[2].x = right, right
			default:
				last = winner
				regions[last] = append(regions[last], []position{{left, bottom}, {right, bottom}, {right, top}, {left, top}})
			}
		}
	}
	for i, strips := range regions {
		if len(strips) > 0 {
			c.areas(ink(i).tint(), strips...)
		}
	}
}

func (d *dimension) set(values []float64, position float64) {
	for _, column := range d.columns {
		values[column] = d.value(position)
	}
}

// edges cuts a side into cells: its bands, or else n.
func (d *dimension) edges(n int) []float64 {
	if d.bands != nil {
		n = min(len(d.bands), gridColumns)
	}
	edges := make([]float64, n+1)
	for i := range edges {
		edges[i] = d.low + (d.high-d.low)*float64(i)/float64(n)
	}
	return edges
}

// apart returns how far two positions lie apart, as a share of the side.
func (d *dimension) apart(a, b float64) float64 {
	switch {
	case d.bands == nil:
		return (a - b) / (d.high - d.low)
	case math.Abs(a-b) > 0.5:
		return 1
	}
	return 0
}

// nearest returns the sites that vote on a cell, the nearest first.
func nearest(sites []site, at position, x, y *dimension) []site {
	var found []site
	var distances []float64
	reach := max(farthest*farthest, 3/float64(len(sites)))
	for _, s := range sites {
		dx, dy := x.apart(s.x, at.x), y.apart(s.y, at.y)
		distance := dx*dx + dy*dy
		if distance > min(reach, 0.9) || len(found) == voters && distance >= distances[voters-1] {
			continue
		}
		i, _ := slices.BinarySearch(distances, distance)
		n := min(len(found)+1, voters)
		found, distances = slices.Insert(found, i, s)[:n], slices.Insert(distances, i, distance)[:n]
	}
	return found
}
