package cellular

import (
	"github.com/roamcheck/roamcheck/impl/internal/family"
	"github.com/roamcheck/roamcheck/spec"
)

var paper = spec.Paper{
	Title:   "Designing distributed algorithms for mobile computing networks",
	Authors: "B. R. Badrinath, Arup Acharya and Tomasz Imielinski",
	Summary: "Mobile hosts (MHs) move between the cells of fixed stations (MSSs), and take turns in a critical section. The paper gives four " +
		"token rings and one algorithm that replicates requests. As printed, each of the five fails although no station or link does, mostly " +
		"because a host moves at a bad moment. Each is repaired here. The errata that several rings share are listed once, under ring-search or ring-inform. " +
		"The parameter fairness turns on the paper's scheme of token_val and access_count: per-traversal is its step 4, cumulative is its alternative, " +
		"and none leaves it off. With uplinks=slow, what a host sends may be delayed. With roaming=free, a host may move again before the " +
		"news of its last move has arrived. In the tables of costs, corrected is what the repaired " +
		"algorithm costs, which includes messages that the paper does not need to count.",
}

const (
	exclusion  = "mutual-exclusion"
	oneGrant   = "at-most-one-grant"
	oneToken   = "one-token"
	starvation = "starvation-freedom"
	overtaking = "fairness-bound"
	perRound   = "grants-per-round"
)

var ringHosts = family.Algorithm{
	Name: "ring-hosts", Paper: paper, Section: "3, Algorithm R-MH",
	Summary: "a token that goes round the mobile hosts themselves",
	Build:   hostRing.build,
	Size:    "stations=2 hosts=2 requests=endless moves=1 disconnects=1",
	Variants: []family.Variant{{
		Name: "ring-hosts/printed", Kind: spec.AsPrinted, Breaks: oneToken,
		Summary: "the token is lost if its next host leaves the cell while it is on the air, and the paper's example of a search never ends for a host between cells",
		Repair:  "A station takes back a token that its host did not receive, every station answers a search, and a search that finds nobody is made again.",
		Size:    "requests=1 disconnects=0", Build: hostRing.running(newRelayMSS, newRingMH).build,
	}, {
		Name: "ring-hosts/idle-host", Kind: spec.Limit, Breaks: "idle-host-undisturbed",
		Summary: "the token wakes hosts that do not want it, as the paper points out",
		Repair:  "The ring does not claim to let hosts doze. The rings of stations do.",
		Size:    "requests=1 moves=0 disconnects=0", Build: hostRing.buildTwoTier,
	}, {
		Name: "ring-hosts/absent-host", Kind: spec.Limit, Breaks: "service-while-disconnected",
		Summary: "one idle host that stays away stops the ring, as the paper points out",
		Repair:  "It is assumed that every host that disconnects comes back.",
		Size:    "requests=1 moves=0", Build: hostRing.buildTwoTier,
	}, {
		Name: "ring-hosts/restless-host", Kind: spec.Limit, Breaks: starvation,
		Summary: "one host that never stops moving holds up the token",
		Repair:  "It is assumed that every host stays in one cell in the end.",
		Size:    "requests=1 moves=endless disconnects=0", Build: hostRing.assuming(waiterSettles).build,
	}},
}

// oneMove and oneDisconnection are the sizes that show most errata.
const (
	oneMove          = "hosts=1 requests=1 disconnects=0"
	oneDisconnection = "hosts=1 requests=1 moves=0"
)

