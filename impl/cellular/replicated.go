package cellular

import (
	"cmp"
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// A claim names one request: the count-th of its host.
type claim struct {
	host  spec.ID
	count int
}

type (
	submit   struct{ claim }
	copied   struct{ claim }
	proposal struct {
		claim
		priority int
	}
	final struct {
		claim
		priority int
	}
	grant   struct{}
	release struct{ claim }
	deleted struct{ claim }
)

// A claimant is a host whose requests are copied to every station.
type claimant struct {
	radio
	count   int
	waiting bool
}

func (h *claimant) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Acquire:
		h.count, h.waiting = h.count+1, true
		h.send(ctx, submit{claim{ctx.Self(), h.count}})
	case grant:
		h.waiting = false
		ctx.Emit(spec.Granted{})
	case spec.Release:
		h.send(ctx, release{claim{ctx.Self(), h.count}})
	case spec.Entered:
		if h.waiting {
			ctx.Send(e.At, spec.Piggyback{With: claim{ctx.Self(), h.count}})
		}
	}
	h.radio.Handle(ctx, event)
}

// A replica is a station with a copy of every request. All agree on their order,
// and the first is granted by whichever station has its host.
type replica struct {
	stations span
	queue    []entry
	wanted   table[int] // the count that each host in the cell waits for
	ballots  []ballot   // for the requests submitted here that have no final priority yet
}

type entry struct {
	claim
	priority    int
	deliverable bool
}

type ballot struct {
	claim
	highest, awaited int
}

func (r *replica) Handle(ctx spec.Context, event spec.Event) {
	r.update(ctx, event)
	if len(r.queue) > 0 {
		r.offer(ctx, r.queue[0])
	}
}

func (r *replica) update(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Joined:
		waitsFor, _ := e.With.(claim)
		r.wanted.set(e.Host, waitsFor.count)
	case spec.Left:
		r.wanted.set(e.Host, 0)
	case submit:
		r.wanted.set(e.host, e.count)
		r.ballots = append(r.ballots, ballot{claim: e.claim, awaited: r.stations.size})
		r.broadcast(ctx, copied(e))
	case copied:
		priority := 1
		if len(r.queue) > 0 {
			priority += r.queue[len(r.queue)-1].priority
		}
		r.queue = append(r.queue, entry{claim: e.claim, priority: priority})
		ctx.Send(ctx.From(), proposal{e.claim, priority})
	case proposal:
		r.tally(ctx, e)
	case final:
		if i := r.place(e.claim); i >= 0 { // its release may have come first
			r.queue[i] = entry{e.claim, e.priority, true}
			slices.SortFunc(r.queue, func(a, b entry) int {
				return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.host, b.host), cmp.Compare(a.count, b.count))
			})
		}
	case release:
		r.broadcast(ctx, deleted(e))
	case deleted:
		if i := r.place(e.claim); i >= 0 {
			r.queue = without(r.queue, i)
		}
	}
}

func (r *replica) place(c claim) int {
	return slices.IndexFunc(r.queue, func(e entry) bool { return e.claim == c })
}

func (r *replica) tally(ctx spec.Context, p proposal) {
	i := slices.IndexFunc(r.ballots, func(b ballot) bool { return b.claim == p.claim })
	if i < 0 {
		return // the ballot was lost in a crash
	}
	b := &r.ballots[i]
	if b.highest, b.awaited = max(b.highest, p.priority), b.awaited-1; b.awaited == 0 {
		r.broadcast(ctx, final{b.claim, b.highest})
		r.ballots = without(r.ballots, i)
	}
}

// offer grants an entry if its place is settled and its host waits for it here.
// A grant that is not received needs no care: the host's next join asks again.
func (r *replica) offer(ctx spec.Context, e entry) {
	if e.deliverable && r.wanted.get(e.host) == e.count {
		r.wanted.set(e.host, 0)
		ctx.Send(e.host, grant{})
	}
}

func (r *replica) broadcast(ctx spec.Context, message spec.Event) {
	for station := range r.stations.all() {
		ctx.Send(station, message)
	}
}
