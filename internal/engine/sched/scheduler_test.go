package sched

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/roamcheck/roamcheck/impl/cellular"
	"github.com/roamcheck/roamcheck/impl/messaging"
	"github.com/roamcheck/roamcheck/impl/tracking"
	"github.com/roamcheck/roamcheck/internal/engine/memo"
	"github.com/roamcheck/roamcheck/internal/engine/record"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/testkit/toy"
	"github.com/roamcheck/roamcheck/spec"
)

func compiled(t *testing.T, model spec.Model) *semantics.System {
	t.Helper()
	sys, err := record.Compile(model, spec.Large, nil)
	if err != nil {
		t.Fatal(err)
	}
	return sys
}

func schedulerOf(t *testing.T, model spec.Model) *Scheduler {
	t.Helper()
	sys := compiled(t, model)
	return New(sys, sys.Properties, Options{})
}

// One worker makes many runs, and a run that hangs is made again under a memo.
func TestRunDependsOnNeitherItsRunnerNorEarlierRuns(t *testing.T) {
	for _, model := range []spec.Model{toy.Queue(toy.Server{}, nil), cellular.RingSearch, gossip(5, toy.Done)} {
		sys := compiled(t, model)
		used := New(sys, sys.Properties, Options{})
		for number := range 10 {
			fresh := New(sys, sys.Properties, Options{Runner: memo.New(sys, nil)})
			steps := int(used.Play(1, number).Steps)
			fresh.Play(1, number)
			if diff := cmp.Diff(used.Schedule(steps), fresh.Schedule(steps+1), cmpopts.EquateEmpty()); steps == 0 || diff != "" {
				t.Errorf("%s: run %d is empty, or differs:\n%s", model.Name, number, diff)
			}
		}
	}
}

// A crash at a crash point is made in another way than the replay of its step.
func TestCrashesReplayToTheSameState(t *testing.T) {
	for _, model := range []spec.Model{chatter(), scribe(), tracking.Tree, messaging.Models()[0]} {
		sys, err := record.Compile(model, spec.Small, spec.Settings{"node-failures": "3"})
		if err != nil {
			t.Fatal(err)
		}
		s, replayer := New(sys, nil, Options{}), New(sys, nil, Options{})
		for number := range 30 {
			steps := int(s.Play(1, number).Steps)
			replayer.Follow(s.Schedule(steps))
			want, _ := s.run.World.Key()
			if got, _ := replayer.run.World.Key(); got != want || replayer.run.Steps() != steps {
				t.Errorf("%s: run %d replays to another state", model.Name, number)
			}
		}
	}
}

func TestSharesOfThePlansAddUp(t *testing.T) {
	var byRuns, bySteps int
	for _, p := range plans {
		byRuns += p.byRuns
		bySteps += p.bySteps
	}
	if byRuns != 100 || bySteps != 100 {
		t.Errorf("the shares add up to %d and %d, not to 100", byRuns, bySteps)
	}
}

func TestRunsThatContinueAScheduleSometimesMakeOtherCalls(t *testing.T) {
	s := schedulerOf(t, toy.Model(func(s *spec.System) { s.Register(s.Nodes("n", 1, toy.New(toy.Idle))) }))
	reading := semantics.Schedule{Actions: []spec.Action{{Kind: spec.Request, Node: "n0", What: "Read"}}}
	reads := 0
	for number := range 100 {
		s.Continue(reading, 1, number)
		if s.Schedule(1).Actions[0].What == "Read" {
			reads++
		}
	}
	if reads < 60 || reads > 90 {
		t.Errorf("%d runs of 100 began with the read, where three in four should", reads)
	}
}

func TestFollowTakesTheStepThatIsMostAlike(t *testing.T) {
	type numbered struct{ Serial, Size int }
	s := schedulerOf(t, toy.Model(func(s *spec.System) {
		s.Node("n", toy.New(toy.Idle, numbered{1, 7}, numbered{2, 8}, "other"))
		toy.Never(s, toy.Done)
	}))
	wanted := []spec.Action{
		{Kind: spec.Timer, Node: "n", What: "numbered{Serial: 3, Size: 8}"},
		{Kind: spec.Timer, Node: "n", What: "unlike{Serial: 1, Size: 7}"},
	}
	s.Follow(semantics.Schedule{Actions: wanted})
	if got := s.Schedule(2).Actions; len(got) != 1 || got[0].What != "numbered{Serial: 2, Size: 8}" {
		t.Errorf("it took %v", got)
	}
}
