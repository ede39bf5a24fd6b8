package plan_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/program/plan"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

func TestPlansKeepToTheModel(t *testing.T) {
	sys, err := record.Compile(spec.Model{Build: func(s *spec.System) {
		ids := program.Nodes(s, "n", 3, func(*program.Process) {})
		s.Register(ids[:2])
		s.Allow(spec.NodeFail, 0, 2, ids[2])
		s.Allow(spec.LinkFail, 0, spec.Endless)
		s.Allow(spec.Pause, 0, 3)
		s.Cap("outages", 0, 4, spec.NodeFail, spec.Pause)
		program.Allow(s, program.Kill, 1)
	}}, spec.Large, nil)
	if err != nil {
		t.Fatal(err)
	}
	most := map[spec.Kind]int{}
	for number := range 500 {
		p := plan.Draw(sys, 1, number)
		if err := p.Check(); err != nil || !reflect.DeepEqual(p, plan.Draw(sys, 1, number)) {
			t.Fatalf("plan %d is not valid, or not the same twice: %v", number, err)
		}
		counts := map[spec.Kind]int{}
		for _, f := range p.Faults {
			if kind, charged := f.Kind.Step(); charged {
				counts[kind]++
				most[kind] = max(most[kind], counts[kind])
			}
			if f.Kind == plan.Crash && (f.Node != "n2" || f.Busiest) {
				t.Fatalf("plan %d has %+v", number, f)
			}
		}
		if counts[spec.NodeFail]+counts[spec.Pause] > 4 {
			t.Fatalf("plan %d goes over the cap: %v", number, counts)
		}
	}
	if want := (map[spec.Kind]int{spec.NodeFail: 2, spec.Pause: 3, spec.LinkFail: 24}); !reflect.DeepEqual(most, want) {
		t.Errorf("the most faults in a plan are %v, want %v", most, want)
	}
}

func TestDamagedPlansAreRefused(t *testing.T) {
	for _, p := range []plan.Plan{
		{Hold: -1}, {MinDelay: 2, MaxDelay: 1}, {Faults: []plan.Fault{{Kind: "flood"}}}, {Faults: []plan.Fault{{Kind: plan.Delay}}},
	} {
		if p.Check() == nil {
			t.Errorf("%+v is accepted", p)
		}
	}
}

func TestRunsDifferInHowTheirFaultsFall(t *testing.T) {
	sys, err := record.Compile(spec.Model{Build: func(s *spec.System) {
		program.Nodes(s, "n", 3, func(*program.Process) {})
		s.Allow(spec.LinkFail, 0, 8)
		s.Allow(spec.Pause, 0, 8)
	}}, spec.Large, nil)
	if err != nil {
		t.Fatal(err)
	}
	const plans = 1000
	styles := map[string]int{}
	for number := range plans {
		p := plan.Draw(sys, 1, number)
		kinds, overlap, aimed := map[plan.Kind]bool{}, false, 0
		for i, f := range p.Faults {
			if f.At < 0 || f.At >= p.Length {
				t.Fatalf("plan %d lasts %v, and has %+v", number, p.Length, f)
			}
			kinds[f.Kind] = true
			overlap = overlap || i > 0 && f.At < p.Faults[i-1].At+p.Faults[i-1].For
			if f.Busiest {
				aimed++
			}
		}
		for style, has := range map[string]bool{
			"overlap": overlap, "come in turn": !overlap, "are of one kind": len(kinds) == 1, "are of many kinds": len(kinds) > 3,
			"all strike the busiest node": aimed == len(p.Faults), "never aim at it": aimed == 0,
		} {
			if has && len(p.Faults) >= 8 {
				styles[style]++
			}
		}
	}
	if len(styles) != 6 || slices.Min(slices.Collect(maps.Values(styles))) < plans/10 {
		t.Errorf("of %d plans, these many have eight faults or more that: %v", plans, styles)
	}
}
