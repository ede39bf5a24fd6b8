package failover

import "github.com/roamcheck/roamcheck/spec"

// An eagerPrimary grants at once, and replicates in the background.
type eagerPrimary struct{ primary }

func (p *eagerPrimary) Handle(ctx spec.Context, event spec.Event) {
	if _, ok := event.(wish); ok {
		p.primary.Handle(ctx, event)
		p.queue.grant(ctx)
	}
}

// Eager is the lock with the bug.
var Eager = spec.Model{Name: "failover/eager", Breaks: "mutual-exclusion", Build: func(s *spec.System) {
	build(s, func() spec.Node { return &eagerPrimary{} })
}}
