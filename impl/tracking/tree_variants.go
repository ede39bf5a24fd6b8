package tracking

import (
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/spec/reliable"
)

var pairWithCrash = small(size{"star", 2, 2, 1, 0, endless})

// The paper admits that the second scheme does not survive a crash. These show how.
var treeVariants = []spec.Model{{
	Name:    "tracking-tree/printed",
	Summary: "a node restarts in its first state, as in the paper, and so makes a second object",
	Build:   buildTree(pairWithCrash),
	Breaks:  "mutual-exclusion",
}, {
	Name:    "tracking-tree/lost-request",
	Summary: "a request that reaches a crashed node is never sent again",
	Build:   buildTree(small(size{"star", 2, 1, 1, 0, endless})),
	Breaks:  "starvation-freedom",
}}

var durableNoResend = spec.Model{
	Name:    "tracking-tree-durable/no-resend",
	Summary: "stable storage alone: what reached a node while it was down is not sent again",
	Build: func(s *spec.System) {
		buildDurable(s, pairWithCrash, func(_ spec.Context, n *durableNode) spec.Node { return &sendsOnce{n} })
	},
	Breaks: "starvation-freedom",
}

// sendsOnce does not hear that a peer has restarted.
type sendsOnce struct{ *durableNode }

func (n *sendsOnce) Handle(ctx spec.Context, event spec.Event) {
	if event != (reliable.Restarted{}) {
		n.durableNode.Handle(ctx, event)
	}
}
