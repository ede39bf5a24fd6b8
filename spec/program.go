package spec

import (
	"fmt"
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
)

// finishPrograms completes a system whose nodes package program has declared.
// Their packets travel in a simulated kernel, so a network that the model has
// declared only says how, and gives way to one that carries nothing.
func (s *system) finishPrograms() {
	programs := s.core.Programs
	_, isDatagram := s.network.(*datagram)
	_, isRouted := s.network.(routed)
	s.require(isDatagram || isRouted, "programs have a network of their own, on which each can reach all others: declare no Graph and no Cellular")
	programs.Ordered = isDatagram && s.discipline == FIFO
	s.network = standIns{}
	s.finishFaults()
	s.guards = slices.DeleteFunc(s.guards, func(g guard) bool { return g.kinds.Has(Reconnect) && g.kinds.Has(Join) })
	if s.timing != nil {
		programs.MaxDelay = s.timing.MaxDelay
		programs.MaxPause = s.timing.MaxPause
		programs.Drift = s.timing.Drift
		programs.SeesTime = len(s.timedMonitors) > 0
	}
	if s.requests != nil {
		programs.Requests = *s.requests
	}
	someMobile := slices.ContainsFunc(s.sites, func(at *site) bool { return at != nil && at.mobile })
	var goals []semantics.Goal
	for _, at := range s.sites {
		if at == nil {
			continue
		}
		i := slices.IndexFunc(programs.Nodes, func(p semantics.Program) bool { return p.Automaton == int(at.id) })
		s.require(i >= 0, "%s is a handler, and a model cannot have both handlers and programs", at.name)
		if someMobile && !at.mobile {
			at.can &^= semantics.KindsOf(Move, Disconnect)
		}
		at.mobile = false
		programs.Nodes[i].Faults = at.can
		programs.Nodes[i].HasClient = at.client != nil
		goals = append(goals, answered(at))
	}
	for i := range s.core.Properties { // a goal must be met within a time, and fairness plays no part
		s.core.Properties[i].Assumptions = nil
	}
	s.claim(semantics.Property{Name: semantics.Progress, Claim: "once faults have ended, calls are answered", Form: semantics.LeadsTo, Goals: goals})
}

// answered is the goal that a node's client of a [System.Service] does not wait.
func answered(at *site) semantics.Goal {
	return semantics.Goal{Waiter: int(at.id), Text: fmt.Sprintf("%s does not answer its client", at.name), Done: func(v semantics.View) bool {
		c, serves := Local{automaton: v.At(int(at.id)).(*nodeAutomaton)}.Client().(*caller)
		return !serves || !c.waiting
	}}
}

// standIns is the network of the automata that stand in for programs.
type standIns struct{ routed }

func (standIns) faults() semantics.Kinds {
	return semantics.KindsOf(LinkFail, Drop, Duplicate, Move, Disconnect)
}

// started refuses every engine but the one that runs the programs themselves.
func (standIns) started(n *nodeAutomaton, s *semantics.Step, _ bool) {
	if n.site.system.core.Programs.Called == nil {
		s.Defect = &semantics.Defect{Text: "its nodes are programs, which cannot be taken through steps one by one: make random runs, with Fuzz or Verify", Refused: true}
	}
}

func (standIns) enabled(_ *nodeAutomaton, labels []semantics.Label) []semantics.Label { return labels }

func (standIns) move(n *nodeAutomaton, a semantics.Label, s *semantics.Step) {
	switch {
	case a.Kind == Tick:
		s.Announce(semantics.Signal{Tag: inputElapsed, From: semantics.Nobody, Value: a.Value})
	case a.Value == nil:
		n.Take(label(NodeFail), s)
	case a.Value.Get() == semantics.Departure{}:
		n.presence = gone
		n.stop(s, false)
	default:
		n.handle(s, a.Value)
	}
}
