package cellular

import "github.com/roamcheck/roamcheck/spec"

type (
	query  struct{ host spec.ID }
	answer struct {
		host spec.ID
		is   presence
	}
)

// A presence is what one station knows of a host.
type presence string

const (
	here         presence = "here"
	elsewhere    presence = "elsewhere"
	disconnected presence = "disconnected"
)

// A search asks stations for a host, and forwards a loan to the first that lists
// it. It waits for every answer, so none can be taken for one to the next search.
type search struct {
	scope   span
	loan    *loan // nil between searches
	awaited int
	found   spec.ID
}

func newSearch(scope span) *search { return &search{scope: scope, found: spec.None} }

// start looks in the node's own cell first, if it has one.
func (s *search) start(ctx spec.Context, l loan) {
	if s.loan = &l; s.scope.has(ctx.Self()) {
		s.ask(ctx, ctx.Self())
	} else {
		s.askOthers(ctx)
	}
}

func (s *search) ask(ctx spec.Context, station spec.ID) {
	s.awaited++
	ctx.Send(station, query{s.loan.host})
}

func (s *search) askOthers(ctx spec.Context) {
	for station := range s.scope.all() {
		if station != ctx.Self() {
			s.ask(ctx, station)
		}
	}
}

func (s *search) seeks(host spec.ID) bool { return s.loan != nil && s.loan.host == host }

func (s *search) hear(ctx spec.Context, a answer) {
	if !s.seeks(a.host) {
		return // the search was lost in a crash
	}
	if s.awaited--; a.is == here && s.found == spec.None {
		s.found = ctx.From()
	}
	if ctx.From() == ctx.Self() && s.found == spec.None {
		s.askOthers(ctx)
	}
	if s.awaited > 0 {
		return
	}
	if s.found == spec.None {
		s.loan.miss(ctx)
	} else {
		ctx.Send(s.found, *s.loan)
	}
	*s = *newSearch(s.scope)
}
