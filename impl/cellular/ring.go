package cellular

import "github.com/roamcheck/roamcheck/spec"

type (
	token   struct{ traversal spec.Counter }
	request struct {
		host           spec.ID
		accesses, stay spec.Counter
	}
	// A loan is the token on its way to a host.
	loan struct {
		host, lender spec.ID
		traversal    spec.Counter
	}
	// locate is a lender's call to its own node, to get a loan to its host.
	locate   struct{ loan loan }
	giveBack struct {
		host, lender spec.ID
		stay         spec.Counter
	}
	// missed brings back a loan that did not reach its host.
	missed struct{ host spec.ID }
)

func (token) circulates() {}

func (l loan) miss(ctx spec.Context) { ctx.Send(l.lender, missed{l.host}) }

// A fixedNode is a station or a proxy. The strategy decides which parts it has.
type fixedNode struct {
	cell      *cell      // at a station
	lender    *lender    // at a node of the ring
	directory *directory // at a lender that is informed of moves
	search    *search    // at a node that asks stations for hosts
}

func (n *fixedNode) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case request:
		if n.lender == nil {
			ctx.Send(n.cell.layout.lenderOf(ctx.Self()), e)
			return
		}
		if n.directory != nil {
			n.directory.learn(inform{e.host, ctx.Self(), e.stay})
		}
		n.lender.enqueue(ctx, e.host, e.accesses)
	case inform:
		n.directory.learn(e)
	case token, missed:
		n.lender.regain(ctx, e)
		n.lender.serve(ctx, &n.lender.grants)
	case giveBack:
		if e.lender != ctx.Self() {
			ctx.Send(e.lender, e)
			return
		}
		if n.directory != nil {
			n.directory.forget(e.host, e.stay)
		}
		n.lender.serve(ctx, &n.lender.grants)
	case locate:
		if n.directory != nil {
			ctx.Send(n.directory.latest.get(e.loan.host).at, e.loan)
		} else {
			n.search.start(ctx, e.loan)
		}
	case loan:
		if n.cell != nil {
			n.cell.Handle(ctx, e)
		} else {
			n.search.start(ctx, e)
		}
	case answer:
		n.search.hear(ctx, e)
	default:
		n.cell.Handle(ctx, e)
	}
}

// A lender is a node of the ring. At each visit of the token it serves the requests made before.
type lender struct {
	ring             span
	scheme           scheme
	traversal        spec.Counter // the token's, during a visit
	requests, grants []ticket
}

// A ticket is a request in a queue.
type ticket struct {
	host     spec.ID
	accesses spec.Counter
}

func newLender(ctx spec.Context, ring span, s scheme) *lender {
	if ctx.Self() == ring.first && !ctx.Restarted() {
		ctx.Send(ring.first, token{s.origin(ctx, ring)})
	}
	return &lender{ring: ring, scheme: s}
}

func (l *lender) enqueue(ctx spec.Context, host spec.ID, accesses spec.Counter) {
	l.requests = append(l.requests, ticket{host, accesses})
	ctx.Emit(spec.Queued{Client: host})
}

// regain takes the token from the ring, or from a loan that missed.
func (l *lender) regain(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case token:
		if l.traversal = e.traversal; ctx.Self() == l.ring.first {
			l.traversal = l.scheme.nextTraversal(ctx, e.traversal)
			ctx.Emit(spec.NewRound{})
		}
		l.admit()
	case missed:
		l.enqueue(ctx, e.host, spec.Counter{}) // it waits for the next visit, and the scheme has let it in already
	}
}

// admit moves to the grant queue the requests that the scheme allows.
func (l *lender) admit() {
	waiting := l.requests
	l.requests = nil
	for _, t := range waiting {
		if l.scheme.admits(t.accesses, l.traversal) {
			l.grants = append(l.grants, ticket{host: t.host})
		} else {
			l.requests = append(l.requests, t)
		}
	}
}

// serve lends the token to the head of a queue, or passes it on if that is empty.
func (l *lender) serve(ctx spec.Context, queue *[]ticket) {
	if len(*queue) == 0 {
		ctx.Send(l.ring.after(ctx.Self()), token{l.traversal})
		l.traversal = spec.Counter{}
		return
	}
	ctx.Send(ctx.Self(), locate{loan{(*queue)[0].host, ctx.Self(), l.traversal}})
	*queue = without(*queue, 0)
}

// A borrower is a host that gets the token from a ring of fixed nodes.
type borrower struct {
	roamer
	scheme   scheme
	accesses spec.Counter
	lender   spec.ID // None unless it is in its critical section
}

func newBorrower(ctx spec.Context, ring span, s scheme) borrower {
	return borrower{roamer: newRoamer(), scheme: s, accesses: s.origin(ctx, ring), lender: spec.None}
}

func (h *borrower) ask(ctx spec.Context, stay spec.Counter) {
	h.send(ctx, request{ctx.Self(), h.accesses, stay})
	if h.scheme == perTraversal {
		h.accesses = spec.Counter{} // the loan will overwrite it
	}
}

func (h *borrower) finish(ctx spec.Context, stay spec.Counter) {
	h.send(ctx, giveBack{ctx.Self(), h.lender, stay})
	h.lender = spec.None
}

func (h *borrower) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Acquire:
		h.ask(ctx, spec.Counter{})
	case loan:
		h.lender, h.accesses = e.lender, h.scheme.charge(ctx, h.accesses, e.traversal)
		ctx.Emit(spec.Granted{})
	case spec.Release:
		h.finish(ctx, spec.Counter{})
	default:
		h.roam(ctx, e, nil)
	}
}
