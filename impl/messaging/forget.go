package messaging

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// A forgetful node can tell which records it will ignore for as long as it runs.
type forgetful interface{ ignores(letter) bool }

// useless keeps a search small. What a node ignores it ignores for good, since its
// tables only grow. But a crash empties them, and a packet that is meant for
// another host may yet meet that host at this address.
func useless(at spec.Local, message spec.Event) bool {
	w, ok := at.Node().(*wire)
	if !ok || !at.Spared(spec.NodeFail) {
		return false
	}
	p := message.(packet)
	if p.to != at.ID() && !at.Spared(spec.Move, spec.Disconnect) {
		return false
	}
	if p.to != at.ID() && p.to != everyone {
		return true
	}
	node, ok := w.node.(forgetful)
	return ok && !slices.ContainsFunc(p.records, func(r any) bool { return !node.ignores(letter{p.from, r}) })
}

func (m *member) ignores(l letter) bool {
	switch r := l.record.(type) {
	case entry:
		return !r.supersedes(m.directory[r.member]) && (r.member != m.self || m.site.tries == 0)
	case ack:
		return !m.isNews(status{r.pair, r.done, 0})
	case status:
		return !m.isNews(r)
	}
	return false
}

func (s *server) ignores(l letter) bool {
	switch r := l.record.(type) {
	case entry:
		return !r.supersedes(s.directory[r.member]) && !s.isGreeting(l.peer, r)
	case ack:
		return r.done <= s.peek(r.pair).done
	case heartbeat:
		if r.boot < s.twinBoot || r.boot == s.twinBoot && !s.isFresh(r) {
			return true
		}
		return s.isFresh(r) && s.recovered &&
			!slices.ContainsFunc(r.held, func(h holding) bool { return h.upTo > s.peek(h.pair).safe })
	}
	return false
}

// reduce declares the two rules that keep the sets of old packets few.
func (g *group) reduce(s *spec.System) {
	if g.links == spec.Persistent && s.Choice("old-packets", "merged", "merged", "exact") == "merged" {
		s.Forget("a packet is taken off its link once no node can ever act on it", useless)
		s.Widen("packets that do the same count as one whoever sent them, and weaker ones may arrive too", g.standIns)
	}
}

// standIns puts a record in the name of one fixed server, unless it matters who sent it.
func (g *group) standIns(message spec.Event) (packets []spec.Event) {
	p := message.(packet)
	if len(p.records) != 1 || p.to == everyone || p.from == g.newcomer {
		return nil
	}
	receiver := wire{site: g.site}
	if receiver.install(p.to); !receiver.accepts(p.to, p) {
		return nil
	}
	from := g.homeOf(p.to)[0]
	if !g.isMember(p.to) {
		from = g.twin(p.to)
	}
	if e, ok := p.records[0].(entry); ok && e.member == p.from && e.active() {
		packets = append(packets, p) // a greeting, which is answered at the address in it
	}
	for _, record := range g.implied(p) {
		packets = append(packets, packet{from: from, to: p.to, records: []any{record}}.sealed(receiver.key(p.to, from, false)))
	}
	return packets
}

// implied returns a packet's one record and then weaker ones, or nil if its sender matters.
func (g *group) implied(p packet) (records []any) {
	switch r := p.records[0].(type) {
	case entry:
		if r.member == p.to && g.tries > 0 {
			return nil
		}
		records = []any{r}
		for r = r.off(); r.epoch > enrolled && r.epoch != deleted; {
			r.epoch--
			records = append(records, r)
		}
	case mail:
		if !g.isMember(p.from) || !g.isMember(p.to) {
			records = []any{r}
		}
	case ack:
		if g.isMember(p.to) {
			return weaker(status{r.pair, r.done, r.done})
		}
		for ; r.done > 0; r.done-- {
			records = append(records, r)
		}
	case status:
		return weaker(r)
	case heartbeat:
		records = []any{r}
		if r.yourBoot <= 1 && len(r.held) == 1 { // to a server that restarted, less held would be a lie
			for upTo := r.held[0].upTo - 1; upTo > 0; upTo-- {
				records = append(records, heartbeat{r.boot, r.yourBoot, []holding{{r.held[0].pair, upTo}}})
			}
			records = append(records, heartbeat{r.boot, r.yourBoot, nil})
		}
	}
	return records
}

func weaker(s status) (records []any) {
	for safe := s.safe; safe > 0; safe-- {
		for done := min(s.done, safe); done >= 0; done-- {
			records = append(records, status{s.pair, done, safe})
		}
	}
	return records
}
