package spec

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/canon"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
)

// Restrict lets steps of the given kinds happen only when allowed, which may read
// the whole state. It narrows what every verdict covers, so results repeat its text.
//
// A crash in the middle of a handler must be allowed both as a [NodeFail] and as
// the step that it interrupts, each in the state before that step.
func (s *System) Restrict(text string, allowed func(State, Occasion) bool, kinds ...Kind) {
	s.require(len(kinds) > 0, "the restriction %q names no kind of step", text)
	s.core.Assumptions = append(s.core.Assumptions, text)
	s.core.Restricted = true
	who := fmt.Sprintf("the restriction %q", text)
	s.guards = append(s.guards, guard{semantics.KindsOf(kinds...), func(v semantics.View, t semantics.Task) (allows bool) {
		defer semantics.Blame(who)
		n, ok := v.At(t.Automaton).(*nodeAutomaton)
		if !ok || !t.Midway {
			return !ok || allowed(State{view: v}, occasion(n, t.Label, false))
		}
		askOfCrash(n, func(seen *nodeAutomaton) {
			allows = allowed(State{view: semantics.ViewFrom(viewWith{v, seen})}, occasion(seen, t.Label, false))
		})
		return allows
	}})
}

// askOfCrash puts a question about a crash in the middle of a step to the user's
// code. A node that crashes in its constructor is up, but has no struct yet. A
// question that reads the struct panics, and is left without an answer.
func askOfCrash(n *nodeAutomaton, ask func(*nodeAutomaton)) {
	if n.node != nil {
		ask(n)
		return
	}
	starting := *n
	starting.starting = true
	defer func() {
		if defect, ok := recover().(*semantics.Defect); ok {
			panic(defect)
		}
	}()
	ask(&starting)
}

// A viewWith is a view in which one node stands in for its own automaton.
type viewWith struct {
	semantics.View
	node *nodeAutomaton
}

func (v viewWith) Open(automaton int, whole bool) semantics.Automaton {
	read := v.At
	if whole {
		read = v.Whole
	}
	original := read(automaton) // so that a search notes what was read
	if automaton == v.node.id() {
		return v.node
	}
	return original
}

// A guard can hold back the steps of some kinds.
type guard struct {
	kinds  semantics.Kinds
	allows func(semantics.View, semantics.Task) bool
}

func (s *system) finishGuards() {
	for _, g := range s.guards {
		s.core.Guarded |= g.kinds
	}
	allows := func(v semantics.View, t semantics.Task) bool {
		for _, g := range s.guards {
			if g.kinds.Has(t.Kind) && !g.allows(v, t) {
				return false
			}
		}
		return true
	}
	s.core.Guard = func(v semantics.View, t semantics.Task) bool {
		return allows(v, t) && (!t.Midway || allows(v, semantics.Task{Automaton: t.Automaton, Label: t.Whole()}))
	}
}

// AssumeLongTimeouts lets a timer fire only when no message is waiting to be handled,
// but for those at a paused node or on a route that is down. If examples are
// given, that goes only for timers of their types. Results repeat this assumption.
func (s *System) AssumeLongTimeouts(examples ...Event) {
	text, types := "timeouts are long", make([]reflect.Type, len(examples))
	for i, example := range examples {
		types[i] = reflect.TypeOf(example)
		text += [...]string{" for ", ", "}[min(i, 1)] + canon.TypeName(example)
	}
	s.core.Assumptions = append(s.core.Assumptions, text+": such a timer fires only when nothing is in flight")
	s.late = append(s.late, func() {
		s.require(s.discipline != Persistent, "timeouts cannot be long on persistent links, where messages stay in flight for ever")
	})
	s.guards = append(s.guards, guard{semantics.KindsOf(Timer), func(v semantics.View, t semantics.Task) bool {
		if len(types) > 0 && !slices.Contains(types, reflect.TypeOf(t.Value.Get())) {
			return true
		}
		for l := range (State{view: v}).Nodes() {
			n := l.automaton
			if !n.paused && slices.ContainsFunc(n.inFlight(), func(e envelope) bool { return !s.network.holds(n, ID(e.from)) }) {
				return false
			}
		}
		return true
	}})
}
