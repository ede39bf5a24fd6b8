package tracking

import (
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/spec/reliable"
)

var replicaVariants = []spec.Model{{
	Name:    "tracking-replicas/printed",
	Summary: "as in the paper: a secondary whenever the primary is in use, and a writer that invalidates but does not wait",
	Build:   buildReplicas(small(size{"path", 2, 3, 0, 0, endless}), func(_ spec.Context, n *replica) spec.Node { return &printedReplica{n} }),
	Breaks:  "linearizable",
}, {
	Name:    "tracking-replicas/copy-during-write",
	Summary: "a secondary is lent while the primary is being written",
	Build:   buildReplicas(small(size{"path", 2, 2, 0, 0, endless}), func(_ spec.Context, n *replica) spec.Node { return &eagerLender{n} }),
	Breaks:  "mutual-exclusion",
}, {
	Name:    "tracking-replicas/no-wait",
	Summary: "a writer invalidates the secondaries, but does not wait for them to come back",
	Build:   buildReplicas(small(size{"path", 2, 4, 0, 0, endless}), func(_ spec.Context, n *replica) spec.Node { return &hastyWriter{n} }),
	Breaks:  "linearizable",
}, {
	Name:    "tracking-replicas/leaky-counter",
	Summary: "a secondary that is lost in a crash stays counted, so the next writer waits for ever",
	Build: buildReplicas(small(size{"path", 2, 3, 1, 0, endless}), func(ctx spec.Context, n *replica) spec.Node {
		n.disk.owed = 0
		ctx.Sync()
		return n
	}),
	Breaks: "starvation-freedom",
}}

type (
	eagerLender    struct{ *replica }
	hastyWriter    struct{ *replica }
	printedReplica struct{ *replica }
)

func (n *eagerLender) Handle(ctx spec.Context, event spec.Event) {
	n.handleThen(ctx, event, n.lendAnyway)
}

func (n *hastyWriter) Handle(ctx spec.Context, event spec.Event) {
	n.handleThen(ctx, event, n.writeAnyway)
}

func (n *printedReplica) Handle(ctx spec.Context, event spec.Event) {
	n.handleThen(ctx, event, n.writeAnyway, n.lendAnyway)
}

// handleThen adds rules to the end of a step.
func (n *replica) handleThen(ctx spec.Context, event spec.Event, rules ...func(spec.Context)) {
	reliable.Atomically(ctx, func(ctx spec.Context) {
		n.Handle(ctx, event)
		for _, rule := range rules {
			rule(ctx)
		}
	})
}

func (n *replica) lendAnyway(ctx spec.Context) {
	if n.using == exclusive && len(n.queue) > 0 && n.queue[0].mode == shared && n.primary().lent < n.limit {
		n.lend(ctx)
	}
}

func (n *replica) writeAnyway(ctx spec.Context) {
	if n.has && n.using == none && len(n.queue) > 0 {
		n.enter(ctx)
	}
}
