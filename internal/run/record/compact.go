package record

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A compacted file has the latest samples of the kinds that took longest.
const (
	samplesOfKind = 32
	mostSamples   = 2048
)

// A sum is all lines of one kind.
type sum struct {
	Counts
	kind    string
	samples []string
}

type sums struct {
	all    []*sum
	ofKind map[string]*sum
}

func (s *sums) of(kind string) *sum {
	if s.ofKind[kind] == nil {
		s.ofKind[kind] = &sum{kind: kind}
		s.all = append(s.all, s.ofKind[kind])
	}
	return s.ofKind[kind]
}

// compact returns a file with one line for each of the kinds that took longest, and
// one for the rest of each function. It drops lines that were cut short.
func compact(text string) []byte {
	s := sums{ofKind: map[string]*sum{}}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line[max(0, strings.LastIndex(line, LineStart)):])
		counts, rest := cutCounts(line)
		kind, _, isSample := strings.Cut(rest, sampleField)
		switch {
		case !strings.HasPrefix(rest, `,"function":`) || strings.Count(line, "{") != strings.Count(line, "}"):
		case isSample:
			own := s.of(kind)
			own.samples = append(own.samples, line)
		default:
			s.of(strings.TrimSuffix(kind, "}")).Add(counts)
		}
	}
	slices.SortFunc(s.all, func(a, b *sum) int { return cmp.Compare(b.Nanoseconds, a.Nanoseconds) })
	for _, light := range s.all[min(len(s.all), MostKinds):] {
		if function, _, ok := strings.Cut(light.kind, `,"type":`); ok {
			s.of(function).Add(light.Counts)
			*light = sum{}
		}
	}
	b, room := []byte(Header), mostSamples
	for _, own := range s.all {
		if own.kind != "" {
			b = appendLine(b, own.Counts, own.kind)
		}
		for _, line := range own.samples[len(own.samples)-min(len(own.samples), samplesOfKind, room):] {
			b = append(append(b, line...), '\n')
			room--
		}
	}
	return b
}

// cutCounts reads the start of what appendLine wrote.
func cutCounts(line string) (c Counts, rest string) {
	c.Calls, rest = cutCount(line, LineStart)
	c.Nanoseconds, rest = cutCount(rest, `,"ns":`)
	c.Repeats, rest = cutCount(rest, `,"repeats":`)
	return c, rest
}

func cutCount(text, name string) (n int64, rest string) {
	text, found := strings.CutPrefix(text, name)
	if !found {
		return 0, text
	}
	rest = strings.TrimLeft(text, "0123456789")
	n, _ = strconv.ParseInt(text[:len(text)-len(rest)], 10, 64) // 0 if there are no digits
	return n, rest
}
