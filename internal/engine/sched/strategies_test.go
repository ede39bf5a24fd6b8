package sched

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/testkit/toy"
	"github.com/roamcheck/roamcheck/spec"
)

// chatter is six nodes that each tell all others of every timeout, and may crash.
func chatter() spec.Model {
	return toy.Model(func(s *spec.System) {
		s.Nodes("n", 6, toy.New(func(ctx spec.Context, _ *toy.Node, event spec.Event) {
			if event == "news" {
				return
			}
			ctx.SetTimer(0, event)
			for peer := range spec.ID(6) {
				if peer != ctx.Self() {
					ctx.Send(peer, "news")
				}
			}
		}, "speak"))
		s.Allow(spec.NodeFail, 0, spec.Endless)
		toy.Never(s, toy.Done)
	})
}

// booted returns a run of a model that has taken no step, under the given filters.
func booted(t *testing.T, model spec.Model, filters ...Filter) *Run {
	t.Helper()
	r := schedulerOf(t, model).run
	r.reset(0)
	r.filters = filters
	r.boot(r.choose, true)
	return r
}

// taken lets a strategy take steps, and returns them.
func taken(r *Run, s Strategy, steps int) (tasks []semantics.Task) {
	before := r.Steps()
	r.advance(s, steps)
	for _, e := range r.log[before:] {
		tasks = append(tasks, e.task)
	}
	return tasks
}

func count(tasks []semantics.Task, matches func(semantics.Task) bool) int {
	return len(slices.DeleteFunc(slices.Clone(tasks), func(t semantics.Task) bool { return !matches(t) }))
}

func isKind(kind spec.Kind) func(semantics.Task) bool {
	return func(t semantics.Task) bool { return t.Kind == kind }
}

// plain returns weights under which timers have the given weight, and all else 1.
func plain(timer float64) *weights {
	w := &weights{}
	for kind := range w.byKind {
		w.byKind[kind] = 1
	}
	w.byKind[spec.Timer] = timer
	return w
}

func TestEnabledSetAgreesWithItsLists(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	set := newEnabledSet(4)
	for range 2000 {
		labels := make([]semantics.Label, rng.IntN(6))
		for i := range labels {
			labels[i] = semantics.Label{Kind: spec.Kind(rng.IntN(3)), Peer: int32(i)}
		}
		set.set(rng.IntN(4), labels)
		found := map[semantics.Task]bool{}
		for kind := range spec.Kind(3) {
			for i := range set.count(kind) {
				task := set.task(kind, i)
				found[task] = true
				if task.Kind != kind || !set.kinds.Has(kind) {
					t.Fatalf("%v is listed under %v", task, kind)
				}
			}
		}
		if all := len(slices.Concat(set.labels...)); len(found) != all || set.size != all {
			t.Fatalf("%d labels, %d slots, and the size is %d", all, len(found), set.size)
		}
	}
}

func TestWeightsInjectNoFaultAndFavourHeavyKinds(t *testing.T) {
	slow := taken(booted(t, chatter()), plain(0.001), 600)
	hasty := taken(booted(t, chatter()), plain(100), 600)
	if count(slow, isKind(spec.Timer)) > 110 || count(hasty, isKind(spec.Timer)) < 400 || count(slices.Concat(slow, hasty), isKind(spec.NodeFail)) > 0 {
		t.Errorf("slow timers fired %d times, and hasty ones %d", count(slow, isKind(spec.Timer)), count(hasty, isKind(spec.Timer)))
	}
}

func TestFaultsComeAtTheirRateAndInsideHandlersToo(t *testing.T) {
	f := &faults{next: plain(1), kinds: semantics.KindsOf(spec.NodeFail), total: 0.1, local: true}
	f.rates[spec.NodeFail] = 0.1
	tasks := taken(booted(t, chatter()), &orUniform{f}, 2000)
	crashes := count(tasks, isKind(spec.NodeFail))
	midway := count(tasks, func(t semantics.Task) bool { return t.Midway })
	if crashes < 140 || crashes > 260 || midway == 0 || midway > crashes/2 {
		t.Errorf("%d crashes, of which %d were inside a handler", crashes, midway)
	}
}

// scribe is a node that reports each of its timeouts, and only then stores it.
func scribe() spec.Model {
	return toy.Model(func(s *spec.System) {
		s.Node("n", toy.New(func(ctx spec.Context, _ *toy.Node, event spec.Event) {
			ctx.SetTimer(0, event)
			if event == "write" {
				ctx.Emit("written")
				*spec.Storage(ctx, 0)++
				ctx.Sync()
			}
		}, "write", 1, 2, 3, 4, 5, 6, 7, 8, 9))
		s.Allow(spec.NodeFail, 0, 5)
		toy.Never(s, toy.Done)
	})
}

func TestCrashPointsSpendTheirCrashesBetweenTwoEffects(t *testing.T) {
	r := booted(t, scribe())
	var points crashPoints
	points.draw(r)
	points.armed[crashPoint{reflect.TypeOf(""), effectShape{semantics.Emit, reflect.TypeOf("")}, effectShape{semantics.Store, reflect.TypeOf(new(0))}}] = true
	r.pickCrash = points.pick
	tasks := taken(r, plain(1), 2000)
	writes := count(tasks, func(t semantics.Task) bool { return t.Midway && t.Value.Get() == "write" })
	if crashes := count(tasks, isKind(spec.NodeFail)); crashes != 5 || writes != 5 {
		t.Errorf("%d crashes of a budget of 5, and %d of them in a write", crashes, writes)
	}
}

