package cellular

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// queues are the request queue and the grant queue of a node in the logical ring.
type queues struct {
	ring                     span
	scheme                   scheme
	tokenVal                 spec.Counter
	requestQueue, grantQueue []pending
}

// A pending request is the paper's <h, locn(h)> or <h, proxy(h)>, with its access_count.
type pending struct {
	h, locn     spec.ID
	accessCount spec.Counter
}

func newQueues(ctx spec.Context, ring span, s scheme) queues {
	startToken(ctx, ring, s)
	return queues{ring: ring, scheme: s}
}

func (q *queues) add(ctx spec.Context, r request) {
	q.requestQueue = append(q.requestQueue, pending{r.host, ctx.Self(), r.accessCount})
	ctx.Emit(spec.Queued{Client: r.host})
}

// receive is step 1 of each strategy: pending requests move to the grant queue.
// Under a scheme of "Ensuring fair access", only those whose access_count is less than token_val do.
func (q *queues) receive(ctx spec.Context, t token) {
	q.tokenVal = q.scheme.arrive(ctx, q.ring, t)
	requests := q.requestQueue
	q.requestQueue = nil
	for _, r := range requests {
		if q.scheme.admits(r.accessCount, q.tokenVal) {
			q.grantQueue = append(q.grantQueue, r)
		} else {
			q.requestQueue = append(q.requestQueue, r)
		}
	}
}

// next is the head of step 2's loop: it removes a queue's first request, and returns the token for
// that MH with the MH's location. If the queue is empty, step 3 forwards the token to the successor.
func (q *queues) next(ctx spec.Context, queue *[]pending) (t loan, locn spec.ID, ok bool) {
	if len(*queue) == 0 {
		ctx.Send(q.ring.after(ctx.Self()), token{q.tokenVal})
		q.tokenVal = spec.Counter{}
		return loan{}, spec.None, false
	}
	head := (*queue)[0]
	*queue = without(*queue, 0)
	return loan{head.h, ctx.Self(), q.tokenVal}, head.locn, true
}

// relocate replaces locn(h) in a queue, if h is there.
func relocate(queue []pending, news inform) {
	if i := slices.IndexFunc(queue, func(r pending) bool { return r.h == news.host }); i >= 0 {
		queue[i].locn = news.at
	}
}

// A searchMSS follows "SEARCH Strategy: Actions executed by a MSS M" (section 3).
type searchMSS struct {
	mss
	queues
	searcher
}

func newSearchMSS(ctx spec.Context, l layout, s scheme) spec.Node {
	return &searchMSS{queues: newQueues(ctx, l.ring(), s), searcher: searcher{area: l.allStations()}}
}

func (m *searchMSS) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case request:
		m.add(ctx, e)
	case token:
		m.receive(ctx, e)
		m.serve(ctx)
	case giveBack:
		if e.lender == ctx.Self() {
			m.serve(ctx)
		} else {
			m.mss.Handle(ctx, e)
		}
	case answer:
		m.forward(ctx, e)
	default:
		m.mss.Handle(ctx, e)
	}
}

func (m *searchMSS) serve(ctx spec.Context) {
	t, _, ok := m.next(ctx, &m.grantQueue)
	switch {
	case !ok:
	case m.local.get(t.host):
		ctx.Send(t.host, t)
	default:
		m.search(ctx, t)
	}
}

// An informMSS follows "INFORM Strategy: Actions executed by a MSS M" (section 3).
type informMSS struct {
	mss
	queues
}

func newInformMSS(ctx spec.Context, l layout, s scheme) spec.Node {
	return &informMSS{queues: newQueues(ctx, l.ring(), s)}
}

func (m *informMSS) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case request:
		m.add(ctx, e)
	case inform:
		relocate(m.requestQueue, e)
	case token:
		m.receive(ctx, e)
		m.serve(ctx)
	case giveBack:
		if e.lender == ctx.Self() {
			m.serve(ctx)
		} else {
			m.mss.Handle(ctx, e)
		}
	case spec.Joined:
		m.mss.Handle(ctx, e)
		if reqLocn := joinOf(e).reqLocn; reqLocn != spec.None {
			ctx.Send(reqLocn, inform{host: e.Host, at: ctx.Self()})
		}
	default:
		m.mss.Handle(ctx, e)
	}
}

func (m *informMSS) serve(ctx spec.Context) {
	if t, locn, ok := m.next(ctx, &m.grantQueue); ok {
		ctx.Send(locn, t)
	}
}

// A printedProxy follows "PROXY Strategy: Actions executed by a proxy P" (section 3).
type printedProxy struct {
	queues
	searcher
}

func (p *printedProxy) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case request:
		p.add(ctx, e)
	case inform:
		relocate(p.requestQueue, e)
		relocate(p.grantQueue, e)
	case token:
		p.receive(ctx, e)
		p.serve(ctx)
	case giveBack:
		p.serve(ctx)
	case loan:
		p.search(ctx, e)
	case answer:
		p.forward(ctx, e)
	}
}

// serve takes the head of the request queue, as step 2 says, although step 1 has just emptied that.
func (p *printedProxy) serve(ctx spec.Context) {
	if t, proxy, ok := p.next(ctx, &p.requestQueue); ok {
		ctx.Send(proxy, t)
	}
}

// An areaMSS is an MSS under a proxy.
type areaMSS struct {
	mss
	proxy spec.ID
}

func newPrintedProxyOrMSS(ctx spec.Context, l layout, s scheme) spec.Node {
	if l.ring().has(ctx.Self()) {
		return &printedProxy{newQueues(ctx, l.ring(), s), searcher{area: l.area(ctx.Self())}}
	}
	return &areaMSS{proxy: l.lenderOf(ctx.Self())}
}

func (m *areaMSS) Handle(ctx spec.Context, event spec.Event) {
	m.mss.Handle(ctx, event)
	switch e := event.(type) {
	case request:
		ctx.Send(m.proxy, e)
	case spec.Joined:
		if initProxy := joinOf(e).reqLocn; initProxy != spec.None && initProxy != m.proxy {
			ctx.Send(initProxy, inform{host: e.Host, at: m.proxy})
		}
	}
}

// An mh follows "Actions executed by a MH h" of the three strategies (section 3).
// They differ only in reqLocn, which the PROXY strategy calls init_proxy, and which no MSS of the SEARCH strategy reads.
type mh struct {
	traveller
	layout      layout
	scheme      scheme
	accessCount spec.Counter
	reqLocn     spec.ID // None unless it has a request
}

func newMH(ctx spec.Context, l layout, s scheme) spec.Node {
	return &mh{newTraveller(), l, s, s.origin(ctx, l.ring()), spec.None}
}

func (h *mh) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Acquire:
		h.send(ctx, request{host: ctx.Self(), accessCount: h.accessCount})
		h.reqLocn = h.layout.lenderOf(h.station)
	case loan:
		h.accessCount = h.scheme.charge(ctx, h.accessCount, e.tokenVal)
		ctx.Emit(spec.Granted{})
	case spec.Release:
		h.send(ctx, giveBack{host: ctx.Self(), lender: h.reqLocn})
		h.reqLocn = spec.None
	default:
		h.travel(ctx, e, h.reqLocn)
	}
}

func (h *mh) spent(tokenVal spec.Counter) bool { return !h.accessCount.Less(tokenVal) }
