// Package cellular holds the mutual exclusion algorithms of "Designing distributed
// algorithms for mobile computing networks", by Badrinath, Acharya and Imielinski.
package cellular

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// Models lists each algorithm as repaired, followed by its variants that are wrong.
func Models() []spec.Model {
	return slices.Concat(
		family(RingHosts, hostRingCosts, hostRingVariants),
		family(RingSearch, searchCosts, searchVariants),
		family(RingInform, informCosts, informVariants),
		family(RingProxy, proxyCosts, proxyVariants),
		family(ReplicatedRequests, replicatedCosts, replicatedVariants),
	)
}

// The repaired algorithms.
var (
	RingHosts = model("ring-hosts", "a token that goes round the mobile hosts themselves",
		hostRing{}, size{stations: 2, hosts: 2, requests: spec.Endless, moves: 1, disconnects: 1})
	RingSearch = model("ring-search", "a token ring of stations that search for a host that has moved",
		stationRing{strategy: searching}, size{stations: 2, hosts: 2, requests: spec.Endless, moves: 1, disconnects: 1})
	RingInform = model("ring-inform", "a token ring of stations that are told of each move of a waiting host",
		stationRing{strategy: informing}, size{stations: 2, hosts: 2, requests: spec.Endless, moves: 2})
	RingProxy = model("ring-proxy", "a token ring of proxies that are told of moves between areas, and search within one",
		stationRing{strategy: proxying}, size{stations: 2, hosts: 2, requests: spec.Endless, moves: 1})
	ReplicatedRequests = model("replicated-requests", "a queue of requests that every station keeps in the same order",
		replication{}, size{stations: 2, hosts: 2, requests: 1, moves: 1, disconnects: 1})
)

func model(name, summary string, d design, check size) spec.Model {
	return spec.Model{Name: name, Summary: summary, Build: func(s *spec.System) { d.declare(newWorld(s, check)) }}
}

// A variant is a design that breaks a property, with the smallest size that shows it.
type variant struct {
	name, breaks, summary string
	design                design
	size                  size
}

func family(repaired spec.Model, costs func() ([]spec.Table, error), variants []variant) []spec.Model {
	repaired.Costs = costs
	models := []spec.Model{repaired}
	for _, v := range variants {
		m := model(repaired.Name+"/"+v.name, v.summary, v.design, v.size)
		m.Breaks = v.breaks
		models = append(models, m)
	}
	return models
}
