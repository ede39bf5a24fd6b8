package spec

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/automata"
)

// prompt has a station read an instant uplink. The prompt stays behind all that
// the host sends in this step, so the station knows in time if the host has left.
func (c cellular) prompt(n *nodePart, s *automata.Step) {
	if c.instant && n.site.mobile {
		prompt := automata.Handoff{To: int(n.at), Item: n.item(itemPrompt, nil)}
		s.Handed = append(slices.DeleteFunc(s.Handed, func(h automata.Handoff) bool { return h == prompt }), prompt)
	}
}

// readUplink takes all that has come from a host. The step is the host's, and
// only the node that moves can make a choice or put off a timer.
func (n *nodePart) readUplink(host int32, s *automata.Step) {
	refuse := func(what string) {
		panic(&automata.Fault{Refused: true, Text: "uplinks=instant does not suit " + n.site.name + ", which " + what + " when it hears from a host"})
	}
	choose, excused := s.Choose, len(s.Excused)
	defer func() { s.Choose = choose }()
	s.Choose = func(int) int { refuse("calls Choose"); return 0 }
	for lo, hi := n.inbox.link(host); lo < hi && (n.running() || n.node == nil); lo, hi = n.inbox.link(host) {
		n.deliver(automata.Action{Kind: Deliver, Head: true, Peer: host, Value: n.inbox[lo].value}, s)
	}
	if len(s.Excused) > excused {
		refuse("restarts or cancels a timer")
	}
}
