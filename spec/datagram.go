package spec

import (
	"fmt"
	"slices"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/canon"
)

// Datagram declares a network on which any node can send to any other, and on
// which [Drop] and [Duplicate] may be allowed. A crash is not detected, and a
// message that arrives while its addressee is down is lost. A link failure is a
// partition, which loses what is sent while it lasts: from one peer to a node,
// both ways between them, or between a node and all others.
func (s *System) Datagram(links Discipline) *Datagram {
	net := &datagram{}
	s.connect(net, links)
	return &Datagram{s.system, net}
}

// A Datagram is a network that [System.Datagram] has declared. Its methods add to it.
type Datagram struct {
	s   *system
	net *datagram
}

// Addresses makes hosts mobile on a datagram network, and returns their
// addresses: one for each host to start at, and the spare ones.
//
// A host can be reached only at the address that it last [Entered], which is
// also the sender that others see. After a [Move] or [Disconnect] it takes any
// free address, and gets whatever is still in flight to there.
func (d *Datagram) Addresses(hosts []ID, spare int) []ID {
	s, net := d.s, d.net
	s.require(net.addresses == nil, "Addresses must be called only once")
	net.first = map[ID]ID{}
	for i := range len(hosts) + spare {
		holder := None
		if i < len(hosts) {
			holder = s.site(hosts[i]).id
		}
		place := &site{system: s}
		place.id = s.member(fmt.Sprint("addr", i), "address", func() automata.Part { return &address{site: place, holder: holder} })
		net.addresses = append(net.addresses, place.id)
		if holder != None {
			s.sites[holder].mobile, s.core.Members[holder].Role, net.first[holder] = true, "host", place.id
		}
	}
	s.guards = append(s.guards, guard{automata.KindsOf(Join, Reconnect), func(parts []automata.Part, t automata.Task) bool {
		return parts[t.Peer].(*address).holder == None
	}})
	return slices.Clone(net.addresses)
}

// ParkOneCopy makes an address that nobody holds lose a message if it is keeping
// an equal one from the same sender. Resends to a host that has left then do not
// pile up for ever. Results repeat this assumption.
func (d *Datagram) ParkOneCopy() {
	d.net.oneCopy = true
	d.s.core.Assumptions = append(d.s.core.Assumptions, "an address that nobody holds keeps one copy of a message that is sent again")
}

// Multicast returns a group address. One send to it gives a copy to each of the
// nodes, but for hosts that have no address just then. Each copy fares on its own.
func (d *Datagram) Multicast(name string, nodes []ID) ID {
	members := make([]*site, len(nodes))
	for i, id := range nodes {
		members[i] = d.s.site(id)
	}
	return d.s.member(name, "address", func() automata.Part { return &multicast{members: members} })
}

// AssumeResendsArrive adds this to the fairness of every leads-to property: a
// message that is sent again and again to a running node gets through.
func (s *System) AssumeResendsArrive() { s.core.Lossy = true }

type datagram struct {
	routed
	addresses []ID
	first     map[ID]ID // each host's first address
	oneCopy   bool
}

func (d *datagram) faults() automata.Kinds {
	if d.addresses == nil {
		return automata.KindsOf(Drop, Duplicate, LinkFail)
	}
	return automata.KindsOf(Drop, Duplicate, LinkFail, Move, Disconnect)
}

func (*datagram) holds(*nodePart, ID) bool { return false }

// source is the sender that others see.
func (n *nodePart) source() ID {
	if n.site.mobile {
		return n.at
	}
	return n.site.id
}

// isolated reports whether the node is cut off from all others.
func (n *nodePart) isolated() bool { return n.cut.has(n.site.id) }

func (d *datagram) started(n *nodePart, s *automata.Step, again bool) {
	if n.site.mobile && !again {
		n.at = d.first[n.site.id]
	}
	if n.site.mobile && n.attached() {
		n.handle(s, s.Runner.Freeze(Entered{At: n.at}))
	}
}

func (d *datagram) enabled(n *nodePart, actions []automata.Action) []automata.Action {
	if links := n.site.system.discipline; links != Persistent && (n.can(Drop) || n.can(Duplicate)) {
		for i, e := range n.inbox {
			for _, kind := range [...]Kind{Drop, Duplicate} {
				if n.can(kind) && n.inbox.next(i, links) && (kind == Drop || n.running()) {
					actions = append(actions, automata.Action{Kind: kind, Head: links == FIFO, Peer: e.from, Value: e.value})
				}
			}
		}
	}
	switch {
	case !n.site.mobile || !n.running():
	case n.attached():
		actions = n.roaming(actions)
	default:
		arrival := n.arrival()
		for _, at := range d.addresses {
			arrival.Peer = int32(at)
			actions = append(actions, arrival)
		}
	}
	return d.routed.enabled(n, actions)
}

