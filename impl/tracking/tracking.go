// Package tracking holds schemes that find and move one object in a network that can fail.
package tracking

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// Models lists the package's models.
func Models() []spec.Model {
	return slices.Concat(
		[]spec.Model{DAG}, printedVariants, dagVariants,
		[]spec.Model{Tree}, treeVariants,
		[]spec.Model{DurableTree, durableNoResend, Replicas}, replicaVariants,
		[]spec.Model{Home, homeDown},
	)
}

const endless = spec.Endless

// A size holds the defaults of a model's parameters, for one engine.
type size struct {
	topology                           string
	nodes                              int
	requests                           int // of all clients together
	nodeFailures, linkFailures, faults int // faults caps both together
}

var large = size{"random", 64, endless, endless, endless, endless}

// sizes holds the defaults for a search and for random runs.
type sizes struct{ check, fuzz size }

// small is for a variant, which needs no larger graph than the one that shows its
// fault. Random runs get any number of requests, and of the kinds of fault that are on.
func small(z size) sizes {
	lifted := func(budget int) int {
		if budget == 0 {
			return 0
		}
		return endless
	}
	return sizes{z, size{z.topology, z.nodes, endless, lifted(z.nodeFailures), lifted(z.linkFailures), endless}}
}

func (z sizes) topology(s *spec.System) spec.Topology {
	return s.Topology(z.check.topology, z.fuzz.topology, spec.Size{Check: z.check.nodes, Fuzz: z.fuzz.nodes, Min: 2})
}

// allow declares the budgets, and returns the most faults in a run, or endless.
// By default the two totals leave room for any other budget that is set.
func (z sizes) allow(s *spec.System) (faults int) {
	if s.Allow(spec.Request, endless, endless) != endless {
		z.check.requests, z.fuzz.requests = endless, endless
	}
	s.Cap("total-requests", z.check.requests, z.fuzz.requests, spec.Request)
	nodes := s.Allow(spec.NodeFail, z.check.nodeFailures, z.fuzz.nodeFailures)
	links := s.Allow(spec.LinkFail, z.check.linkFailures, z.fuzz.linkFailures)
	room := func(total int) int {
		if total == endless {
			return total
		}
		return max(total, nodes, links)
	}
	if nodes == endless || links == endless {
		return s.Cap("faults", room(z.check.faults), room(z.fuzz.faults), spec.NodeFail, spec.LinkFail)
	}
	if total := s.Cap("faults", endless, endless, spec.NodeFail, spec.LinkFail); total != endless {
		return min(total, nodes+links)
	}
	return nodes + links
}

// lastingFaults lets a failed node or link stay down for ever.
var lastingFaults = spec.Assumption{
	Text: "a failed node or link need never recover",
	Pace: spec.Optional,
	When: func(o spec.Occasion) bool { return o.Kind == spec.NodeRecover || o.Kind == spec.LinkRecover },
}
