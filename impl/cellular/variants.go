package cellular

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

const (
	exclusion  = "mutual-exclusion"
	oneGrant   = "at-most-one-grant"
	oneToken   = "one-token"
	starvation = "starvation-freedom"

	asPrinted = "the algorithm as the paper prints it"
)

// What the paper's rings have in common.
var (
	printedCell      = []flaw[*fixedNode]{ignoresUnreceived{}, sendsBlindly{}, oneBitFlag{}}
	printedDirectory = []flaw[*fixedNode]{skipsGrantQueue{}, trustsLastInform{}, forgetsEarlyInform{}}
)

func ringWith(s strategy, flaws ...flaw[*fixedNode]) stationRing {
	return stationRing{strategy: s, flaws: flaws}
}

func replicationWith(flaws ...flaw[*replica]) replication { return replication{flaws: flaws} }

var hostRingVariants = []variant{
	{"printed", oneToken, asPrinted,
		hostRing{flaws: append([]flaw[*fixedNode]{neverSaysNo{}}, printedCell...)}, size{stations: 2, hosts: 2, requests: 1, moves: 1}},
	{"idle-host", "idle-host-undisturbed", "the token wakes hosts that do not want it",
		twoTier{hostRing{}}, size{stations: 2, hosts: 2, requests: 1}},
	{"absent-host", "service-while-disconnected", "one idle host that stays away stops the ring",
		twoTier{hostRing{}}, size{stations: 2, hosts: 2, requests: 1, disconnects: 1}},
	{"restless-host", starvation, "one host that never stops moving holds up the token",
		hostRing{assumes: []spec.Assumption{waiterSettles}}, size{stations: 2, hosts: 2, requests: 1, moves: spec.Endless}},
}

var searchVariants = []variant{
	{"printed", oneToken, asPrinted,
		ringWith(searching, append([]flaw[*fixedNode]{cancelsRequests{}, neverSaysNo{}}, printedCell...)...), size{stations: 2, hosts: 2, requests: 1, moves: 1}},
	{"unreceived-token", oneToken, "a host leaves while the token is on the air, and nobody takes it back",
		ringWith(searching, ignoresUnreceived{}), size{stations: 2, hosts: 1, requests: 1, moves: 1}},
	{"unanswered-search", starvation, "only a station that knows the host answers, and none does",
		ringWith(searching, neverSaysNo{}), size{stations: 2, hosts: 1, requests: 1, moves: 1}},
	{"cancelled-request", starvation, "the request of a disconnected host is dropped, and it is never told",
		ringWith(searching, cancelsRequests{}), size{stations: 2, hosts: 1, requests: 1, disconnects: 1}},
	{"repeated-request", oneGrant, "a host asks again on reconnecting, in case its request was dropped",
		stationRing{strategy: searching, flaws: []flaw[*fixedNode]{cancelsRequests{}}, host: func(h *borrower) spec.Node {
			return afflict(h, []flaw[*borrower]{&asksAgain{}})
		}}, size{stations: 2, hosts: 1, requests: 1, disconnects: 1}},
	{"stale-flag", "true-flags", "news of a reconnection overtakes the disconnection",
		ringWith(searching, oneBitFlag{}), size{stations: 2, hosts: 1, requests: 1, disconnects: 1}},
	{"same-visit", starvation, "a station also serves the requests made while it has the token",
		ringWith(searching, servesLatecomers{}), size{stations: 2, hosts: 3, requests: spec.Endless}},
	{"restless-host", starvation, "a waiting host that never stops moving is always missed",
		stationRing{strategy: searching, assumes: []spec.Assumption{restMayStayAway}}, size{stations: 2, hosts: 1, requests: 1, moves: spec.Endless}},
	{"absent-holder", starvation, "a host disconnects for good with the token",
		stationRing{strategy: searching, assumes: []spec.Assumption{waiterSettles, allMayStayAway}}, size{stations: 2, hosts: 2, requests: 1, disconnects: 1}},
	{"station-failure", oneToken, "a station crashes, which the paper rules out",
		ringWith(searching), size{stations: 2, hosts: 1, requests: 1, failures: 1}},
}