func TestRestartsFollowAStepThatSentSomething(t *testing.T) {
	r := booted(t, chatter())
	injector := faults{next: plain(1), restarts: &restarts{}}
	crashes := 0
	for range 20 {
		injector.restarts.draw(r)
		taken(r, &injector, 100)
	}
	for i, e := range r.log[:r.Steps()-1] {
		if e.task.Kind != spec.NodeFail {
			continue
		}
		crashes++
		before, after := r.log[i-1].task, r.log[i+1].task
		if before.Value.Get() == "news" || before.Automaton != e.task.Automaton || after.Kind != spec.NodeRecover {
			t.Fatalf("the crash at step %d falls between %v and %v", i, r.system.Action(before, nil), r.system.Action(after, nil))
		}
	}
	if crashes == 0 {
		t.Error("no node crashed")
	}
}

func TestCascadeEndsBeforeTheNextBeginsAndMissesSomeNodes(t *testing.T) {
	r := booted(t, chatter())
	c := &cascades{next: plain(1e9), faults: &faults{}}
	c.draw(r)
	c.lateness = 0
	c.suspension = 0
	c.resumption = 0
	c.restless = false
	reached := map[int]int{} // how many cascades reached so many nodes
	deliveries := 0
	for _, task := range taken(r, c, 400)[1:] {
		if task.Kind == spec.Deliver {
			deliveries++
		} else {
			reached[deliveries]++
			deliveries = 0
		}
	}
	if reached[3] < 50 || reached[5] == 0 || reached[0] == 0 {
		t.Errorf("most cascades should reach three others, which make a bare majority: %v", reached)
	}
}

func TestRareShapesCountForMore(t *testing.T) {
	var r rarity
	r.reset()
	var common float64
	for range 99 {
		common = r.count(shape{kind: 1})
	}
	if rare := r.count(shape{kind: 2}); common != 1 || rare != 50 {
		t.Errorf("a common shape counts %v, and a rare one %v", common, rare)
	}
}

func TestDelayHidesItsStepUntilItEnds(t *testing.T) {
	d := &delays{next: plain(1)}
	r := booted(t, chatter(), d)
	d.active = []delay{{Task: semantics.Task{Automaton: 0}, extent: wholeAutomaton, until: 100}}
	d.concerned = bitOf(0)
	r.refilter(0)
	first := slices.IndexFunc(taken(r, d, 200), func(t semantics.Task) bool { return t.Automaton == 0 })
	if first < 100 {
		t.Errorf("the delayed node first moved in step %d", first)
	}
}

func TestBurstDeliversWhatTheLastStepSent(t *testing.T) {
	r := booted(t, chatter())
	speaker := taken(r, plain(1), 1)[0].Automaton
	for _, task := range taken(r, &bursts{next: plain(1e9), left: 5}, 5) {
		if task.Kind != spec.Deliver || int(task.Peer) != speaker {
			t.Errorf("the burst took %v", task)
		}
	}
}

func TestFocusLetsOnlyAFewNodesStartAnything(t *testing.T) {
	tasks := taken(booted(t, chatter(), &focus{width: 2}), Uniform(), 500)
	outside := func(t semantics.Task) bool { return t.Automaton >= 2 }
	if count(tasks, outside) == 0 || count(tasks, func(t semantics.Task) bool { return outside(t) && t.Kind != spec.Deliver }) > 0 {
		t.Error("the nodes outside the focus must handle messages, and do nothing else")
	}
}

func TestBiasRepeatsAnAnswerUntilItEnds(t *testing.T) {
	r := booted(t, chatter())
	usual := func(b *bias) (n int) {
		for range 100 {
			if b.Choose(r, 10) == 7 {
				n++
			}
		}
		return n
	}
	if during, after := usual(&bias{until: 1, answer: 7}), usual(&bias{answer: 7}); during < 90 || after > 30 {
		t.Errorf("the usual answer came %d times under the bias, and %d after it", during, after)
	}
}

func TestPartitionHoldsMessagesBackAndLosesNone(t *testing.T) {
	p := &partition{sides: []side{left, left, right, right, right, both}}
	r := booted(t, chatter(), p)
	crosses := func(t semantics.Task) bool {
		return t.Kind == spec.Deliver && t.Automaton < 2 && t.Peer >= 2 && t.Peer < 5
	}
	if count(taken(r, plain(0.1), 300), crosses) > 0 {
		t.Error("a message crossed the partition")
	}
	p.end(r)
	if count(taken(r, plain(1e-9), 20), crosses) == 0 {
		t.Error("no message was waiting")
	}
}

func TestFrozenNodeDoesNothingAndThenActsAlone(t *testing.T) {
	f := &freeze{}
	r := booted(t, chatter(), f)
	f.begin(r)
	own := func(t semantics.Task) bool { return t.Automaton == f.node }
	if count(taken(r, plain(0.1), 100), own) > 0 {
		t.Error("the frozen node moved")
	}
	f.end(r)
	if n := count(taken(r, f, 10), own); n != 10 {
		t.Errorf("the woken node took %d steps of 10", n)
	}
}

func TestStepThatWasHeldBackReturnsWhenAnotherNodeChanges(t *testing.T) {
	model := toy.Model(func(s *spec.System) {
		s.Nodes("n", 5, toy.New(func(_ spec.Context, n *toy.Node, _ spec.Event) { n.Done = true }, "go"))
		s.Restrict("the nodes go in order", func(state spec.State, o spec.Occasion) bool {
			return o.Node.ID() == 0 || toy.At(state, o.Node.ID()-1).Done
		}, spec.Timer)
		s.Sometimes("done", toy.Done)
	})
	for _, s := range []Strategy{plain(1), Uniform()} {
		if tasks := taken(booted(t, model), s, 10); len(tasks) != 5 {
			t.Errorf("%T took %v", s, tasks)
		}
	}
}
