package spec

import (
	"cmp"
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
)

// A Reorderer keeps IDs in an order that carries no meaning, as a sorted set
// does. To test whether nodes are interchangeable, a search exchanges their IDs
// throughout a copy of a state, and then calls Reorder on each value in it that
// has the method. Without it, such a state just gets searched in full.
type Reorderer interface{ Reorder() }

// finishClasses keeps the groups of nodes that the network treats alike.
func (s *system) finishClasses() {
	_, wired := s.network.(graph)
	if wired || slices.ContainsFunc(s.core.Members, func(m semantics.Member) bool { return m.Role == "address" }) {
		s.core.Classes = nil
	}
	c, _ := s.network.(cellular) // a station that restarts hears of its hosts in the order of their IDs
	ordersHosts := slices.ContainsFunc(c.stations, func(id ID) bool { return s.sites[id].can.Has(NodeFail) })
	s.core.Classes = slices.DeleteFunc(s.core.Classes, func(class []int) bool {
		if len(class) < 2 || ordersHosts && s.sites[class[0]].mobile {
			return true
		}
		return slices.ContainsFunc(class, func(id int) bool { return !s.declaredAlike(class[0], id) })
	})
}

// declaredAlike reports whether two nodes have the same role and faults, and both or neither have a client.
func (s *system) declaredAlike(a, b int) bool {
	one, other := s.sites[a], s.sites[b]
	sameFaults := one.can == other.can && one.mortal == other.mortal
	return s.core.Members[a].Role == s.core.Members[b].Role && sameFaults && (one.client == nil) == (other.client == nil)
}

// Renamed returns the site that takes this one's place.
func (at *site) Renamed(swap semantics.Swap, _ semantics.Runner) any {
	if at.construct == nil { // it is a monitor's
		return at
	}
	return at.image(swap)
}

func (at *site) image(swap semantics.Swap) *site { return at.system.sites[swap.Of(int(at.id))] }

// Renamed renames the ends of links, and restores the order of all that is kept sorted.
func (n *nodeAutomaton) Renamed(swap semantics.Swap, r semantics.Runner) any {
	for i := range n.inbox {
		n.inbox[i].from = int32(swap.Of(int(n.inbox[i].from)))
	}
	slices.SortStableFunc(n.inbox, func(a, b envelope) int {
		if a.from != b.from || n.site.system.discipline == FIFO {
			return cmp.Compare(a.from, b.from)
		}
		return r.Compare(a.value, b.value)
	})
	n.timers.sort(r)
	return n
}

func (set idSet) Reorder() { slices.Sort(set) }

func (cs claims) Reorder() {
	slices.SortFunc(cs, func(a, b claim) int { return cmp.Compare(a.client, b.client) })
}

func (ts tallies) Reorder() {
	slices.SortFunc(ts, func(a, b tally) int { return cmp.Compare(a.client, b.client) })
}

// Reorder puts the calls that share a stamp back in the order of their nodes.
func (h *history) Reorder() {
	slices.SortStableFunc(h.operations, func(a, b operation) int { return cmp.Or(cmp.Compare(a.call, b.call), cmp.Compare(a.node, b.node)) })
}