var ringSearch = family.Algorithm{
	Name: "ring-search", Paper: paper, Section: "3, SEARCH Strategy",
	Summary: "a token ring of stations that search for a host that has moved",
	Build:   searchRing.build,
	Size:    "stations=2 hosts=2 requests=endless moves=1 disconnects=1",
	More: []family.Search{
		{Size: "disconnects=0 fairness=per-traversal"},
		{Size: "moves=3 disconnects=0 fairness=cumulative uplinks=instant"},
	},
	Variants: []family.Variant{{
		Name: "ring-search/printed", Kind: spec.AsPrinted, Breaks: oneToken,
		Summary: "the token is lost, or a request is never served, if a waiting host moves or disconnects at a bad moment",
		Repair:  "A token that misses its host goes back to the station that lent it, and the request waits for the next visit. The errata give the details.",
		Size:    "requests=1 disconnects=0", Build: searchRing.running(newSearchMSS, newMH).build,
	}, {
		Name: "ring-search/unreceived-token", Kind: spec.Erratum, Section: "2 and 3", Breaks: oneToken,
		Summary: "a host leaves while the token is on the air, and no rule takes it back; every ring of the paper has this gap",
		Repair:  "The leave(r) message tells the station what the host did not receive, and the station sends that token back to its lender.",
		Size:    oneMove, Build: searchRing.with(ignoresUnreceived{}).build,
	}, {
		Name: "ring-search/unanswered-search", Kind: spec.Erratum, Section: "2", Breaks: starvation,
		Summary: "only the host's own station answers a search, and a host between cells has none, so the search never ends",
		Repair:  "Every station answers, and a search that finds nobody sends the token back to its lender.",
		Size:    oneMove, Build: searchRing.with(neverSaysNo{}).build,
	}, {
		Name: "ring-search/cancelled-request", Kind: spec.Erratum, Breaks: starvation,
		Summary: "the request of a disconnected host is cancelled, and the host is never told",
		Repair:  "No request is cancelled. It waits for the token's next visit.",
		Size:    oneDisconnection, Build: searchRing.with(cancelsRequests{}).build,
	}, {
		Name: "ring-search/repeated-request", Kind: spec.Pitfall, Breaks: oneGrant,
		Summary: "a host asks again on reconnecting, in case its request was cancelled, and is served twice",
		Repair:  "No request is cancelled, so none is repeated.",
		Size:    oneDisconnection, Build: searchRing.with(cancelsRequests{}).withHosts(func() flaw { return &asksAgain{} }).build,
	}, {
		Name: "ring-search/stale-flag", Kind: spec.Erratum, Section: "2", Breaks: "true-flags",
		Summary: "news of a reconnection overtakes the disconnection, so a connected host stays flagged as disconnected",
		Repair:  "A station counts disconnections less reconnections, which works in either order.",
		Size:    oneDisconnection, Build: searchRing.with(oneBitFlag{}).build,
	}, {
		Name: "ring-search/same-visit", Kind: spec.Pitfall, Breaks: starvation,
		Summary: "a station also serves the requests made while it has the token, so two hosts keep the token there for ever",
		Repair:  "As in the paper, a station serves only the requests that were made before the token came.",
		Size:    "hosts=3 moves=0 disconnects=0", Build: searchRing.with(servesLatecomers{}).build,
	}, {
		Name: "ring-search/restless-host", Kind: spec.Limit, Breaks: starvation,
		Summary: "a waiting host that never stops moving is always missed",
		Repair:  "It is assumed that the waiting host stays in one cell in the end. The others may move for ever.",
		Size:    oneMove + " moves=endless", Build: searchRing.assuming(restMayStayAway).build,
	}, {
		Name: "ring-search/absent-holder", Kind: spec.Limit, Breaks: starvation,
		Summary: "a host disconnects for good with the token, which the paper rules out",
		Repair:  "It is assumed that a host that has the token comes back.",
		Size:    "requests=1 moves=0", Build: searchRing.assuming(waiterSettles, allMayStayAway).build,
	}, {
		Name: "ring-search/station-failure", Kind: spec.Limit, Section: "2", Breaks: oneToken,
		Summary: "a station crashes with the token, which the paper rules out",
		Repair:  "It is assumed that no station fails.",
		Size:    oneMove + " moves=0 node-failures=1",
	}},
}

