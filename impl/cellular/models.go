// Package cellular holds the mutual exclusion algorithms of "Designing distributed
// algorithms for mobile computing networks", by Badrinath, Acharya and Imielinski.
//
// The algorithms as the paper prints them are in the files printed_*.go.
// A repaired ring is ring.go with one of ring_hosts.go, ring_search.go and ring_inform.go, and
// the repaired replication is replicated.go. The file algorithms.go lists the errata.
package cellular

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// Models lists each algorithm as repaired, followed by its variants that are wrong.
func Models() []spec.Model {
	return slices.Concat(
		[]spec.Model{RingHosts}, ringHosts.Wrong(),
		[]spec.Model{RingSearch}, ringSearch.Wrong(),
		[]spec.Model{RingInform}, ringInform.Wrong(),
		[]spec.Model{RingProxy}, ringProxy.Wrong(),
		[]spec.Model{ReplicatedRequests}, replicatedRequests.Wrong(),
	)
}

// The repaired algorithms.
var (
	RingHosts          = ringHosts.Model(hostRingCosts)
	RingSearch         = ringSearch.Model(searchCosts)
	RingInform         = ringInform.Model(informCosts)
	RingProxy          = ringProxy.Model(proxyCosts)
	ReplicatedRequests = replicatedRequests.Model(replicatedCosts)
)
