// Package failover is a lock on a primary server, with a backup that takes over.
//
// A primary that grants before the backup has its copy can fail in between, and
// the lock is granted twice. The repair is to wait for the backup.
package failover

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

const primaryID, backupID spec.ID = 0, 1

// A wish is a client's latest call. Calls are numbered from 1, so an odd one is
// an Acquire. Sending a wish again does no harm.
type wish struct {
	client spec.ID
	call   int
}

type (
	grant   struct{ call int }
	replica struct{ queue queue }
	copied  struct{ queue queue }
)

// A queue holds the open requests. The first has the lock.
type queue []wish

func (q queue) with(w wish) (next queue) {
	if slices.Contains(q, w) {
		return q
	}
	for _, other := range q {
		if other.client != w.client {
			next = append(next, other)
		}
	}
	if w.call%2 == 1 {
		next = append(next, w)
	}
	return next
}

func (q queue) grant(ctx spec.Context) {
	if len(q) > 0 {
		ctx.Send(q[0].client, grant{q[0].call})
	}
}

// A primary grants only what the backup knows of.
type primary struct{ queue queue }

func (p *primary) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case wish:
		p.queue = p.queue.with(e)
		ctx.Send(backupID, replica{p.queue})
	case copied:
		e.queue.grant(ctx)
	}
}

// A primary that restarts has been replaced, and does nothing.
type retired struct{}

func (*retired) Handle(spec.Context, spec.Event) {}

type backup struct {
	queue    queue
	promoted bool
	wishes   []wish // from clients that learnt of the failure first
}

func (b *backup) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case replica:
		b.queue = e.queue
		ctx.Send(primaryID, copied(e))
	case wish:
		b.wishes = append(b.wishes, e)
	case spec.LinkDown:
		b.promoted = true
	}
	if b.promoted {
		for _, w := range b.wishes {
			b.queue = b.queue.with(w)
		}
		b.wishes = nil
		b.queue.grant(ctx)
	}
}

type proxy struct {
	server        spec.ID
	call, granted int
}

func (p *proxy) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Acquire, spec.Release:
		p.call++
		ctx.Send(p.server, wish{ctx.Self(), p.call})
	case spec.LinkDown:
		p.server = backupID
		ctx.Send(p.server, wish{ctx.Self(), p.call})
	case grant:
		if e.call == p.call && p.granted < p.call {
			p.granted = p.call
			ctx.Emit(spec.Granted{})
		}
	}
}

func build(s *spec.System, newPrimary func() spec.Node) {
	s.Node("primary", func(ctx spec.Context) spec.Node {
		if ctx.Restarted() {
			return &retired{}
		}
		return newPrimary()
	})
	s.Node("backup", func(spec.Context) spec.Node { return &backup{} })
	n := s.Int("nodes", spec.Size{Check: 2, Fuzz: 6, Min: 1})
	proxies := s.Nodes("n", n, func(spec.Context) spec.Node { return &proxy{server: primaryID} })
	edges := []spec.Edge{{A: primaryID, B: backupID}}
	for _, id := range proxies {
		edges = append(edges, spec.Edge{A: primaryID, B: id}, spec.Edge{A: backupID, B: id})
	}
	s.Graph(edges) // on a graph, neighbours learn of a crash
	s.Allow(spec.NodeFail, 1, 1, primaryID)
	s.Allow(spec.Request, 1, 6)
	s.Lock(proxies)
}

// Synchronous is the repaired lock.
var Synchronous = spec.Model{Name: "failover", Build: func(s *spec.System) {
	build(s, func() spec.Node { return &primary{} })
}}
