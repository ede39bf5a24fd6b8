package runner

import (
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/plan"
	"github.com/roamcheck/roamcheck/internal/program/wire"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

var cluster = spec.Model{Name: "cluster", Build: func(s *spec.System) {
	s.Register(program.Nodes(s, "n", s.Int("nodes", spec.Size{Check: 5, Min: 2, Max: 5}), func(*program.Process) {}))
}}

// crowded returns a case with twenty calls and ten resets, and with the given faults after those.
func crowded(t *testing.T, last ...plan.Fault) Case {
	t.Helper()
	sys, err := record.Compile(cluster, spec.Large, nil)
	if err != nil {
		t.Fatal(err)
	}
	p := plan.Plan{Seed: 1000, Length: 10 * time.Second, Preemption: time.Millisecond}
	for i := range time.Duration(20) {
		p.Calls = append(p.Calls, plan.Call{Node: "n4", At: i * time.Second / 2, Choice: uint8(i)})
	}
	for i := range time.Duration(10) {
		p.Faults = append(p.Faults, plan.Fault{Kind: plan.Reset, Node: "n3", Peer: "n4", At: i * time.Second / 2})
	}
	p.Faults = append(p.Faults, last...)
	return Case{System: sys, Plan: p}
}

// siteOf stands for the place at which a freeze strikes, which moves with the faults before it.
func siteOf(p plan.Plan, index int) uint32 {
	if f := p.Faults[index]; f.Site != 0 || f.Kind != plan.Freeze {
		return f.Site
	}
	return uint32(100 + index)
}

// shrunk shrinks a case with no child process. A run fails for the reason that judge gives, unless that is "".
func shrunk(t *testing.T, c Case, judge func(plan.Plan) string) *Run {
	t.Helper()
	play := func(c Case) (*Run, error) {
		report := &wire.Report{Time: c.Plan.Length, Work: 10_000}
		for i, f := range c.Plan.Faults {
			report.Struck = append(report.Struck, wire.Strike{Index: i, At: f.At, Site: siteOf(c.Plan, i)})
		}
		if reason := judge(c.Plan); reason != "" {
			report.Failure = &wire.Failure{Property: semantics.WellBehaved, Reason: reason}
		}
		return &Run{Case: c, Report: report}, c.Plan.Check()
	}
	failed, err := play(c)
	if err != nil || failed.Failure == nil {
		t.Fatalf("the case does not fail at first: %v", err)
	}
	s := &shrinker{ctx: t.Context(), model: cluster, play: play, best: failed}
	return s.shrink()
}

func panicsIf(condition bool) string {
	if condition {
		return "n0 panics: no"
	}
	return ""
}

func hasCrash(p plan.Plan) bool {
	return slices.ContainsFunc(p.Faults, func(f plan.Fault) bool { return f.Kind == plan.Crash })
}

var crash = plan.Fault{Kind: plan.Crash, Node: "n4", At: 6 * time.Second, For: time.Second, Pick: 7}

func TestShrinkingLeavesOnlyWhatTheFailureNeeds(t *testing.T) {
	c := crowded(t, crash)
	run := shrunk(t, c, func(p plan.Plan) string {
		return panicsIf(hasCrash(p) && slices.ContainsFunc(p.Calls, func(c plan.Call) bool { return c.Choice == 3 }))
	})
	p := run.Plan
	if len(p.Faults) != 1 || len(p.Calls) != 1 || p.Length > 10*time.Millisecond || p.Preemption != 0 {
		t.Fatalf("it left %+v", p)
	}
	if nodes := run.System.Settings()["nodes"]; nodes != "2" || p.Faults[0].Node > "n1" || p.Calls[0].Node != p.Faults[0].Node {
		t.Errorf("it left %s nodes, and %+v", nodes, p)
	}
	if !reflect.DeepEqual(c.Plan, crowded(t, crash).Plan) {
		t.Error("it changed the plan that it was given")
	}
}

func TestFreezeKeepsItsPlaceInTheCode(t *testing.T) {
	c := crowded(t, plan.Fault{Kind: plan.Freeze, Node: "n0", At: 6 * time.Second, After: 30, For: time.Second})
	wanted := siteOf(c.Plan, 10)
	run := shrunk(t, c, func(p plan.Plan) string {
		return panicsIf(len(p.Faults) > 0 && siteOf(p, len(p.Faults)-1) == wanted)
	})
	if len(run.Plan.Faults) != 1 {
		t.Errorf("it left %+v", run.Plan.Faults)
	}
}

func TestFaultsThatOnlyLedToARareScheduleGo(t *testing.T) {
	run := shrunk(t, crowded(t, crash), func(p plan.Plan) string {
		return panicsIf(hasCrash(p) && (len(p.Faults) == 11 || p.Seed == 1100))
	})
	if len(run.Plan.Faults) != 1 {
		t.Errorf("it left %+v", run.Plan.Faults)
	}
}

func TestShrinkingKeepsToOneKindOfDefect(t *testing.T) {
	run := shrunk(t, crowded(t, crash), func(p plan.Plan) string {
		if hasCrash(p) {
			return "n0 panics: no"
		}
		return "n0 exits: no"
	})
	if len(run.Plan.Faults) != 1 || !hasCrash(run.Plan) {
		t.Errorf("it left %+v", run.Plan.Faults)
	}
}

func TestShrinkingEndsIfNoRunCanBeMade(t *testing.T) {
	failed := &Run{Case: crowded(t), Report: &wire.Report{Failure: &wire.Failure{}}}
	s := &shrinker{ctx: t.Context(), model: cluster, best: failed, play: func(Case) (*Run, error) { return nil, errors.New("no room") }}
	if s.shrink() != failed {
		t.Error("the result is not the run that failed")
	}
}
