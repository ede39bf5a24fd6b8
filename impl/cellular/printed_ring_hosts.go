package cellular

import (
	"github.com/roamcheck/roamcheck/spec"
)

// A ringMH follows "Algorithm R-MH" (section 3): it waits for the token, enters
// the critical region if it wants to, and sends the token to its successor.
type ringMH struct {
	traveller
	ring  span
	wants bool
}

func newRingMH(_ spec.Context, l layout, _ scheme) spec.Node {
	return &ringMH{traveller: newTraveller(), ring: l.allHosts()}
}

func (h *ringMH) Handle(ctx spec.Context, event spec.Event) {
	switch event.(type) {
	case spec.Acquire:
		h.wants = true
	case loan:
		if ctx.Self() == h.ring.first {
			ctx.Emit(spec.NewRound{})
		}
		if h.wants {
			ctx.Emit(spec.Granted{})
		} else {
			h.send(ctx, pass{h.ring.after(ctx.Self())})
		}
	case spec.Release:
		h.wants = false
		h.send(ctx, pass{h.ring.after(ctx.Self())})
	default:
		h.travel(ctx, event, spec.None)
	}
}

// A relayMSS carries a message from one MH to another, as section 2 describes. R-MH lets no MH disconnect.
type relayMSS struct {
	mss
	searcher
}

func newRelayMSS(ctx spec.Context, l layout, _ scheme) spec.Node {
	startPassing(ctx, l)
	return &relayMSS{searcher: searcher{area: l.allStations()}}
}

func (m *relayMSS) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case pass:
		t := loan{host: e.to, lender: ctx.Self()}
		if m.local.get(e.to) {
			ctx.Send(e.to, t)
		} else {
			m.search(ctx, t)
		}
	case answer:
		if e.is == here {
			m.forward(ctx, e)
		}
	default:
		m.mss.Handle(ctx, e)
	}
}
