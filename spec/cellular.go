package spec

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// Joined tells a station that a host has entered its cell. Only from then on
// can the station send to the host.
type Joined struct {
	Host        ID
	Reconnected bool
	// With is the host's [Piggyback], or nil.
	With Event
}

// Left tells a station that a host has left its cell.
type Left struct {
	Host         ID
	Disconnected bool
	// With is the host's [Piggyback], or nil.
	With Event
	// Unreceived is the suffix of what the station sent in this stay that the host never got.
	Unreceived []Event
}

// A Piggyback is no message of its own. If a host sends one to its station while
// it handles [Entered] or [Leaving], it rides on the notice, as With.
// A notice takes one. Any other Piggyback is dropped.
type Piggyback struct{ With Event }

// Woken is what clients and monitors observe when a message reaches a dozing host.
type Woken struct{}

// Cellular declares a network of mobile hosts in the cells of stations. All
// other nodes are fixed, and are joined as by [System.Routed] on FIFO links.
//
// A host starts in any cell, and talks only to the station of its cell. Its
// uplink is reliable, but uplinks to different stations are not ordered, so two
// stations may both list a host. In each stay a host gets a prefix of what its
// station sent.
//
// It declares the parameter "uplinks". If that is set to "instant", what a host
// sends arrives in the step that sends it. A search then has far fewer states and
// covers fewer runs, which its result says. It refuses a station that answers an
// instant uplink with Choose, or by restarting or cancelling a timer.
func (s *System) Cellular(stations, hosts []ID) {
	s.require(len(stations) > 0, "a cellular network needs a station")
	for _, id := range stations {
		s.core.Members[s.site(id).id].Role = "station"
	}
	for _, id := range hosts {
		s.site(id).mobile = true
		s.core.Members[id].Role = "host"
	}
	instant := s.Choice("uplinks", "slow", "slow", "instant") == "instant"
	if instant {
		s.core.Assumptions = append(s.core.Assumptions, "what a host sends is handled whole before anything else happens")
	}
	s.connect(cellular{stations: slices.Clone(stations), instant: instant}, FIFO)
}

// cellular is the network of [System.Cellular].
type cellular struct {
	routed
	stations []ID
	instant  bool // uplinks have no delay
}

func (cellular) faults() semantics.Kinds { return semantics.KindsOf(Move, Disconnect, Doze, LinkFail) }

func (c cellular) started(n *nodeAutomaton, s *semantics.Step, again bool) {
	switch {
	case !n.site.mobile:
		for _, host := range n.listed {
			n.run(s, semantics.Input{Tag: inputEvent, From: int32(host), Value: s.Runner.Freeze(Joined{Host: host})})
		}
	case !again:
		c.join(n, s, signalPlaced)
	case n.attached():
		n.handle(s, s.Runner.Freeze(Entered{At: n.at}))
	}
}

func (c cellular) enabled(n *nodeAutomaton, labels []semantics.Label) []semantics.Label {
	switch {
	case !n.site.mobile:
		return c.routed.enabled(n, labels)
	case !n.running():
		return labels
	case !n.attached():
		return append(labels, n.arrival())
	case n.can(Doze) && !n.dozing:
		labels = append(labels, label(Doze))
	}
	return n.roaming(labels)
}

func (c cellular) move(n *nodeAutomaton, a semantics.Label, s *semantics.Step) {
	switch a.Kind {
	case Doze:
		s.Sayf(n.id(), "dozes")
		n.dozing = true
	case Join, Reconnect:
		c.join(n, s, notice)
	case Move, Disconnect:
		first := len(s.Posted)
		n.leave(s, a.Kind)
		n.post(s, n.at, notice, s.Runner.Freeze(Left{Host: n.site.id, Disconnected: n.disconnected, With: takePiggyback(s, first)}))
		lo, hi := n.inbox.link(int32(n.at))
		for _, e := range n.inbox[lo:hi] {
			missed := s.Original(e.value)
			s.Lose(n.id(), int(n.at), e.value)
			s.Post(int(n.at), n.signal(unreceived, s.Send(step.Returned, n.id(), int(n.at), missed)))
		}
		n.inbox = slices.Delete(n.inbox, lo, hi)
		c.prompt(n, s)
		n.at = None
	default:
		c.routed.move(n, a, s)
	}
}

