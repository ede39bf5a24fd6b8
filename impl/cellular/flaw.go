package cellular

import "github.com/roamcheck/roamcheck/spec"

type handler = func(spec.Context, spec.Event)

// A flaw undoes one repair in nodes of type N. It sees each event first, and
// decides what to give to next.
type flaw[N spec.Node] interface {
	handle(node N, ctx spec.Context, event spec.Event, next handler)
}

type flawed[N spec.Node] struct {
	node  N
	flaws []flaw[N]
}

// afflict returns the node with the flaws, or the node itself if there are none.
func afflict[N spec.Node](node N, flaws []flaw[N]) spec.Node {
	if len(flaws) == 0 {
		return node
	}
	return &flawed[N]{node, flaws}
}

func (f *flawed[N]) unwrap() spec.Node { return f.node }

func (f *flawed[N]) Handle(ctx spec.Context, event spec.Event) {
	f.flaws[0].handle(f.node, ctx, event, afflict(f.node, f.flaws[1:]).Handle)
}
