package cellular

import "github.com/roamcheck/roamcheck/spec"

// reconnected tells the station where a host disconnected that it is back.
type reconnected struct{ host spec.ID }

// A cell is the part of a ring's station that deals with hosts.
type cell struct {
	layout layout
	listed table[bool]
	// absences counts disconnections less reconnections, which may be heard of in either order.
	absences table[int]
}

func (c *cell) flags(host spec.ID) bool { return c.absences.get(host) > 0 }

func (c *cell) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Joined:
		c.listed.set(e.Host, true)
		if with, ok := e.With.(joining); ok {
			c.announce(ctx, e.Host, with)
		}
	case spec.Left:
		c.listed.set(e.Host, false)
		if e.Disconnected {
			c.absences.set(e.Host, c.absences.get(e.Host)+1)
		}
		for _, message := range e.Unreceived {
			message.(loan).miss(ctx)
		}
	case reconnected:
		c.absences.set(e.host, c.absences.get(e.host)-1)
	case query:
		ctx.Send(ctx.From(), answer{e.host, c.presence(e.host)})
	case loan:
		if c.listed.get(e.host) {
			ctx.Send(e.host, e)
		} else {
			e.miss(ctx)
		}
	}
}

// announce tells of a host's arrival: the station that flags it, and its lender if it has changed area.
func (c *cell) announce(ctx spec.Context, host spec.ID, j joining) {
	if j.flaggedAt != spec.None {
		ctx.Send(j.flaggedAt, reconnected{host})
	}
	if m, area := j.migrant, c.layout.lenderOf(ctx.Self()); m != nil && area != c.layout.lenderOf(m.cameFrom) {
		ctx.Send(c.layout.lenderOf(m.askedAt), inform{host, area, m.stay})
	}
}

func (c *cell) presence(host spec.ID) presence {
	switch {
	case c.listed.get(host):
		return here
	case c.flags(host):
		return disconnected
	}
	return elsewhere
}