var ringInform = family.Algorithm{
	Name: "ring-inform", Paper: paper, Section: "3, INFORM Strategy",
	Summary: "a token ring of stations that are told of each move of a waiting host",
	Build:   informRing.build,
	Size:    "stations=2 hosts=2 requests=endless moves=2",
	More:    []family.Search{{Size: "moves=0 disconnects=1"}, {Size: "moves=1 fairness=per-traversal"}},
	Variants: []family.Variant{{
		Name: "ring-inform/printed", Kind: spec.AsPrinted, Breaks: oneToken,
		Summary: "the token is sent to where a host is thought to be, and is lost if that news is late, early or out of order",
		Repair:  "A station keeps the latest news of each host apart from its queues, and a token that misses its host comes back, as in ring-search.",
		Size:    "requests=1 moves=1", Build: informRing.running(newInformMSS, newMH).build,
	}, {
		Name: "ring-inform/stale-inform", Kind: spec.Erratum, Breaks: starvation,
		Summary: "an old inform arrives after a newer one, and locn(h) stays wrong",
		Repair:  "A host numbers its stays in cells, and only news of a later stay replaces locn(h).",
		Size:    "hosts=1 requests=1", Build: informRing.with(trustsLastInform{}).build,
	}, {
		Name: "ring-inform/late-inform", Kind: spec.Erratum, Breaks: starvation,
		Summary: "an inform updates only the request queue, and its request is already in the grant queue",
		Repair:  "Locations are kept apart from the queues, and are read when the token is lent.",
		Size:    "requests=1 moves=1", Build: informRing.with(skipsGrantQueue{}).build,
	}, {
		Name: "ring-inform/early-inform", Kind: spec.Erratum, Breaks: starvation,
		Summary: "an inform overtakes its request, and finds no entry to update",
		Repair:  "Locations are kept apart from the queues, and a request does not replace later news.",
		Size:    "hosts=1 requests=1 moves=1", Build: informRing.with(forgetsEarlyInform{}).build,
	}, {
		Name: "ring-inform/empty-cell", Kind: spec.Erratum, Breaks: oneToken,
		Summary: "the token is sent into a cell that the host has left",
		Repair:  "A station that does not list the host sends the token back to its lender.",
		Size:    "hosts=1 requests=1 moves=1", Build: informRing.with(sendsBlindly{}).build,
	}},
}

var ringProxy = family.Algorithm{
	Name: "ring-proxy", Paper: paper, Section: "3, PROXY Strategy",
	Summary: "a token ring of proxies that are told of moves between areas, and search within one",
	Build:   proxyRing.build,
	Size:    "stations=2 hosts=2 requests=endless moves=1",
	More:    []family.Search{{Size: "stations=4 hosts=1"}, {Size: "moves=0 disconnects=1"}, {Size: "fairness=per-traversal"}},
	Variants: []family.Variant{{
		Name: "ring-proxy/printed", Kind: spec.AsPrinted, Breaks: starvation,
		Summary: "no request is ever served, since a proxy takes from the wrong queue; behind that slip it has the faults of both search and inform",
		Repair:  "It has the repairs of ring-search and ring-inform, and those of its own errata.",
		Size:    "requests=1", Build: proxyRing.running(newPrintedProxyOrMSS, newMH).build,
	}, {
		Name: "ring-proxy/unreported-return", Kind: spec.Erratum, Breaks: starvation,
		Summary: "a host comes back to the area where it asked, and no inform is sent, since that area's proxy is its init_proxy",
		Repair:  "A station informs when the host's area differs from its last one, not from its first.",
		Size:    "hosts=1 requests=1 moves=2", Build: proxyRing.with(comparesWithFirstArea{}).build,
	}, {
		Name: "ring-proxy/wrong-queue", Kind: spec.Erratum, Breaks: starvation,
		Summary: "a proxy moves the requests to the grant queue, and then serves the request queue",
		Repair:  "It serves the grant queue, as the other strategies do.",
		Size:    "stations=1 hosts=1 requests=1 moves=0", Build: proxyRing.with(popsRequestQueue{}).build,
	}},
}

