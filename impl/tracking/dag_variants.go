package tracking

import "github.com/roamcheck/roamcheck/spec"

// Each of these is the repaired first scheme without one repair.
var dagVariants = []spec.Model{
	dagVariant("no-detour", "a node with no way to the object does not say so, and requests wait at it although another way works",
		"service-during-fault", size{"complete", 3, 1, 0, 1, endless}, func(n *dagNode) spec.Node { return &noDetour{n} }),
	dagVariant("no-resend", "a node waits for a failed link to recover, and does not ask again",
		"starvation-freedom", size{"path", 2, 1, 0, 1, endless}, func(n *dagNode) spec.Node { return &noResend{n} }),
	dagVariant("separate-request", "a node asks for the object back in a message of its own, so others can pass it without limit",
		"fairness-bound", size{"path", 3, 5, 0, 0, endless}, func(n *dagNode) spec.Node { return &separateRequest{reportingDAG{n}} }),
}

func dagVariant(name, summary, breaks string, z size, wrap func(*dagNode) spec.Node) spec.Model {
	return spec.Model{Name: "tracking-dag/" + name, Summary: summary, Breaks: breaks, Build: func(s *spec.System) {
		_, nodes := buildDAG(s, small(z), func(_ spec.Context, n *dagNode) spec.Node { return wrap(n) })
		if breaks == "fairness-bound" {
			claimFairness(s, nodes, nodes-2)
		}
	}}
}

// rewriting is a context that sends other messages in place of each one.
type rewriting struct {
	spec.Context
	rewrite func(spec.Event) []spec.Event
}

func (r rewriting) Send(to spec.ID, message spec.Event) {
	for _, m := range r.rewrite(message) {
		r.Context.Send(to, m)
	}
}

type noDetour struct{ *dagNode }

func (n *noDetour) Handle(ctx spec.Context, event spec.Event) {
	n.dagNode.Handle(rewriting{ctx, func(m spec.Event) []spec.Event {
		if e, is := m.(news); is && !e.routable {
			return nil
		}
		return []spec.Event{m}
	}}, event)
}

type noResend struct{ *dagNode }

func (n *noResend) Handle(ctx spec.Context, event spec.Event) {
	asked := n.asked
	n.dagNode.Handle(ctx, event)
	if event == (spec.LinkDown{Peer: asked}) && n.asked == spec.None {
		n.asked = asked
	}
}

type separateRequest struct{ reportingDAG }

func (n *separateRequest) Handle(ctx spec.Context, event spec.Event) {
	n.reportingDAG.Handle(rewriting{ctx, func(m spec.Event) []spec.Event {
		if t, is := m.(transfer); is && t.back != none {
			return []spec.Event{transfer{t.height, none, t.cargo}, ask{t.back}}
		}
		return []spec.Event{m}
	}}, event)
}
