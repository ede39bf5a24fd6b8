package spec

import (
	"fmt"
	"slices"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/canon"
)

// Forget takes messages off the [Persistent] links of a [System.Datagram] network
// once they are useless, so that runs which differ only in old messages reach one
// state. On other links it does nothing.
//
// A message is useless if handling it would change nothing and send nothing, now
// and ever after: mind what a crash undoes, and who may take over a host's address
// (see [Local.Spared]). The function is asked only about a node that is up. Nothing
// checks its answer, so results repeat the text.
func (s *System) Forget(text string, useless func(at Local, message Event) bool) {
	net, ok := s.network.(*datagram)
	s.require(ok && net.useless == nil, "Forget must be called once, after Datagram")
	s.require(text != "" && useless != nil, "Forget needs both a text and a function")
	if s.discipline != Persistent {
		return
	}
	s.core.Assumptions = append(s.core.Assumptions, text)
	who := fmt.Sprintf("the rule %q", text)
	net.useless = func(n *nodePart, v *automata.Value) bool {
		defer automata.Blame(who)
		return n.node != nil && useless(Local{n}, v.Get())
	}
	s.late = append(s.late, func() {
		place := &site{system: s.system}
		net.ledger = s.member("network", "address", func() automata.Part { return &ledger{site: place} })
	})
}

// Widen lets a search treat many sets of old messages as one. It must follow
// [System.Forget], and like that it acts only on [Persistent] links.
//
// If standIns returns any messages, they take the place of the one that was sent,
// and come from "network". The first must do just what that one would: so messages
// that differ only in their senders become one. Nothing checks that, so results
// repeat the text. The rest may be any, such as every lower acknowledgement. They
// only add runs, and no run has to deliver them, so they can hide no violation.
func (s *System) Widen(text string, standIns func(message Event) []Event) {
	s.require(text != "" && standIns != nil, "Widen needs both a text and a function")
	if s.discipline != Persistent {
		return
	}
	net, ok := s.network.(*datagram)
	s.require(ok && net.useless != nil && net.standIns == nil, "Widen must be called once, after Forget")
	s.core.Assumptions = append(s.core.Assumptions, text)
	net.standIns = blamed(text, standIns)
}

// widen gives keep a message, or else each of its stand-ins.
func (d *datagram) widen(item automata.Item, s *automata.Step, keep func(automata.Item)) {
	var standIns []Event
	if d.standIns != nil && ID(item.From) != d.ledger {
		standIns = d.standIns(item.Value.Get())
	}
	if len(standIns) == 0 {
		keep(item)
	}
	for i, message := range standIns {
		owed := len(s.Owed)
		item.From, item.Value = int32(d.ledger), s.Runner.Freeze(message)
		if keep(item); i > 0 {
			s.Owed = s.Owed[:owed]
		}
	}
}

// Spared reports whether no step of the given kinds can happen here any more. It
// knows of [NodeFail], [Move] and [Disconnect], and only under [System.Forget].
func (l Local) Spared(kinds ...Kind) bool {
	return !slices.ContainsFunc(kinds, func(k Kind) bool { return !l.part.over.Has(k) })
}

// forget runs after each of a node's moves.
func (n *nodePart) forget(kind Kind, s *automata.Step) {
	if net, ok := n.site.system.network.(*datagram); ok && net.useless != nil {
		if automata.KindsOf(NodeFail, Move, Disconnect, Join, Reconnect).Has(kind) {
			s.Hand(int(net.ledger), automata.Item{Tag: itemTaken, N: int32(kind)})
		}
		net.prune(n)
	}
}

func (d *datagram) prune(n *nodePart) {
	n.inbox = slices.DeleteFunc(n.inbox, func(e envelope) bool { return d.useless(n, e.value) })
}

// A ledger tells each node and address when a kind of step is over. All that it
// holds follows from the budgets and the hosts, so it adds no state to a search.
type ledger struct {
	automata.Passive
	site *site
	left []int // by budget
	away int   // hosts without an address
}

func (l *ledger) Boot(s *automata.Step) {
	for _, b := range l.site.system.core.Budgets {
		l.left = append(l.left, b.Count)
	}
	l.announce(s)
}

func (l *ledger) Receive(item automata.Item, s *automata.Step) {
	if item.Tag != itemTaken {
		return
	}
	kind := Kind(item.N)
	l.away += one(kind == Move || kind == Disconnect) - one(kind == Join || kind == Reconnect)
	for i, b := range l.site.system.core.Budgets {
		l.left[i] -= one(b.Kinds.Has(kind))
	}
	l.announce(s)
}

func (l *ledger) announce(s *automata.Step) {
	sys := l.site.system
	over := ^sys.core.Faults
	for i, b := range sys.core.Budgets {
		if l.left[i] <= 0 {
			over |= b.Kinds
		}
	}
	over &= automata.KindsOf(NodeFail, Move, Disconnect)
	if over.Has(Move) && over.Has(Disconnect) && l.away == 0 {
		over |= automata.KindsOf(Join)
	}
	for i, at := range sys.sites {
		if at != nil {
			s.Hand(i, automata.Item{Tag: itemOver, N: int32(over | automata.KindsOf(NodeFail, Move, Disconnect)&^at.can)})
		}
	}
	for _, at := range sys.network.(*datagram).addresses {
		s.Hand(int(at), automata.Item{Tag: itemOver, N: int32(over)})
	}
}

func (*ledger) Show() []canon.Field { return nil }
