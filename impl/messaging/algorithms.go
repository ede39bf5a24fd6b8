package messaging

import (
	"github.com/roamcheck/roamcheck/impl/internal/family"
	"github.com/roamcheck/roamcheck/spec"
)

var paper = spec.Paper{
	Title:   "Message Passing in Mobile Environments",
	Authors: "Priya Venkitakrishnan, Sharan Raman, Smita Hegde and Sreekanth Narasimhan",
	Summary: "The members of a group carry handheld computers whose addresses change. They write to each other directly, and a name server with a " +
		"backup keeps their addresses and queues mail for those who are away. As printed, the protocol strands, loses, repeats and misdelivers " +
		"mail, in several ways with no failure at all. It is repaired here, with the voting and the hierarchy that the paper only outlines. " +
		"With roaming=last, only the last member moves or disconnects, and with failing=primaries no backup crashes. The parameter " +
		"false-alarms says how often an online member may be marked off, and tries how many periods a node waits before it falls back.",
}

// calm is where the variants start from. Its links lose and reorder nothing unless
// a variant allows that, so that each trace shows how little is needed.
const calm = "links=fifo bundle=64 node-failures=0 stranger=absent tries=1 "

// repaired is the protocol without a flaw.
var repaired design

var nameServer = family.Algorithm{
	Name: "name-server", Paper: paper, Section: "4.2 and 4.3",
	Summary: "mobile members write to each other directly, or through a name server and its backup",
	Build:   repaired.build,
	Size:    "hosts=2 requests=1 node-failures=1 stranger=present links=persistent bundle=1",
	More: []family.Search{
		{Size: "node-failures=0 requests=2"},
		{Size: "node-failures=0 moves=1"},
		{Size: "node-failures=0 disconnects=1 false-alarms=1 roaming=last"},
	},
	Variants: []family.Variant{{
		Name: "name-server/printed", Kind: spec.AsPrinted, Breaks: "eventual-delivery",
		Summary: "mail is stranded in the queue table although nothing fails, and the periodic refresh does not help",
		Repair: "Every record states a fact that stays true, and what matters is sent again each period, so that any datagram may be lost, late or " +
			"repeated. The errata give the details.",
		Size: calm + "disconnects=1", Build: buildPrinted, Alone: true,
	}, design{wire: func(w *wire) spec.Node { return &anyAddressee{w} }}.variant(family.Variant{
		Name: "name-server/reused-address", Kind: spec.Erratum, Section: "4.3, Communication between iPAQs", Breaks: "addressee-only",
		Summary: "a member quits, and the next holder of its address takes its mail",
		Repair:  "A packet names its addressee, and anybody else drops it.",
		Size:    calm + "hosts=3 disconnects=2",
	}), design{
		member: func(m *member) spec.Node { return &handsOver{m} },
		server: func(_ spec.Context, s *server) spec.Node { return &pushAtStartUp{s} },
	}.variant(family.Variant{
		Name: "name-server/stranded-message", Kind: spec.Erratum, Section: "4.3, Start Up Procedure", Breaks: "eventual-delivery",
		Summary: "a queue is sent only when its member starts up, so mail that reaches it just after that stays there",
		Repair:  "A server sends queued mail to an active member each period, until it is acknowledged.",
		Size:    calm + "disconnects=1",
	}), design{member: func(m *member) spec.Node { return &anyOrder{m} }}.variant(family.Variant{
		Name: "name-server/overtaking", Kind: spec.Erratum, Section: "4.3, Communication between iPAQs", Breaks: "in-order",
		Summary: "direct mail passes earlier mail that is queued",
		Repair:  "Mail is numbered for each pair, and a member delivers only the next number.",
		Size:    calm + "requests=2 disconnects=1",
	}), design{member: func(m *member) spec.Node { return &staysOff{m} }}.variant(family.Variant{
		Name: "name-server/marked-off", Kind: spec.Erratum, Section: "4.3, iPAQ Failure", Breaks: "directory-convergence",
		Summary: `a member that is online but slow to answer is marked "not active", and nothing undoes that`,
		Repair:  "An entry has an epoch. A member that finds itself marked off starts a new one, which wins.",
		Size:    calm + "tries=0 false-alarms=1",
	}), design{member: func(m *member) spec.Node { return &repeats{m, correspondent} }}.variant(family.Variant{
		Name: "name-server/repeated-retry", Kind: spec.Erratum, Section: "4.3, Communication between iPAQs", Breaks: "at-most-once",
		Summary: "an acknowledgement is lost, and the retry is delivered like new mail",
		Repair:  "A member ignores a number that it has delivered already.",
		Size:    calm + "tries=2 drops=1",
	}), design{server: func(_ spec.Context, s *server) spec.Node { return &emptiesQueue{s} }}.variant(family.Variant{
		Name: "name-server/emptied-queue", Kind: spec.Erratum, Section: "4.3, Start Up Procedure", Breaks: "nothing-lost",
		Summary: "a server deletes mail as it sends it, to a member that may have gone",
		Repair:  "Only the addressee's acknowledgement takes mail out of a queue.",
		Size:    calm + "moves=1",
	}), design{member: func(m *member) spec.Node { return &trustsStore{m} }}.variant(family.Variant{
		Name: "name-server/unacknowledged-store", Kind: spec.Erratum, Section: "4.3, Communication between iPAQs", Breaks: "nothing-lost",
		Summary: "a sender lets go of mail as it sends it to be queued, and that datagram is lost",
		Repair:  "The sender keeps mail until it is delivered or both servers have it.",
		Size:    calm + "disconnects=1 drops=1",
	}), design{wire: func(w *wire) spec.Node { return &noPassword{w} }}.variant(family.Variant{
		Name: "name-server/no-password", Kind: spec.Erratum, Section: "4.3, Start Up Procedure", Breaks: "admission",
		Summary: "start-up checks the ID but not the password, so a stranger can join under a member's name",
		Repair:  "Each packet carries a tag made with the sender's password, and the server checks it.",
		Size:    calm + "stranger=present",
	}), design{server: func(_ spec.Context, s *server) spec.Node { return &unmirrored{s} }}.variant(family.Variant{
		Name: "name-server/unmirrored-queue", Kind: spec.Erratum, Section: "4.3, Server Failure, and 4.4.1", Breaks: "nothing-lost",
		Summary: "the servers mirror the look-up table but no queue, so the primary crashes with the only copy of some mail",
		Repair:  "The servers mirror the queues too, and accept mail only once both have it.",
		Size:    calm + "disconnects=1 node-failures=1",
	}), design{
		member: func(m *member) spec.Node { return &repeats{m, m.site.homeOf(m.self)[1]} },
		server: newStandby, assume: perfectTakeOver,
	}.variant(family.Variant{
		Name: "name-server/repeated-after-failover", Kind: spec.Erratum, Section: "4.3, Server Failure", Breaks: "at-most-once",
		Summary: "the backup takes over, and sends mail that was delivered already",
		Repair:  "A member ignores a number that it has delivered already, whoever sends it.",
		Size:    calm + "disconnects=1 node-failures=1",
	}), design{server: newStandby, assume: perfectTakeOver}.variant(family.Variant{
		Name: "name-server/failback", Kind: spec.Erratum, Section: "4.3, Server Failure", Breaks: "eventual-delivery",
		Summary: "the primary comes back, and the backup hands back control but not the mail that it took",
		Repair:  "Both servers always answer, and a heartbeat lists what one holds, so that the other can catch up.",
		Size:    calm + "disconnects=1 node-failures=1",
	}), design{server: newStandby, assume: earlyTakeOver}.variant(family.Variant{
		Name: "name-server/two-servers", Kind: spec.Erratum, Section: "4.3, Server Failure", Breaks: "eventual-delivery",
		Summary: "a late heartbeat makes the backup take over while the primary runs, and the mail that it accepts is stranded when it stands down",
		Repair:  "No server ever takes over or stands down. Both always answer, and they mirror each other.",
		Size:    calm + "tries=0 disconnects=1 drops=1",
	})},
}

