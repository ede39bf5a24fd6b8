package cellular

import (
	"cmp"
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// This file has the algorithm of section 4 as the paper prints it, in its names.
// It shares the messages of the repaired one, and its count of the proposals.

// A replicatingMH follows "Actions taken by a MH".
type replicatingMH struct {
	radio
	hCount int
}

func newReplicatingMH(spec.Context, layout, scheme) spec.Node { return &replicatingMH{} }

func (h *replicatingMH) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Acquire:
		h.hCount++
		h.send(ctx, submit{claim{ctx.Self(), h.hCount}})
	case spec.Entered:
		ctx.Send(e.At, spec.Piggyback{With: claim{ctx.Self(), h.hCount}})
	case grant:
		ctx.Emit(spec.Granted{})
	case spec.Release:
		h.send(ctx, release{claim{ctx.Self(), h.hCount}})
	}
	h.radio.Handle(ctx, event)
}

// A replicatingMSS follows "Actions taken by a MSS".
type replicatingMSS struct {
	initiator
	deliveryQueue []entry
	submitted     table[int] // the h_count of each local MH
}

func newReplicatingMSS(_ spec.Context, l layout, _ scheme) spec.Node {
	return &replicatingMSS{initiator: initiator{stations: l.allStations()}}
}

func (m *replicatingMSS) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Joined:
		sent, _ := e.With.(claim) // there is none if the MSS has restarted
		m.submitted.set(e.Host, sent.hCount)
	case spec.Left:
		m.submitted.set(e.Host, 0)
	case submit: // the first phase
		m.submitted.set(e.host, e.hCount)
		m.initiate(ctx, e.claim)
	case copied:
		temporary := 1
		if n := len(m.deliveryQueue); n > 0 {
			temporary += m.deliveryQueue[n-1].priority
		}
		m.deliveryQueue = append(m.deliveryQueue, entry{claim: e.claim, priority: temporary})
		ctx.Send(ctx.From(), proposal{e.claim, temporary})
	case proposal: // the second phase
		m.tally(ctx, e)
	case final:
		if i := place(m.deliveryQueue, e.claim); i >= 0 {
			m.deliveryQueue[i] = entry{e.claim, e.priority, true}
		} else {
			m.deliveryQueue = append(m.deliveryQueue, entry{e.claim, e.priority, true})
		}
		slices.SortStableFunc(m.deliveryQueue, func(a, b entry) int { return cmp.Compare(a.priority, b.priority) })
	case release:
		m.broadcast(ctx, deleted(e))
	case deleted:
		if i := place(m.deliveryQueue, e.claim); i >= 0 {
			m.deliveryQueue = without(m.deliveryQueue, i)
		}
	}
	// The three conditions for a grant: the request is deliverable, its MH is local, and the counts are equal.
	for _, r := range m.deliveryQueue {
		if r.deliverable && m.submitted.get(r.host) == r.hCount {
			m.submitted.set(r.host, 0) // the kindest reading: one submission gets one grant
			ctx.Send(r.host, grant{})
		}
	}
}

func (m *replicatingMSS) entries() []entry { return m.deliveryQueue }
