package harness

import "fmt"

// Target records a target beside the figure measured for it.
func (s *Session) Target(work, target, measured string, met bool) {
	verdict := "**no**"
	if met {
		verdict = "yes"
	}
	s.targets.Add(work, target, measured, verdict)
}

// Unmeasured records a target that this run has no figure for. A filtered run
// leaves it out.
func (s *Session) Unmeasured(work, target string) {
	if !s.partial() {
		s.targets.Add(work, target, "not measured", absent)
	}
}

// AtLeast records the target that r, a speed-up over peer, reaches floor.
func (s *Session) AtLeast(work string, floor float64, peer string, r Ratio) {
	s.judge(work, fmt.Sprintf("≥ %g× %s", floor, peer), r, r.Value >= floor)
}

// AtMost records the target that r, a ratio to something, stays within ceiling.
func (s *Session) AtMost(work string, ceiling float64, something string, r Ratio) {
	s.judge(work, fmt.Sprintf("at most %g× %s", ceiling, something), r, r.Value <= ceiling)
}

func (s *Session) judge(work, target string, r Ratio, met bool) {
	if !r.Measured() {
		s.Unmeasured(work, target)
		return
	}
	s.Target(work, target, r.String(), met)
}

// MeanAtLeast records the target that the geometric mean of the speed-ups over
// peer reaches floor. Each group weighs the same, however many cells it has.
func (s *Session) MeanAtLeast(work string, floor float64, peer string, groups ...*Series) {
	target := fmt.Sprintf("mean ≥ %g× %s", floor, peer)
	var means Series
	cells := 0
	for _, g := range groups {
		means.Add("", Ratio{Value: g.Mean(), Rounds: g.Len()})
		cells += g.Len()
	}
	if cells == 0 {
		s.Unmeasured(work, target)
		return
	}
	s.Target(work, target, fmt.Sprintf("%.3f× over %d cells", means.Mean(), cells), means.Mean() >= floor)
}

// NoneUnder records the target that no speed-up over peer is under floor.
func (s *Session) NoneUnder(work string, floor float64, peer string, series *Series) {
	target := fmt.Sprintf("none under %g× %s", floor, peer)
	if series.Len() == 0 {
		s.Unmeasured(work, target)
		return
	}
	i, under := series.worst(floor)
	measured := fmt.Sprintf("%d of %d under; lowest %v, at %s", under, series.Len(), series.ratios[i], series.names[i])
	s.Target(work, target, measured, under == 0)
}