var informVariants = []variant{
	{"printed", oneToken, asPrinted,
		ringWith(informing, slices.Concat(printedDirectory, printedCell)...), size{stations: 2, hosts: 2, requests: 1, moves: 1}},
	{"stale-inform", starvation, "an old inform arrives after a newer one",
		ringWith(informing, trustsLastInform{}), size{stations: 2, hosts: 1, requests: 1, moves: 2}},
	{"late-inform", starvation, "an inform comes when its request is already in the grant queue",
		ringWith(informing, skipsGrantQueue{}), size{stations: 2, hosts: 2, requests: 1, moves: 1}},
	{"early-inform", starvation, "an inform overtakes its request",
		ringWith(informing, forgetsEarlyInform{}), size{stations: 2, hosts: 1, requests: 1, moves: 1}},
	{"empty-cell", oneToken, "the token is sent into a cell that the host has left",
		ringWith(informing, sendsBlindly{}), size{stations: 2, hosts: 1, requests: 1, moves: 1}},
}

var proxyVariants = []variant{
	{"printed", starvation, asPrinted,
		ringWith(proxying, slices.Concat([]flaw[*fixedNode]{popsRequestQueue{}, comparesWithFirstArea{}, neverSaysNo{}}, printedDirectory, printedCell)...),
		size{stations: 2, hosts: 2, requests: 1, moves: 1}},
	{"unreported-return", starvation, "a host comes back to the area where it asked, and no inform is sent",
		ringWith(proxying, comparesWithFirstArea{}), size{stations: 2, hosts: 1, requests: 1, moves: 2}},
	{"wrong-queue", starvation, "a proxy fills the grant queue and then serves the request queue",
		ringWith(proxying, popsRequestQueue{}), size{stations: 1, hosts: 1, requests: 1}},
}

var replicatedVariants = []variant{
	{"printed", exclusion, asPrinted,
		replication{
			flaws:     []flaw[*replica]{grantsAnyEntry{}, storesLateFinal{}, keepsTiesInArrivalOrder{}},
			hostFlaws: []flaw[*claimant]{alwaysSendsCount{}},
		}, size{stations: 2, hosts: 2, requests: 1, moves: 1}},
	{"any-entry", exclusion, "a request is granted although it is not first in the queue",
		replicationWith(grantsAnyEntry{}), size{stations: 1, hosts: 2, requests: 1}},
	{"served-count", oneGrant, "a host that was served joins with the same count, ahead of the delete",
		replication{hostFlaws: []flaw[*claimant]{alwaysSendsCount{}}}, size{stations: 2, hosts: 1, requests: 1, moves: 1}},
	{"tied-priorities", exclusion, "two requests get one priority, and stations order them differently",
		replicationWith(keepsTiesInArrivalOrder{}), size{stations: 2, hosts: 2, requests: 1}},
	{"repeated-grant", oneGrant, "a station finds the conditions for a grant still true, and sends another",
		replicationWith(forgetsItsGrant{}), size{stations: 1, hosts: 2, requests: 1}},
	{"late-final", "queues-drain", "a final priority arrives after the release, and brings the request back",
		replicationWith(storesLateFinal{}), size{stations: 2, hosts: 1, requests: 1, moves: 1}},
	{"absent-host", starvation, "the host of the first request stays away, and blocks all others",
		replication{assumes: []spec.Assumption{allSettle, restMayStayAway}}, size{stations: 2, hosts: 2, requests: 1, disconnects: 1}},
	{"restless-host", starvation, "the host of the first request never stops moving, and blocks all others",
		replication{assumes: []spec.Assumption{waiterSettles}}, size{stations: 2, hosts: 2, requests: 1, moves: spec.Endless}},
	{"station-failure", starvation, "a station crashes, which the paper rules out",
		replication{}, size{stations: 2, hosts: 1, requests: 1, failures: 1}},
}