var hierarchy = family.Algorithm{
	Name: "name-hierarchy", Paper: paper, Section: "5, Scalability",
	Summary: "a tree of zones, whose name servers relay mail to the zone of its addressee",
	Build:   repaired.build,
	Size:    "hosts=2 zones=2 requests=1 stranger=present links=persistent bundle=1",
	More: []family.Search{
		{Size: "requests=2"},
		{Size: "node-failures=1"},
		{Size: "disconnects=1 roaming=last"},
	},
}

var meeting = family.Algorithm{
	Name: "meeting", Paper: paper, Section: "5, Collaboration",
	Summary: "equal, priority or weighted voting with a deadline, carried by name-server",
	Build:   poll{voter: func(v *voter) spec.Node { return v }}.build,
	Size:    "scheme=equal hosts=3 requests=1 tries=1 drops=1 links=fifo bundle=64 timing=fast-servers",
	More:    []family.Search{{Size: "drops=0 scheme=priority"}},
	Variants: []family.Variant{poll{voter: func(v *voter) spec.Node { return &ownTally{v} }}.variant(family.Variant{
		Name: "meeting/no-tallier", Kind: spec.Erratum, Breaks: "agreement",
		Summary: "nobody is named to count the votes, and members that each count for themselves have seen different ballots",
		Repair:  "The organiser counts, and tells the others the outcome.",
		Size:    "drops=0",
	}), poll{voter: func(v *voter) spec.Node { return &noDeadline{v} }}.variant(family.Variant{
		Name: "meeting/no-deadline", Kind: spec.Erratum, Breaks: "termination",
		Summary: "there is no deadline, so the organiser waits for ever for a member that does not vote",
		Repair:  "The vote closes at a deadline, and an absent voter counts for neither side.",
		Size:    "drops=0",
	}), poll{voter: func(v *voter) spec.Node { return &lastBallot{v} }}.variant(family.Variant{
		Name: "meeting/second-ballot", Kind: spec.Pitfall, Breaks: "counted-once",
		Summary: "a voter changes its mind, and its second ballot is counted",
		Repair:  "Only a voter's first ballot counts, so that a vote that closes early is final.",
		Size:    "drops=0 requests=2",
	}), poll{voter: func(v *voter) spec.Node { return &heaviest{v} }}.variant(family.Variant{
		Name: "meeting/heaviest-vote", Kind: spec.Pitfall, Breaks: "equals-tally",
		Summary: "weighted voting is read as letting the heaviest ballot decide, so a yes of weight 3 beats two noes of weight 2",
		Repair:  "Weights are summed.",
		Size:    "drops=0 scheme=weighted",
	})},
}
