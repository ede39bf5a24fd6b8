// Package tracking holds schemes that find and move one object in a network that can fail.
package tracking

import "github.com/roamcheck/roamcheck/spec"

// Models lists the package's models.
func Models() []spec.Model { return []spec.Model{Tree} }

// Tree is the second scheme: Naimi and Trehel's tree with path reversal.
var Tree = spec.Model{
	Name:    "tracking-tree",
	Summary: "an object found along a tree of pointers that each request turns towards its sender",
	Build: func(s *spec.System) {
		nodes := s.Nodes("n", s.Int("nodes", spec.Size{Check: 4, Fuzz: 64, Min: 2}), newTreeNode)
		s.Routed(spec.Discipline(s.Choice("links", string(spec.Unordered), string(spec.Unordered), string(spec.FIFO))))
		s.Allow(spec.Request, spec.Endless, spec.Endless)
		s.Allow(spec.NodeFail, 0, 0)
		s.Allow(spec.LinkFail, 0, spec.Endless)
		s.Lock(nodes)
		s.Conserve("one-token", 1, treeObjects)
	},
}

type (
	find   struct{ origin spec.ID }
	object struct{}
)

type treeNode struct {
	parent spec.ID // itself at a root
	next   spec.ID // who gets the object after this node
	has    bool
	asking bool
}

// newTreeNode starts the object at the first node, which is everyone's parent.
func newTreeNode(ctx spec.Context) spec.Node {
	return &treeNode{parent: 0, next: spec.None, has: ctx.Self() == 0}
}

func (n *treeNode) Handle(ctx spec.Context, event spec.Event) {
	switch e := event.(type) {
	case spec.Acquire:
		if n.asking = true; n.has {
			ctx.Emit(spec.Granted{})
		} else {
			ctx.Send(n.parent, find{ctx.Self()})
			n.parent = ctx.Self()
		}
	case find:
		switch {
		case n.parent != ctx.Self():
			ctx.Send(n.parent, e)
		case n.asking:
			n.next = e.origin
		default:
			n.handOver(ctx, e.origin)
		}
		n.parent = e.origin
	case object:
		n.has = true
		ctx.Emit(spec.Granted{})
	case spec.Release:
		if n.asking = false; n.next != spec.None {
			n.handOver(ctx, n.next)
			n.next = spec.None
		}
	}
}

func (n *treeNode) handOver(ctx spec.Context, to spec.ID) {
	n.has = false
	ctx.Send(to, object{})
}

// treeObjects counts the objects at a node and on their way to it.
func treeObjects(l spec.Local) (count int) {
	if n, up := l.Node().(*treeNode); up && n.has {
		count++
	}
	for _, m := range l.Inbox() {
		if m == (object{}) {
			count++
		}
	}
	return count
}
