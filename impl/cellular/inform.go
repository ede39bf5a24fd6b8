package cellular

import "github.com/roamcheck/roamcheck/spec"

// A migrant is a host that has moved since it asked. Its stays are numbered, so
// that news of them can be put in order.
type migrant struct {
	askedAt, cameFrom spec.ID
	stay              spec.Counter
}

// inform tells a lender which ring node now covers a host.
type inform struct {
	host, at spec.ID
	stay     spec.Counter
}

// A directory keeps the latest news of each host. It is apart from the queues,
// since an inform can come before its request or after that has left the request queue.
type directory struct{ latest table[inform] }

func (d *directory) learn(news inform) {
	if d.latest.get(news.host).stay.Less(news.stay) {
		d.latest.set(news.host, news)
	}
}

// forget drops the news of a host that was done in the given stay, unless it is of a later one.
func (d *directory) forget(host spec.ID, stay spec.Counter) {
	if !stay.Less(d.latest.get(host).stay) {
		d.latest.set(host, inform{})
	}
}

// An informer is a borrower that has each of its moves reported while it waits.
type informer struct {
	borrower
	stay              spec.Counter
	askedAt, cameFrom spec.ID // None unless it waits
}

func newInformer(ctx spec.Context, b borrower) *informer {
	return &informer{borrower: b, stay: spec.CounterOf(ctx.Self()), askedAt: spec.None, cameFrom: spec.None}
}

func (h *informer) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Acquire:
		h.askedAt, h.cameFrom = h.station, h.station
		h.ask(ctx, h.stay)
	case spec.Entered:
		if h.stay = h.stay.Next(ctx); h.askedAt == spec.None {
			h.roam(ctx, e, nil)
		} else {
			h.roam(ctx, e, &migrant{h.askedAt, h.cameFrom, h.stay})
			h.cameFrom = e.At
		}
	case spec.Release:
		h.finish(ctx, h.stay)
	case loan:
		h.askedAt, h.cameFrom = spec.None, spec.None
		h.borrower.Handle(ctx, e)
	default:
		h.borrower.Handle(ctx, e)
	}
}
