package workload

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/problem"
)

// Alike is the [Distance] within which two inputs count as being of one sort.
const Alike = 0.55

// A Call stands for the calls of one kind whose inputs are alike.
type Call struct {
	Kind    *Kind
	Count   int64
	Seconds float64
	// Points holds the readings of the calls that were sampled, with NaN for one that
	// is missing. Size is their typical size, or 0 if there are none.
	Points [][]float64
	Size   int64
	// WhyNot says why it is not tuned, or is empty.
	WhyNot string
}

// Calls divides the kinds into calls, and returns those that took longest first.
// Only those of the given problems are to be tuned.
func (w *Workload) Calls(problems []*problem.Problem) (calls []*Call) {
	for _, k := range w.Kinds {
		whole := &Call{Kind: k, Count: k.Calls, Seconds: float64(k.Nanoseconds) / 1e9}
		i := slices.IndexFunc(problems, func(p *problem.Problem) bool { return p.Name == k.Problem() })
		switch {
		case k.Calls == 0 || k.Nanoseconds == 0:
			continue
		case k.Fields.Enum("type") == "":
			whole.WhyNot = "these were too many kinds to record apart"
		case i < 0:
			whole.WhyNot = "its problem is not among those tuned"
		case k.Fields.Enum("algorithm") != "":
			whole.WhyNot = "it names its algorithm"
		case problems[i].FromCall != nil:
		case k.isCapped():
			whole.WhyNot = "its scratch is capped"
		case len(k.Samples) == 0:
			whole.WhyNot = unpredicted
		default:
			calls = append(calls, whole.divide(&problems[i].Spec)...)
			continue
		}
		calls = append(calls, whole)
	}
	slices.SortStableFunc(calls, func(a, b *Call) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return calls
}

const unpredicted = "it ends before any prediction"

// isCapped reports whether MaxScratch may rule out some algorithm.
func (k *Kind) isCapped() bool {
	const copies = 4
	limit := k.Fields.Get("max_scratch")
	return limit.Kind() != 0 && limit.Float() < copies*2*k.Fields.Float("size")*max(k.Fields.Float("element_bytes"), 8)
}

// divide shares out the calls of a kind as its samples do.
func (c *Call) divide(spec *problem.Spec) []*Call {
	const mostSamples = 256
	samples := c.Kind.Samples[max(0, len(c.Kind.Samples)-mostSamples):]
	early := &Call{Kind: c.Kind, WhyNot: unpredicted}
	var parts []*Call
	times := map[*Call][]float64{}
	for _, sample := range samples {
		part := early
		if sample.Len() > 1 {
			point := pointOf(spec, sample)
			part = nearest(spec, parts, point)
			if part == nil {
				part = &Call{Kind: c.Kind}
				parts = append(parts, part)
			}
			part.Points = append(part.Points, point)
		}
		times[part] = append(times[part], max(1, sample.Float("ns")))
	}
	if times[early] != nil {
		parts = append(parts, early)
	}
	// The median, since the first calls of a process are slow and are always sampled.
	weight := func(part *Call) float64 { return float64(len(times[part])) * median(times[part]) }
	total := 0.0
	for _, part := range parts {
		total += weight(part)
	}
	for _, part := range parts {
		part.Count = max(1, int64(math.Round(float64(c.Count)/float64(len(samples))*float64(len(times[part])))))
		part.Seconds = c.Seconds * (weight(part) / total)
		if part != early {
			part.Size = part.typicalSize(spec)
		}
	}
	return parts
}

func pointOf(spec *problem.Spec, sample problem.Values) (point []float64) {
	for _, r := range spec.Readings() {
		a := spec.Attributes[r.Attribute]
		name := a.Name
		if r.Level > 0 {
			name += "@" + strconv.Itoa(r.Level)
		}
		point = append(point, a.Number(sample.Get(name)))
	}
	return point
}

func nearest(spec *problem.Spec, parts []*Call, point []float64) (found *Call) {
	least := Alike
	for _, part := range parts {
		if d := Distance(spec, Centre(part.Points), point); d < least {
			found, least = part, d
		}
	}
	return found
}

// Centre returns the median of each reading.
func Centre(points [][]float64) []float64 {
	centre, values := make([]float64, len(points[0])), make([]float64, len(points))
	for column := range centre {
		for i, point := range points {
			values[i] = point[column]
		}
		centre[column] = median(values)
	}
	return centre
}

// median returns the lower one, which is among the values.
func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[(len(values)-1)/2] }

