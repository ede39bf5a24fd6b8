package cellular

import (
	"slices"
	"testing"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/spec"
)

// A mutation is a flaw that exists only to show that the properties catch it.
// Each is a type of its own, since a state can hold no func.
type (
	assumesLoanLost     struct{}
	dropsMissedRequest  struct{}
	retriesAtOnce       struct{}
	admitsEqualCount    struct{}
	forgetsCount        struct{}
	takesLowestProposal struct{}
	grantsUndeliverable struct{}
	joinsWithoutCount   struct{}
)

func (assumesLoanLost) handle(_ *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	if left, ok := event.(spec.Left); ok {
		left.Unreceived = []spec.Event{loan{host: left.Host, lender: ctx.Self()}}
		event = left
	}
	next(ctx, event)
}

func (dropsMissedRequest) handle(_ *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	if m, ok := event.(missed); ok {
		event = giveBack{host: m.host, lender: ctx.Self()}
	}
	next(ctx, event)
}

func (retriesAtOnce) handle(_ *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	if m, ok := event.(missed); ok {
		event = locate{loan{host: m.host, lender: ctx.Self()}}
	}
	next(ctx, event)
}

func (admitsEqualCount) handle(n *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	if t, ok := event.(token); ok {
		for i, r := range n.lender.requests {
			if r.accesses == t.traversal {
				n.lender.requests[i].accesses = spec.Counter{}
			}
		}
	}
	next(ctx, event)
}

func (forgetsCount) handle(h *borrower, ctx spec.Context, event spec.Event, next handler) {
	next(ctx, event)
	h.accesses = spec.Counter{}
}

func (takesLowestProposal) handle(r *replica, ctx spec.Context, event spec.Event, next handler) {
	if p, ok := event.(proposal); ok {
		if b := &r.ballots[slices.IndexFunc(r.ballots, func(b ballot) bool { return b.claim == p.claim })]; b.highest > 0 {
			b.highest = min(b.highest, p.priority)
			event = proposal{p.claim, b.highest}
		}
	}
	next(ctx, event)
}

func (grantsUndeliverable) handle(r *replica, ctx spec.Context, event spec.Event, next handler) {
	if next(ctx, event); len(r.queue) > 0 {
		r.offer(ctx, entry{claim: r.queue[0].claim, deliverable: true})
	}
}

func (joinsWithoutCount) handle(_ *replica, ctx spec.Context, event spec.Event, next handler) {
	if joined, ok := event.(spec.Joined); ok {
		event = spec.Joined{Host: joined.Host}
	}
	next(ctx, event)
}

func TestMutationsAreCaught(t *testing.T) {
	forgetful := stationRing{host: func(h *borrower) spec.Node { return afflict(h, []flaw[*borrower]{forgetsCount{}}) }}
	for _, c := range []struct {
		name, breaks, settings string
		design                 design
	}{
		{"a loan assumed lost at each leave", oneToken, "hosts=1", ringWith(searching, assumesLoanLost{})},
		{"missed request dropped", starvation, "hosts=1", ringWith(searching, dropsMissedRequest{})},
		{"missed request retried at once", starvation, "moves=0 disconnects=1", ringWith(searching, retriesAtOnce{})},
		{"equal count admitted", "grants-per-round", "hosts=1 fairness=per-traversal", ringWith(searching, admitsEqualCount{})},
		{"equal total admitted", "within-allowance", "hosts=1 fairness=cumulative", ringWith(searching, admitsEqualCount{})},
		{"count forgotten", "grants-per-round", "hosts=1 fairness=per-traversal", forgetful},
		{"latecomers served", "fairness-bound", "hosts=3 moves=0 requests=2", ringWith(searching, servesLatecomers{})},
		{"lowest proposal taken", exclusion, "moves=0", replicationWith(takesLowestProposal{})},
		{"undeliverable head granted", exclusion, "moves=0", replicationWith(grantsUndeliverable{})},
		{"join without count", starvation, "hosts=1", replicationWith(joinsWithoutCount{})},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := model("mutant", "", c.design, size{stations: 2, hosts: 2, requests: 2, moves: 1})
			roamcheck.Check(t, breaking(m, c.breaks), with(c.settings, roamcheck.Only(c.breaks))...)
		})
	}
}
