package registry

import (
	"slices"
	"testing"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/machine"
)

func server(cores int, vector ...string) *machine.Hardware {
	return &machine.Hardware{Arch: "amd64", CPU: "Server", PhysicalCores: cores, LogicalCores: cores, L1: 32 << 10, Vector: vector}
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
	fleet := []homed{shipped, {Generated, "8"}, {Generated, "64"}, {Generated, "old 64"}, {Generated, "arm"}}
	for _, c := range []struct {
		here string
		have []homed
		want homed
	}{
		{"8", fleet, homed{Generated, "8"}},
		{"arm", fleet, homed{Generated, "arm"}},
		{"2", fleet, shipped},
		{"12", fleet, homed{Generated, "8"}},
		{"96", fleet, homed{Generated, "64"}},
		{"old 2", fleet, homed{Generated, "old 64"}},
		{"8", []homed{shipped, {Generated, "arm"}}, shipped},
		{"2", []homed{shipped, {Generated, "2"}}, homed{Generated, "2"}},
		{"8", []homed{shipped, {Generated, "2"}}, homed{Generated, "2"}},
		{"8", append(fleet, homed{Environment, "arm"}), homed{Environment, "arm"}},
		{"8", append(fleet, homed{Environment, "8"}, homed{Loaded, "64"}), homed{Loaded, "64"}},
		{"8", append(fleet, homed{Loaded, "8"}, homed{Loaded, "64"}), homed{Loaded, "8"}},
		{"2", []homed{shipped, {Loaded, "8"}, {Loaded, "64"}}, shipped},
		{"96", []homed{shipped, {Loaded, "8"}, {Loaded, "64"}}, homed{Loaded, "64"}},
	} {
		for _, order := range []string{"forwards", "backwards"} {
			t.Run(c.here+" "+order, func(t *testing.T) {
				here = func() *machine.Hardware { return hosts[c.here] }
				defer func() { here = machine.Here }()
				s := newSlot(t)
				slices.Reverse(c.have)
				for _, h := range c.have {
					p := constant(s.Problem, "algorithm=merge")
					p.Host, p.CPU, p.Hardware = h.host, hosts[h.host].CPU, hosts[h.host].String()
					Put(h.home, p)
				}
				var d call.Decision
				s.Choose(&call.Options{Explain: &d}, zero, all)
				if m := d.Model; m.Source != homeNames[c.want.home] || m.Host != c.want.host || m.SameHost != (c.here == c.want.host) {
					t.Errorf("of %v, got %+v, want %v", c.have, m, c.want)
				}
			})
		}
	}
}

func TestShippedAloneDoesNotLookAtTheMachine(t *testing.T) {
	here = func() *machine.Hardware { panic("looked") }
	defer func() { here = machine.Here }()
	s := newSlot(t)
	p := constant(s.Problem, "algorithm=merge")
	p.Host, p.Hardware = "2", server(2).String()
	Ship(p)
	expect(t, s.Choose(&call.Options{}, zero, all).Algorithm, "merge")
}

func TestExplainTellsOfOlderCode(t *testing.T) {
	s := newSlot(t)
	for configuration, want := range map[string]bool{"algorithm=radix bits=9": false, "algorithm=radix digits=9": true, "algorithm=heap": true} {
		Put(Generated, constant(s.Problem, "algorithm=merge", configuration))
		var d call.Decision
		if s.Choose(&call.Options{Explain: &d}, zero, all); d.Model.Outdated != want {
			t.Errorf("%s: Outdated is %v", configuration, d.Model.Outdated)
		}
	}
}
