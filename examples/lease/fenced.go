package lease

import "github.com/roamcheck/roamcheck/spec"

// A fencedStore serves no token below the highest that it has seen. A read must
// raise the fence too, or an old write could land between it and the new one.
type fencedStore struct {
	store
	fence int
}

func (s *fencedStore) Handle(ctx spec.Context, event spec.Event) {
	var token int
	switch e := event.(type) {
	case read:
		token = e.token
	case write:
		token = e.token
	}
	if token >= s.fence {
		s.fence = token
		s.store.Handle(ctx, event)
	}
}

// Fenced survives pauses. Two workers may still both think that they hold the
// lock, so it claims a lease, and not mutual exclusion.
var Fenced = spec.Model{Name: "lease/fenced", Build: func(s *spec.System) {
	nodes := workers(s, func(spec.Context) spec.Node { return &fencedStore{} })
	s.Lease(nodes)
	s.Allow(spec.Pause, 1, 4, nodes...)
}}