func (d *datagram) move(n *nodePart, a automata.Action, s *automata.Step) {
	switch a.Kind {
	case Drop:
		i := n.inbox.find(a)
		s.Note(automata.Lost, n.id(), int(a.Peer), a.Value)
		n.inbox = slices.Delete(n.inbox, i, i+1)
	case Move, Disconnect:
		s.Hand(int(n.at), n.item(itemRelease, nil)) // first, so that no last word comes back to the host
		n.leave(s, a.Kind)
		n.inbox.handTo(s, n.at)
		n.at = None
	case Join, Reconnect:
		s.Hand(int(a.Peer), n.item(itemClaim, nil))
		n.enter(s, ID(a.Peer))
	case LinkFail:
		d.partition(n, s)
	default:
		d.routed.move(n, a, s)
	}
}

// partition cuts a node off from all, or from one peer in one or both directions.
func (*datagram) partition(n *nodePart, s *automata.Step) {
	peer := n.site.id
	const fromAll, oneWay, bothWays = 0, 1, 2
	extent := s.Choose(3)
	if extent != fromAll {
		peer = n.choosePeer(s)
	}
	n.cut.put(peer, true)
	switch {
	case peer == n.site.id:
		s.Sayf(n.id(), "is cut off from all others")
	case extent == oneWay || !n.attached():
		s.Sayf(n.id(), "can no longer be reached from %s", n.name(peer))
	case extent == bothWays:
		s.Sayf(n.id(), "is cut off from %s", n.name(peer))
		s.Hand(int(peer), automata.Item{Tag: itemLinkFailed, From: int32(n.source())})
	}
}

func (*datagram) send(n *nodePart, to ID, v *automata.Value, s *automata.Step) {
	switch peer := n.site.system.sites[to]; {
	case peer != nil && peer.mobile:
		s.Failf("%s sent %s to the mobile host %s, and not to an address", n.site.name, v.Text(s.System), peer.name)
	case !n.attached() || n.isolated() && to != n.source():
		n.waste(s, to, v)
	default:
		s.Note(automata.Sent, n.id(), int(to), v)
		s.Hand(int(to), automata.Item{Tag: message, From: int32(n.source()), Value: v})
	}
}

func (*datagram) receive(n *nodePart, item automata.Item, s *automata.Step) {
	switch from := ID(item.From); {
	case item.Tag == itemLinkFailed:
		n.cut.put(from, true)
	case !n.attached() || from != n.source() && (n.isolated() || n.cut.has(from)):
		s.Note(automata.Lost, n.id(), int(from), item.Value)
	default:
		n.accept(item, s)
	}
}

// handTo passes every message on to another part.
func (in *inbox) handTo(s *automata.Step, to ID) {
	for _, e := range *in {
		s.Hand(int(to), automata.Item{Tag: message, From: e.from, N: int32(e.age), Value: e.value})
	}
	*in = nil
}

// An address forwards to the host that holds it, and keeps messages while none does.
type address struct {
	automata.Passive
	site   *site
	holder ID
	parked inbox
}

func (a *address) Receive(item automata.Item, s *automata.Step) {
	switch {
	case item.Tag == itemClaim:
		a.holder = ID(item.From)
		a.parked.handTo(s, a.holder)
	case item.Tag == itemRelease:
		a.holder = None
	case a.holder != None:
		s.Hand(int(a.holder), item)
	case item.Tag == message:
		a.park(item, s)
	}
}

func (a *address) park(item automata.Item, s *automata.Step) {
	if !a.site.system.network.(*datagram).oneCopy || !slices.ContainsFunc(a.parked, func(e envelope) bool {
		return e.from == item.From && s.Runner.Compare(e.value, item.Value) == 0
	}) {
		a.parked.add(a.site.system, s, envelope{from: item.From, age: uint16(item.N), value: item.Value})
	}
}

func (a *address) Show() []canon.Field {
	return append([]canon.Field{{Name: "(holder)", Text: a.site.system.core.Printer.Text(a.holder)}}, a.parked.show(a.site.system)...)
}

// A multicast is a group address.
type multicast struct {
	automata.Passive
	members []*site
}

func (m *multicast) Receive(item automata.Item, s *automata.Step) {
	if item.Tag == message {
		for _, at := range m.members {
			s.Hand(int(at.id), item)
		}
	}
}

func (*multicast) Show() []canon.Field { return nil }
