package messaging

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// The records of the protocol as the paper prints it.
type (
	// A row is an entry with no epoch. A member that is not active is at no address.
	row  struct{ member, at spec.ID }
	join row
	quit struct{ member spec.ID }
	bye  struct{}
	// data is direct mail, and missed is mail from a queue.
	data   struct{ note }
	missed struct{ note }
	// A store asks for a note to be queued, and says whether its addressee was silent.
	store struct {
		note
		silent bool
	}
	// taken acknowledges data, or a store.
	taken struct{ note }
	alive struct{}
	// A mirroredQueue replaces the backup's copy of a member's queue.
	mirroredQueue struct {
		member spec.ID
		notes  []note
	}
)

// A bundle is a datagram.
type bundle []any

func (b bundle) contents() []any { return b }

// retry is the timer of an unanswered record.
type retry struct{ record any }

// A request is a record that is sent until it is answered.
type request struct {
	record  any
	to      spec.ID
	retries int
}

// A printedMember follows section 4.3.
type printedMember struct {
	site    site
	self    spec.ID
	at      spec.ID
	server  spec.ID
	rows    []row // of the other members
	pending []request
}

func (m *printedMember) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Entered:
		if m.at != e.At {
			m.at, m.server = e.At, m.site.homeOf(m.self)[0]
			m.ask(ctx, request{record: join{m.self, e.At}, to: m.server})
		}
	case spec.Leaving:
		m.answered(ctx, join{m.self, m.at})
		if m.at = spec.None; e.Disconnecting {
			ctx.Send(m.server, bundle{quit{m.self}})
		}
	case send:
		if at := m.rows[m.find(e.to)].at; at != spec.None {
			m.ask(ctx, request{record: data{e.body.(note)}, to: at})
		} else {
			m.ask(ctx, request{record: store{note: e.body.(note)}, to: m.server})
		}
	case retry:
		m.retry(ctx, m.answered(ctx, e.record))
	case bundle:
		for _, record := range e {
			m.read(ctx, record)
		}
	}
}

func (m *printedMember) find(member spec.ID) int {
	return slices.IndexFunc(m.rows, func(r row) bool { return r.member == member })
}

func (m *printedMember) read(ctx spec.Context, record any) {
	switch r := record.(type) {
	case row:
		m.answered(ctx, join{m.self, m.at})
		if i := m.find(r.member); i >= 0 {
			m.rows[i] = r
		}
	case data:
		ctx.Emit(delivered{r.from, r.note})
		ctx.Send(ctx.From(), bundle{taken(r)})
	case missed:
		ctx.Emit(delivered{r.from, r.note})
	case taken:
		m.answered(ctx, data(r))
		m.answered(ctx, store{note: r.note})
	}
}

func (m *printedMember) ask(ctx spec.Context, r request) {
	m.pending = append(m.pending, r)
	ctx.Send(r.to, bundle{r.record})
	ctx.SetTimer(periodLength, retry{r.record})
}

// answered ends a request, and returns it.
func (m *printedMember) answered(ctx spec.Context, record any) (r request) {
	if i := slices.IndexFunc(m.pending, func(r request) bool { return r.record == record }); i >= 0 {
		r = m.pending[i]
		m.pending = append([]request(nil), slices.Delete(m.pending, i, i+1)...)
		ctx.CancelTimer(retry{record})
	}
	return r
}

func (m *printedMember) retry(ctx spec.Context, r request) {
	direct, isData := r.record.(data)
	switch {
	case m.at == spec.None:
		m.pending = append(m.pending, r)
		ctx.SetTimer(periodLength, retry{r.record})
	case r.retries+1 < m.site.tries:
		r.retries++
		m.ask(ctx, r)
	case isData:
		ctx.Send(m.server, bundle{store{direct.note, true}})
	default:
		m.server = m.site.twin(r.to)
		m.ask(ctx, request{record: r.record, to: m.server})
	}
}

// A printedServer is the name server of section 4.3, or its backup.
type printedServer struct {
	site         site
	self         spec.ID
	inCharge     bool
	mirrorsQueue bool     // a "mirror image" may have the queues, though section 4.4.1 counts no such traffic
	rows         []row    // by member
	queues       [][]note // by member
}

func (s *printedServer) isPrimary() bool { return s.self < s.site.twin(s.self) }

func (s *printedServer) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case period:
		s.refresh(ctx)
		s.mirror(ctx, alive{})
		ctx.SetTimer(periodLength, period{})
	case takeOver:
		s.inCharge = true
	case bundle:
		for _, record := range e {
			if ctx.From() == s.site.twin(s.self) {
				s.follow(ctx, record)
			} else if s.inCharge {
				s.serve(ctx, record)
			}
		}
	}
}

func (s *printedServer) follow(ctx spec.Context, record any) {
	switch r := record.(type) {
	case alive:
		s.inCharge = false
		ctx.SetTimer(takeOverAfter, takeOver{})
	case row:
		s.rows[r.member] = r
	case mirroredQueue:
		s.queues[r.member] = r.notes
	}
}

func (s *printedServer) serve(ctx spec.Context, record any) {
	switch r := record.(type) {
	case join:
		records := s.othersOf(r.member)
		for _, n := range s.queues[r.member] {
			records = append(records, missed{n})
		}
		s.send(ctx, r.at, records)
		s.setQueue(ctx, r.member, nil)
		s.update(ctx, row(r))
	case quit:
		s.update(ctx, row{r.member, spec.None})
		ctx.Send(ctx.From(), bundle{bye{}})
	case store:
		s.setQueue(ctx, r.to, append(s.queues[r.to], r.note))
		if r.silent {
			s.update(ctx, row{r.to, spec.None})
		} else {
			ctx.Send(ctx.From(), bundle{taken{r.note}})
		}
	}
}

func (s *printedServer) othersOf(member spec.ID) (records []any) {
	for _, r := range s.rows {
		if r.member != member {
			records = append(records, r)
		}
	}
	return records
}

func (s *printedServer) send(ctx spec.Context, to spec.ID, records []any) {
	for some := range slices.Chunk(records, s.site.bundle) {
		ctx.Send(to, bundle(some))
	}
}

// refresh is the periodic update of section 4.2.2.
func (s *printedServer) refresh(ctx spec.Context) {
	for _, r := range s.rows {
		if r.at != spec.None && s.inCharge {
			s.send(ctx, r.at, s.othersOf(r.member))
		}
	}
}

func (s *printedServer) mirror(ctx spec.Context, record any) {
	if s.isPrimary() {
		ctx.Send(s.site.twin(s.self), bundle{record})
	}
}

func (s *printedServer) setQueue(ctx spec.Context, member spec.ID, notes []note) {
	if s.queues[member] = notes; s.mirrorsQueue {
		s.mirror(ctx, mirroredQueue{member, notes})
	}
}

func (s *printedServer) update(ctx spec.Context, changed row) {
	s.rows[changed.member] = changed
	s.mirror(ctx, changed)
	for _, r := range s.rows {
		if r.member == changed.member || r.at == spec.None {
			continue
		}
		if s.site.multicast != spec.None {
			ctx.Send(s.site.multicast, bundle{changed})
			return
		}
		ctx.Send(r.at, bundle{changed})
	}
}