// join moves a host into any cell. The notice goes ahead of what its handler sends.
func (c cellular) join(n *nodeAutomaton, s *semantics.Step, tag uint8) {
	joined := Joined{Host: n.site.id, Reconnected: n.disconnected}
	first, firstNote := len(s.Posted), len(s.Notes)
	n.enter(s, c.stations[s.Choose(len(c.stations))])
	joined.With = takePiggyback(s, first)
	v := s.Runner.Freeze(joined)
	if s.Narrating && tag == notice {
		v = s.Send(step.Sent, n.id(), int(n.at), v)
		last := len(s.Notes) - 1
		s.Notes = slices.Insert(s.Notes[:last], firstNote+1, s.Notes[last])
	}
	s.Posted = slices.Insert(s.Posted, first, semantics.Posting{To: int(n.at), Signal: n.signal(tag, v)})
	c.prompt(n, s)
}

// takePiggyback withdraws a Piggyback from the signals posted since first.
func takePiggyback(s *semantics.Step, first int) Event {
	for i, h := range s.Posted[first:] {
		if p, ok := h.Signal.Value.Get().(Piggyback); ok && h.Signal.Tag == signalPiggyback {
			s.Posted = slices.Delete(s.Posted, first+i, first+i+1)
			return p.With
		}
	}
	return nil
}

func (c cellular) send(n *nodeAutomaton, to ID, v *semantics.Value, s *semantics.Step) {
	peer := n.site.system.sites[to]
	_, piggyback := v.Get().(Piggyback)
	switch {
	case to == n.site.id:
		n.post(s, to, message, v)
	case n.site.mobile && to != n.at, peer != nil && peer.mobile && !n.listed.has(to):
		n.waste(s, to, v)
	case piggyback:
		s.Post(int(to), n.signal(signalPiggyback, v))
	default:
		if i, gone := n.afterLeaving(to); gone {
			n.waste(s, to, v)
			n.inbox = slices.Insert(n.inbox, i, envelope{from: int32(to), tag: unreceived, value: s.Send(step.Returned, int(to), n.id(), v)})
		} else {
			n.post(s, to, message, v)
			c.prompt(n, s)
		}
	}
}

// afterLeaving finds where a message joins the unreceived suffix of a host that
// has left, although the station has not read that yet.
func (n *nodeAutomaton) afterLeaving(host ID) (i int, gone bool) {
	i, end := n.inbox.link(int32(host))
	for ; i < end && (!gone || n.inbox[i].tag == unreceived); i++ {
		if _, left := n.inbox[i].value.Get().(Left); left && n.inbox[i].tag == notice {
			gone = true
		}
	}
	return i, gone
}

func (c cellular) receive(n *nodeAutomaton, signal semantics.Signal, s *semantics.Step) {
	switch signal.Tag {
	case signalPlaced:
		n.listed.put(ID(signal.From), true)
		n.run(s, semantics.Input{Tag: inputEvent, From: signal.From, Value: signal.Value})
	case signalPiggyback: // the host restarted where it was, so there is no notice to ride on
	case signalPrompt:
		n.readUplink(signal.From, s)
	default:
		obligations := len(s.Obligations)
		n.accept(signal, s)
		if signal.Tag == unreceived || c.instant && n.site.system.sites[signal.From].mobile {
			s.Obligations = s.Obligations[:obligations] // it is read within another step, so no Deliver step could meet the obligation
		}
	}
}

func (cellular) read(n *nodeAutomaton, e envelope, s *semantics.Step) *semantics.Value {
	left, leaving := e.value.Get().(Left)
	n.listed.put(ID(e.from), !leaving)
	lo, end := n.inbox.link(e.from)
	hi := lo
	for ; hi < end && n.inbox[hi].tag == unreceived; hi++ {
		left.Unreceived = append(left.Unreceived, n.inbox[hi].value.Get())
		s.Enclose(n.inbox[hi].value)
	}
	if hi == lo {
		return s.Original(e.value)
	}
	n.inbox = slices.Delete(n.inbox, lo, hi)
	return s.Runner.Freeze(left)
}
