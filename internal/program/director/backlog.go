//go:build linux && (amd64 || arm64)

package director

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec"
)

// mostQueued is how many values the clients of a queue leave in it.
const mostQueued = 3

// A backlog keeps the histories of a queue easy to judge. The order of enqueues
// that overlap stays open until their values are dequeued, so the orders to try
// multiply with the length of the queue.
type backlog struct {
	// queued estimates that length. It counts the enqueues whose outcome is unknown.
	queued int
	// used says that some client has enqueued.
	used bool
	// open holds the call that each node has yet to answer.
	open map[*node]any
}

func isEnqueue(call any) bool {
	_, enqueues := call.(spec.Enqueue)
	return enqueues
}

// limit leaves out the enqueues among some requests, if the queue is long and there are others.
func (b *backlog) limit(requests []semantics.Label) []semantics.Label {
	if b.queued < mostQueued {
		return requests
	}
	others := slices.DeleteFunc(slices.Clone(requests), func(request semantics.Label) bool { return isEnqueue(request.Value.Get()) })
	if len(others) == 0 {
		return requests
	}
	return others
}

func (b *backlog) called(n *node, call any) {
	b.open[n] = call
	if isEnqueue(call) {
		b.queued++
		b.used = true
	}
}

func (b *backlog) answered(n *node, reply spec.Reply) {
	_, dequeues := b.open[n].(spec.Dequeue)
	delete(b.open, n)
	switch {
	case !dequeues:
	case reply.Value != nil:
		b.queued = max(b.queued-1, 0)
	default: // it was empty, but for the enqueues that are under way
		b.queued = 0
		for _, call := range b.open {
			if isEnqueue(call) {
				b.queued++
			}
		}
	}
}