// SizeColumn returns the reading that is an input's size, or -1.
func SizeColumn(spec *problem.Spec) int {
	return slices.IndexFunc(spec.Readings(), func(r problem.Reading) bool { return spec.Attributes[r.Attribute].Name == "size" })
}

func (c *Call) typicalSize(spec *problem.Spec) int64 {
	size := 1.5 * c.Kind.Fields.Float("size")
	if column := SizeColumn(spec); column >= 0 && Centre(c.Points)[column] > 0 {
		size = Centre(c.Points)[column]
	}
	return int64(min(max(size, 1), 1<<60))
}

// Distance tells how unlike two inputs are, from their readings: 0 if they are the
// same, and about 1 if they have little in common. It leaves out flags, which follow
// from a call's options or from the moment, and sizes, which a kind already bounds.
func Distance(spec *problem.Spec, a, b []float64) float64 {
	sum, n := 0.0, 0
	for column, r := range spec.Readings() {
		attribute, x, y := spec.Attributes[r.Attribute], a[column], b[column]
		if r.Level < attribute.Levels || attribute.Kind == problem.Bool || attribute.Name == "size" || math.IsNaN(x-y) {
			continue
		}
		// Shares differ by their differences, and large numbers by their ratios.
		const farthest = 2
		d := min(farthest, math.Abs(x-y)/(0.3+0.25*max(math.Abs(x), math.Abs(y))))
		switch {
		case attribute.Kind == problem.Enum && x != y:
			d = farthest
		case attribute.Log && x > 0 && y > 0:
			d = min(farthest, math.Abs(math.Log(x/y)))
		}
		sum += d * d
		n++
	}
	return math.Sqrt(sum / float64(max(n, 1)))
}

// String describes the call for people, such as "MatMul float32 8×512×128".
func (c *Call) String() string {
	f := c.Kind.Fields
	count := func(name string) string { return phrase.Number(f.Get(name).Int()) }
	text := c.Kind.Function() + " " + f.Enum("type")
	switch {
	case f.Enum("type") == "":
		return c.Kind.Function() + ", all other kinds"
	case c.Kind.Function() == "Pack":
		text += fmt.Sprintf(" %d×%d", f.Int("k"), f.Int("n"))
	case c.Kind.isProduct():
		text += fmt.Sprintf(" %d×%d×%d", f.Int("m"), f.Int("n"), f.Int("k"))
	case c.Size > 0:
		text += " n≈" + phrase.Number(c.Size)
	default:
		text += " n≥" + count("size")
	}
	add := func(when bool, words string) {
		if when {
			text += ", " + words
		}
	}
	add(f.Int("trans_a") != 0, "Aᵀ")
	add(f.Int("trans_b") != 0, "Bᵀ")
	add(c.Kind.isProduct() && f.Int("stride_a")+f.Int("stride_b")+f.Int("stride_c") > c.Kind.rowLengths(), "strided")
	add(f.Int("batch") > 0, "batch≥"+count("batch"))
	add(!c.Kind.isProduct() && f.Int("k") > 0, "k≥"+count("k"))
	add(f.Bool("descending"), "descending")
	add(f.Int("processors") == 1, "one worker")
	return text
}

func (k *Kind) isProduct() bool { return k.Fields.Int("m") != 0 || k.Fields.Int("n") != 0 }

// rowLengths returns what the strides of a product add up to if there are no gaps.
func (k *Kind) rowLengths() int {
	a, b := "k", "n"
	if k.Fields.Int("trans_a") != 0 {
		a = "m"
	}
	if k.Fields.Int("trans_b") != 0 {
		b = "k"
	}
	return k.Fields.Int(a) + k.Fields.Int(b) + k.Fields.Int("n")
}
