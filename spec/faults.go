package spec

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A Kind is a class of step.
type Kind = step.Kind

// The kinds of step. Those marked "allowed" happen only under [System.Allow].
const (
	Deliver     = step.Deliver     // a message or notice is handled
	Timer       = step.Timer       // a timer fires
	Request     = step.Request     // a client makes a call that it need not make
	FollowUp    = step.FollowUp    // a client makes a call that it must make, such as a release
	Tick        = step.Tick        // time passes
	Move        = step.Move        // allowed: a host leaves its cell or address
	Join        = step.Join        // a host that moved arrives
	Disconnect  = step.Disconnect  // allowed: a host goes offline
	Reconnect   = step.Reconnect   // it comes back
	Doze        = step.Doze        // allowed: a host in a cell sleeps until its next event
	NodeFail    = step.NodeFail    // allowed: a node loses all but its synced storage
	NodeRecover = step.NodeRecover // its constructor runs again
	LinkFail    = step.LinkFail    // allowed: a link or route fails
	LinkRecover = step.LinkRecover // it works again
	Drop        = step.Drop        // allowed: a datagram is lost
	Duplicate   = step.Duplicate   // allowed: a datagram is handled and stays in flight
	Pause       = step.Pause       // allowed: a process stops while time goes on
	Resume      = step.Resume      // it goes on
	NodeStart   = step.NodeStart   // a node of [System.StartLater] starts
	NodeLeave   = step.NodeLeave   // allowed: a node handles [Departing], and is gone for good
)

// nodeFaults holds the kinds of fault that every network has.
var nodeFaults = semantics.KindsOf(NodeFail, Pause, NodeLeave)

// networksWith says which networks have each of the other kinds.
var networksWith = map[Kind]string{
	Move: "declare Cellular, or Datagram with Addresses", Disconnect: "declare Cellular, or Datagram with Addresses",
	Doze: "declare Cellular", Drop: "declare Datagram", Duplicate: "declare Datagram",
}

// allowance is one call of [System.Allow].
type allowance struct {
	kind  Kind
	nodes []ID // all if empty
}

// Allow turns on a kind of fault or move, at the given nodes or else at all. It
// declares the budget as a parameter, such as "node-failures", with defaults for
// a search and for random runs, and returns it. A budget is for one whole run,
// except that of [Request], which is for each client.
func (s *System) Allow(kind Kind, check, fuzz int, nodes ...ID) int {
	name := kind.Budget()
	s.require(name != "", "%s steps have no budget to allow", kind)
	s.require(kind != Request || len(nodes) == 0, "the budget of requests is for every client, so it takes no nodes")
	count := s.Budget(name, check, fuzz)
	switch {
	case kind == Request:
		s.requests = &count
	case count != 0:
		s.allowances = append(s.allowances, allowance{kind, nodes})
		s.limit(name, count, kind)
	}
	return count
}

// Cap declares a budget that several kinds of step draw on together, over and
// above their own, and returns it. For [Request] it counts all clients.
func (s *System) Cap(name string, check, fuzz int, kinds ...Kind) int {
	s.require(len(kinds) > 0, "the cap %q names no kind of step", name)
	for _, kind := range kinds {
		s.require(kind.Budget() != "", "%s steps cannot be capped; to make a search end, use a parameter, a Counter or a Capacity", kind)
	}
	count := s.Budget(name, check, fuzz)
	s.limit(name, count, kinds...)
	if !slices.Contains(kinds, Request) {
		s.core.FaultCaps = append(s.core.FaultCaps, name)
	}
	return count
}

func (s *system) limit(name string, count int, kinds ...Kind) {
	if count != Endless {
		s.core.Budgets = append(s.core.Budgets, semantics.Budget{Name: name, Kinds: semantics.KindsOf(kinds...), Count: count})
	}
}

func (s *system) finishFaults() {
	for _, a := range s.allowances {
		s.require((s.network.faults() | nodeFaults).Has(a.kind),
			"%s are allowed, but this network has none: %s", a.kind.Budget(), networksWith[a.kind])
		s.core.Faults |= semantics.KindsOf(a.kind)
		for _, at := range s.sitesOf(a.nodes) {
			at.can |= semantics.KindsOf(a.kind)
		}
	}
}
