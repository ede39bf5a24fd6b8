package cellular

import "github.com/roamcheck/roamcheck/spec"

// A loopback makes a node's messages to itself local calls, handled in the step that sends them.
type loopback struct{ spec.Node }

func (l *loopback) unwrap() spec.Node { return l.Node }

func (l *loopback) Handle(ctx spec.Context, event spec.Event) {
	local := &localContext{Context: ctx, from: ctx.From(), pending: []spec.Event{event}}
	for i := 0; i < len(local.pending); i++ {
		l.Node.Handle(local, local.pending[i])
		local.from = ctx.Self()
	}
}

type localContext struct {
	spec.Context
	from    spec.ID
	pending []spec.Event
}

// A circulating message is never a local call: with one station it would go round for ever in one step.
type circulating interface{ circulates() }

func (c *localContext) From() spec.ID { return c.from }

func (c *localContext) Send(to spec.ID, message spec.Event) {
	if _, circulates := message.(circulating); to == c.Self() && !circulates {
		c.pending = append(c.pending, message)
	} else {
		c.Context.Send(to, message)
	}
}

// inside returns the node of type N that a node is or wraps.
func inside[N any](node spec.Node) (N, bool) {
	for {
		found, ok := node.(N)
		wrapper, wraps := node.(interface{ unwrap() spec.Node })
		if ok || !wraps {
			return found, ok
		}
		node = wrapper.unwrap()
	}
}
