package registry

import (
	"slices"
	"testing"

	"github.com/attune/attune/internal/run/machine"
)

func server(cores int, vector ...string) *machine.Hardware {
	return &machine.Hardware{Arch: "amd64", CPU: "Server", PhysicalCores: cores, LogicalCores: cores, L1: 32 << 10, Vector: vector}
}

// picked returns the predictor to use for the problem named after the test, and
// removes them all.
func picked(t *testing.T) *Entry {
	defer replace(func(e *Entry) bool { return e.Problem == t.Name() })
	return First(entriesOf(t.Name()), func(*Predictor) bool { return true })
}

func TestEachHostGetsItsOwnOrTheNearest(t *testing.T) {
	hosts := map[string]*machine.Hardware{
		"2": server(2, "avx2"), "8": server(8, "avx2"), "12": server(12, "avx2"), "64": server(64, "avx2"), "96": server(96, "avx2", "avx512"),
		"old 2": server(2), "old 64": server(64), "arm": {Arch: "arm64", LogicalCores: 8, Vector: []string{"neon"}},
	}
	type homed struct {
		home Home
		host string
	}
	shipped := homed{Shipped, "2"}
	several := []homed{shipped, {Generated, "8"}, {Generated, "64"}, {Generated, "old 64"}, {Generated, "arm"}}
	for _, c := range []struct {
		here string
		have []homed
		want homed
	}{
		{"8", several, homed{Generated, "8"}},
		{"arm", several, homed{Generated, "arm"}},
		{"2", several, shipped},
		{"12", several, homed{Generated, "8"}},
		{"96", several, homed{Generated, "64"}},
		{"old 2", several, homed{Generated, "old 64"}},
		{"8", []homed{shipped, {Generated, "arm"}}, shipped},
		{"2", []homed{shipped, {Generated, "2"}}, homed{Generated, "2"}},
		{"8", []homed{shipped, {Generated, "2"}}, homed{Generated, "2"}},
		{"8", append(several, homed{Environment, "arm"}), homed{Environment, "arm"}},
		{"8", append(several, homed{Environment, "8"}, homed{Loaded, "64"}), homed{Loaded, "64"}},
		{"8", append(several, homed{Loaded, "8"}, homed{Loaded, "64"}), homed{Loaded, "8"}},
		{"2", []homed{shipped, {Loaded, "8"}, {Loaded, "64"}}, shipped},
		{"96", []homed{shipped, {Loaded, "8"}, {Loaded, "64"}}, homed{Loaded, "64"}},
	} {
		for _, order := range []string{"forwards", "backwards"} {
			t.Run(c.here+" "+order, func(t *testing.T) {
				here = func() *machine.Hardware { return hosts[c.here] }
				defer func() { here = machine.Here }()
				slices.Reverse(c.have)
				for _, h := range c.have {
					p := Predictor{Problem: t.Name()}
					p.Host, p.CPU, p.Hardware = h.host, hosts[h.host].CPU, hosts[h.host].String()
					Put(h.home, p)
				}
				if m := picked(t).Describe(false); m.Source != homeNames[c.want.home] || m.Host != c.want.host || m.SameHost != (c.here == c.want.host) {
					t.Errorf("of %v, got %+v, want %v", c.have, m, c.want)
				}
			})
		}
	}
}

func TestShippedAloneDoesNotLookAtTheMachine(t *testing.T) {
	here = func() *machine.Hardware { panic("looked") }
	defer func() { here = machine.Here }()
	p := Predictor{Problem: t.Name()}
	p.Host, p.Hardware = "2", server(2).String()
	Put(Shipped, p)
	if picked(t) == nil {
		t.Error("no predictor is picked")
	}
}
