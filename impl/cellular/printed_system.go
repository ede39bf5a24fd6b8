package cellular

import (
	"github.com/roamcheck/roamcheck/spec"
)

// The printed algorithms use the paper's names: an MSS is a station, and an MH is a host.
// They share the messages of the repaired ones, but none of their rules.
// Where the paper gives no rule for a case, the code does nothing.

// An mss is what every station does in the system model (section 2).
type mss struct {
	local        table[bool] // the list of local MHs
	disconnected table[bool] // the flags
}

// join is what an MH sends with its join() or reconnect() message.
type join struct {
	previousMSS spec.ID // where it disconnected, or None
	reqLocn     spec.ID // req_locn or init_proxy, or None
}

// joinOf returns what the MH sent. It sent nothing if the MSS has restarted and finds it in the cell.
func joinOf(e spec.Joined) join {
	if j, sent := e.With.(join); sent {
		return j
	}
	return join{spec.None, spec.None}
}

func (m *mss) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Joined:
		m.local.set(e.Host, true)
		if j := joinOf(e); j.previousMSS != spec.None {
			ctx.Send(j.previousMSS, reconnected{e.Host})
		}
	case spec.Left: // leave(r) and disconnect(r): nothing is done with r
		m.local.set(e.Host, false)
		if e.Disconnected {
			m.disconnected.set(e.Host, true)
		}
	case reconnected:
		m.disconnected.set(e.host, false)
	case query: // only an MSS that knows of the MH responds
		if m.local.get(e.host) {
			ctx.Send(ctx.From(), answer{e.host, here})
		} else if m.flags(e.host) {
			ctx.Send(ctx.From(), answer{e.host, disconnected})
		}
	case loan:
		ctx.Send(e.host, e)
	case giveBack:
		ctx.Send(e.lender, e)
	}
}

func (m *mss) flags(h spec.ID) bool { return m.disconnected.get(h) }

// A searcher makes the search of section 2: it queries the MSSs of an area, and forwards the token to the one that responds.
type searcher struct {
	area  span
	token *loan // while it searches
}

func (s *searcher) search(ctx spec.Context, t loan) {
	s.token = &t
	for m := range s.area.all() {
		ctx.Send(m, query{t.host})
	}
}

// forward ends a search. The request of a disconnected MH is cancelled, as the end of "SEARCH Strategy" says.
func (s *searcher) forward(ctx spec.Context, a answer) {
	if s.token == nil || s.token.host != a.host {
		return
	}
	if a.is == here {
		ctx.Send(ctx.From(), *s.token)
	} else {
		ctx.Send(s.token.lender, giveBack{host: a.host, lender: s.token.lender})
	}
	s.token = nil
}

func (s *searcher) keepsToken() bool { return s.token != nil }

// A traveller is what every MH does in the system model (section 2).
type traveller struct {
	radio
	previousMSS spec.ID
}

func newTraveller() traveller { return traveller{radio{station: spec.None}, spec.None} }

func (h *traveller) travel(ctx spec.Context, event spec.Event, reqLocn spec.ID) {
	switch e := event.(type) {
	case spec.Leaving:
		if e.Disconnecting {
			h.previousMSS = h.station
		}
	case spec.Entered:
		ctx.Send(e.At, spec.Piggyback{With: join{h.previousMSS, reqLocn}})
		h.previousMSS = spec.None
	}
	h.Handle(ctx, event)
}

func (h *traveller) disconnectedFrom() spec.ID { return h.previousMSS }
