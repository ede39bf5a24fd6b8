package messaging

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// Printed follows the paper to the letter, its periodic refresh included.
var Printed = spec.Model{
	Name:    "name-server/printed",
	Summary: "the name server as the paper gives it, which strands mail although nothing fails",
	Breaks:  "eventual-delivery",
	Build:   buildPrinted,
}

// A printedGroup is one system of the printed protocol.
type printedGroup struct{ *group }

func buildPrinted(s *spec.System) {
	sizes := defaults{tries: 1, disconnects: 1, links: spec.FIFO}
	g := printedGroup{&group{site: sizes.site(s), newcomer: spec.None}}
	s.Require(g.tries > 0, "tries must be at least 1 in the printed protocol")
	g.members = s.Nodes("m", g.size, g.newMember)
	mirrorsQueue := s.Choice("mirror", "rows", "rows", "queues") == "queues"
	for _, name := range serverNames {
		g.servers = append(g.servers, s.Node(name, func(ctx spec.Context) spec.Node { return g.newServer(ctx, mirrorsQueue) }))
	}
	g.addStranger(s, "absent", func(ctx spec.Context) { ctx.Send(g.servers[0], bundle{join{victim, ctx.Self()}}) })
	g.connect(s, sizes)
	s.Require(g.links != spec.Persistent, "the printed protocol needs links=fifo or links=unordered: it delivers every copy")
	g.addUsers(s, 1)
	g.restrict(s)
	claim("", deliveryClaims(s))
	s.Invariant("nothing-lost", g.nothingLost)
	s.Invariant("admission", g.unheard)
	s.Served("eventual-delivery", "its mail", g.members, func(st spec.State, id spec.ID) bool {
		return slices.ContainsFunc(undelivered(st, g.members), func(n note) bool { return n.to == id })
	})
	s.LeadsTo("directory-convergence", nil, g.converged)
}

// rows returns the look-up table of a group in which all have joined.
func (g printedGroup) rows() (rows []row) {
	for _, id := range g.members {
		rows = append(rows, row{id, g.addresses[id]})
	}
	return rows
}

func (g printedGroup) newMember(ctx spec.Context) spec.Node {
	self := ctx.Self()
	return &printedMember{
		site: g.site, self: self, at: g.addresses[self], server: g.servers[0],
		rows: slices.Delete(g.rows(), int(self), int(self)+1),
	}
}

func (g printedGroup) newServer(ctx spec.Context, mirrorsQueue bool) spec.Node {
	s := &printedServer{site: g.site, self: ctx.Self(), mirrorsQueue: mirrorsQueue, rows: g.rows(), queues: make([][]note, g.size)}
	if ctx.Restarted() {
		for i := range s.rows {
			s.rows[i].at = spec.None
		}
		s.mirror(ctx, alive{})
	}
	if s.inCharge = s.isPrimary(); !s.inCharge {
		ctx.SetTimer(takeOverAfter, takeOver{})
	}
	ctx.SetTimer(periodLength, period{})
	return s
}

// restrict gives the paper the benefit of every doubt about timing.
func (g printedGroup) restrict(s *spec.System) {
	s.Restrict("a member that quits comes back only once its quit has arrived", func(st spec.State, o spec.Occasion) bool {
		return !inFlight(st, func(record any) bool { return record == quit{o.Node.ID()} })
	}, spec.Reconnect)
	s.Restrict("a server crashes only while the other is up", func(st spec.State, o spec.Occasion) bool {
		return st.Node(g.twin(o.Node.ID())).Up()
	}, spec.NodeFail)
	perfectTakeOver(s, g.group)
	if s.Choice("timing", "patient", "any") == "patient" {
		g.bePatient(s, "every timer", func(spec.Event) bool { return true })
	}
}

// carries reports whether a record holds a note.
func carries(record any, n note) bool {
	return record == data{n} || record == missed{n} || record == store{n, true} || record == store{n, false}
}

func (g printedGroup) nothingLost(st spec.State) error {
	for _, n := range undelivered(st, g.members) {
		kept := slices.ContainsFunc(st.Node(n.from).Node().(*printedMember).pending, func(r request) bool { return carries(r.record, n) })
		for _, s := range spec.All[*printedServer](st) {
			kept = kept || slices.Contains(s.queues[n.to], n)
		}
		if !kept && !inFlight(st, func(record any) bool { return carries(record, n) }) {
			return n.lost()
		}
	}
	return nil
}

// converged reports whether all members are online, and have each other's true addresses.
func (g printedGroup) converged(st spec.State) bool {
	for id, m := range spec.All[*printedMember](st) {
		if !online(st, id) || slices.ContainsFunc(m.rows, func(r row) bool { return r.at != st.Node(r.member).At() }) {
			return false
		}
	}
	return true
}
