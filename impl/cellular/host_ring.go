package cellular

import "github.com/roamcheck/roamcheck/spec"

// pass is the token of a ring of hosts, on its way to the next one.
type pass struct{ to spec.ID }

func (pass) circulates() {}

// A ringHost is a host that is itself in the ring. It sends no requests.
type ringHost struct {
	roamer
	ring    span
	waiting bool
}

func (h *ringHost) Handle(ctx spec.Context, event spec.Event) {
	switch event.(type) {
	case spec.Acquire:
		h.waiting = true
	case loan:
		if ctx.Self() == h.ring.first {
			ctx.Emit(spec.NewRound{})
		}
		if h.waiting {
			h.waiting = false
			ctx.Emit(spec.Granted{})
		} else {
			h.send(ctx, pass{h.ring.after(ctx.Self())})
		}
	case spec.Release:
		h.send(ctx, pass{h.ring.after(ctx.Self())})
	default:
		h.roam(ctx, event, nil)
	}
}

// A courier is a station that carries the token from host to host. Whichever
// station has the token when it misses its host searches again.
type courier struct{ spec.Node }

func (c *courier) unwrap() spec.Node { return c.Node }

func (c *courier) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case pass:
		ctx.Send(ctx.Self(), locate{loan{host: e.to, lender: ctx.Self()}})
	case loan:
		c.Node.Handle(ctx, loan{host: e.host, lender: ctx.Self()})
	case missed:
		ctx.Send(ctx.Self(), pass{e.host})
	default:
		c.Node.Handle(ctx, e)
	}
}
