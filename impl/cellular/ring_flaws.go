package cellular

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// ignoresUnreceived never looks at what a host left without receiving.
type ignoresUnreceived struct{}

func (ignoresUnreceived) handle(_ *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	if left, ok := event.(spec.Left); ok {
		left.Unreceived = nil
		event = left
	}
	next(ctx, event)
}

// sendsBlindly transmits a loan whether or not the host is in the cell.
type sendsBlindly struct{}

func (sendsBlindly) handle(n *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	if l, ok := event.(loan); ok && n.cell != nil {
		ctx.Send(l.host, l)
	} else {
		next(ctx, event)
	}
}

// neverSaysNo has a station answer only if it knows of the host, so the first answer ends a search.
type neverSaysNo struct{}

func (neverSaysNo) handle(n *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	remote := ctx.From() != ctx.Self()
	switch e := event.(type) {
	case query:
		if remote && n.cell.presence(e.host) == elsewhere {
			return
		}
	case answer:
		if remote && n.search.seeks(e.host) {
			n.search.awaited = 1
		}
	}
	next(ctx, event)
}

// cancelsRequests drops the request of a host that a search finds flagged.
type cancelsRequests struct{}

func (cancelsRequests) handle(n *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	if a, ok := event.(answer); ok && a.is == disconnected && n.search.seeks(a.host) {
		ctx.Send(n.search.loan.lender, giveBack{host: a.host, lender: n.search.loan.lender})
		n.search = newSearch(n.search.scope)
	} else {
		next(ctx, event)
	}
}

// asksAgain is a host that repeats its request when it reconnects, in case that was cancelled.
type asksAgain struct{ waiting bool }

func (f *asksAgain) handle(_ *borrower, ctx spec.Context, event spec.Event, next handler) {
	next(ctx, event)
	switch e := event.(type) {
	case spec.Acquire:
		f.waiting = true
	case loan:
		f.waiting = false
	case spec.Entered:
		if e.Reconnected && f.waiting {
			next(ctx, spec.Acquire{})
		}
	}
}

// oneBitFlag has a disconnection set the flag and a reconnection clear it, in the order they are heard of.
type oneBitFlag struct{}

func (oneBitFlag) handle(n *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	next(ctx, event)
	switch e := event.(type) {
	case spec.Left:
		if e.Disconnected {
			n.cell.absences.set(e.Host, 1)
		}
	case reconnected:
		n.cell.absences.set(e.host, 0)
	}
}

// trustsLastInform believes the inform that arrives last.
type trustsLastInform struct{}

func (trustsLastInform) handle(n *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	if news, ok := event.(inform); ok {
		n.directory.latest.set(news.host, inform{})
	}
	next(ctx, event)
}

// forgetsEarlyInform places a host where it asked, whatever was heard before the request.
type forgetsEarlyInform struct{}

func (forgetsEarlyInform) handle(n *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	if r, ok := event.(request); ok && n.directory != nil {
		n.directory.latest.set(r.host, inform{})
	}
	next(ctx, event)
}

// skipsGrantQueue ignores an inform for a request that has reached the grant queue.
type skipsGrantQueue struct{}

func (skipsGrantQueue) handle(n *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	if news, ok := event.(inform); !ok || !slices.Contains(n.lender.grants, ticket{host: news.host}) {
		next(ctx, event)
	}
}

// comparesWithFirstArea informs when a host is outside the area where it asked, not when it changes area.
type comparesWithFirstArea struct{}

func (comparesWithFirstArea) handle(_ *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	joined, _ := event.(spec.Joined)
	if j, ok := joined.With.(joining); ok && j.migrant != nil {
		j.migrant = &migrant{j.migrant.askedAt, j.migrant.askedAt, j.migrant.stay}
		joined.With = j
		event = joined
	}
	next(ctx, event)
}

// regains reports whether an event puts the token in the hands of the node's lender.
func regains(ctx spec.Context, event spec.Event) bool {
	switch e := event.(type) {
	case token, missed:
		return true
	case giveBack:
		return e.lender == ctx.Self()
	}
	return false
}

// popsRequestQueue serves the request queue, which it has just emptied into the grant queue.
type popsRequestQueue struct{}

func (popsRequestQueue) handle(n *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	if regains(ctx, event) {
		n.lender.regain(ctx, event)
		n.lender.serve(ctx, &n.lender.requests)
	} else {
		next(ctx, event)
	}
}

// servesLatecomers also serves the requests that are made during the token's visit.
type servesLatecomers struct{}

func (servesLatecomers) handle(n *fixedNode, ctx spec.Context, event spec.Event, next handler) {
	if back, ok := event.(giveBack); ok && back.lender == ctx.Self() {
		n.lender.admit()
	}
	next(ctx, event)
}