var replicatedRequests = family.Algorithm{
	Name: "replicated-requests", Paper: paper, Section: "4",
	Summary: "a queue of requests that every station keeps in the same order",
	Build:   replication.build,
	Size:    "stations=2 hosts=2 requests=1 moves=1 disconnects=1",
	More:    []family.Search{{Size: "requests=2 moves=0 disconnects=0"}},
	Variants: []family.Variant{{
		Name: "replicated-requests/printed", Kind: spec.AsPrinted, Breaks: exclusion,
		Summary: "two hosts can be in the critical section at once, and one request can be granted twice",
		Repair:  "Only the head of a totally ordered queue is granted, and only to a host that still waits. The errata give the details.",
		Size:    "disconnects=0", Build: replication.running(newReplicatingMSS, newReplicatingMH).build,
	}, {
		Name: "replicated-requests/any-entry", Kind: spec.Erratum, Breaks: exclusion,
		Summary: "the listed conditions for a grant leave out being first in the queue, although the prose before them has it",
		Repair:  "Only the head of the queue is granted.",
		Size:    "stations=1 moves=0 disconnects=0", Build: replication.with(grantsAnyEntry{}).build,
	}, {
		Name: "replicated-requests/served-count", Kind: spec.Erratum, Breaks: oneGrant,
		Summary: "h_count is the same after a grant, so a host that moves ahead of the delete message is granted again",
		Repair:  "A join carries h_count only while the host waits.",
		Size:    "hosts=1 disconnects=0", Build: replication.withHosts(func() flaw { return alwaysSendsCount{} }).build,
	}, {
		Name: "replicated-requests/tied-priorities", Kind: spec.Erratum, Breaks: exclusion,
		Summary: "two requests get the same final priority, and stations order them differently",
		Repair:  "Ties are broken by host and count.",
		Size:    "moves=0 disconnects=0", Build: replication.with(keepsTiesInArrivalOrder{}).build,
	}, {
		Name: "replicated-requests/repeated-grant", Kind: spec.Erratum, Breaks: oneGrant,
		Summary: "the conditions for a grant still hold after it, so a station that tests them after every event sends another",
		Repair:  "A grant uses up the count that the host submitted.",
		Size:    "stations=1 moves=0 disconnects=0", Build: replication.with(forgetsItsGrant{}).build,
	}, {
		Name: "replicated-requests/late-final", Kind: spec.Erratum, Breaks: "queues-drain",
		Summary: "a final priority can arrive after the release, for which there is no rule, and storing it brings the request back",
		Repair:  "A final priority that finds no entry is ignored.",
		Size:    "hosts=1 disconnects=0", Build: replication.with(storesLateFinal{}).build,
	}, {
		Name: "replicated-requests/absent-host", Kind: spec.Limit, Breaks: starvation,
		Summary: "the host of the first request stays away, and blocks all others",
		Repair:  "It is assumed that a host with a request comes back.",
		Size:    "moves=0", Build: replication.assuming(allSettle, restMayStayAway).build,
	}, {
		Name: "replicated-requests/restless-host", Kind: spec.Limit, Breaks: starvation,
		Summary: "the host of the first request never stops moving, and blocks all others",
		Repair:  "It is assumed that every host stays in one cell in the end.",
		Size:    "moves=endless disconnects=0", Build: replication.assuming(waiterSettles).build,
	}, {
		Name: "replicated-requests/station-failure", Kind: spec.Limit, Section: "2", Breaks: starvation,
		Summary: "a station crashes and forgets a request, which the paper rules out",
		Repair:  "It is assumed that no station fails.",
		Size:    "hosts=1 moves=0 disconnects=0 node-failures=1",
	}},
}
