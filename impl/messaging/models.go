// Package messaging holds the protocols of "Message Passing in Mobile Environments":
// a name server with a backup, voting on a meeting, and a hierarchy of name servers.
package messaging

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// Models lists the package's models.
func Models() []spec.Model {
	return slices.Concat([]spec.Model{NameServer, Printed}, faults(), []spec.Model{Hierarchy, Meeting}, meetingFaults())
}

var repaired = design{defaults: defaults{requests: 1, failures: 1, stranger: "present", links: spec.Persistent}}

// NameServer is the repaired protocol.
var NameServer = spec.Model{
	Name:    "name-server",
	Summary: "mobile members write to each other directly, or through a name server and its backup",
	Build:   repaired.build,
	Costs:   costs,
}

// Hierarchy splits the members among zones, each with a pair of servers.
var Hierarchy = spec.Model{
	Name:    "name-hierarchy",
	Summary: "a tree of zones, whose name servers relay mail to the zone of its addressee",
	Build:   design{defaults: defaults{requests: 1, zones: 2, stranger: "present", links: spec.Persistent}}.build,
}

// build declares the messaging layer, with users that send notes.
func (d design) build(s *spec.System) {
	g := d.install(s)
	if g.addUsers(s, d.requests) > 0 && d.breaks == "" {
		s.Sometimes("delivery", func(st spec.State) bool {
			return slices.ContainsFunc(g.members, func(id spec.ID) bool { return userAt(st, id).got != nil })
		})
	}
	if s.Choice("roster", "fixed", "changing") == "changing" {
		g.newcomer = g.members[g.size-1]
		home := g.homeOf(g.newcomer)
		s.Clients(home[:], func(spec.ID) spec.Client { return &administrator{newcomer: g.newcomer} })
	}
	s.Assume(optional("a member that has left may stay away", func(o spec.Occasion) bool {
		return o.Kind == spec.Join || o.Kind == spec.Reconnect
	}))
	claim(d.breaks, slices.Concat(deliveryClaims(s), []property{
		{"nothing-lost", func(name string) { s.Invariant(name, g.nothingLost) }},
		{"mirrored", func(name string) { s.Invariant(name, g.mirrored) }},
		{"admission", func(name string) { s.Invariant(name, g.admission) }},
		{"eventual-delivery", func(name string) { s.Served(name, "its mail", g.members, g.awaitsMail) }},
		{"directory-convergence", func(name string) { s.LeadsTo(name, nil, g.converged) }},
	}))
}

// A property can declare itself.
type property struct {
	name    string
	declare func(name string)
}

// claim declares all the properties, or only the one that a faulty design breaks.
func claim(breaks string, properties []property) {
	for _, p := range properties {
		if breaks == "" || breaks == p.name {
			p.declare(p.name)
		}
	}
}
