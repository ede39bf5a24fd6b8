package tracking

import (
	"errors"
	"fmt"
	"slices"

	"github.com/roamcheck/roamcheck/spec"
)

// dagClaims are the properties of a directory. They read records from the disk,
// so they count nodes that are down.
type dagClaims struct {
	layout
	stored func(spec.Local) *record
}

type viewer interface {
	spec.Node
	view() *directory
}

func (d *directory) view() *directory { return d }

func (c dagClaims) declare(s *spec.System, faults int) {
	claimOneObject(s, c.oneOwner)
	s.Token(func(l spec.Local) bool { return l.Node().(viewer).view().has }, transfer{})
	invariant(s, singleSink, "in every state the heights give each edge a direction, and the object's owner is the only sink", c.singleSink)
	invariant(s, "local-views", "no node points at a neighbour that is lower, or waits for one at which it does not point", c.viewsDoNotLie)
	invariant(s, "settled-views", "once all is at rest, each node points at just its higher neighbours", c.viewsCatchUp)
	if faults != 0 {
		claimFaultInTransit(s, c.stranded)
	}
}

// A survey is where the object truly is. A hand-over is open until its target
// has risen above its sender, and meanwhile the target counts as the owner.
type survey struct {
	heights []height
	owner   spec.ID // one of them
	owners  int
	sender  spec.ID // of an open hand-over, or none
}

func (c dagClaims) survey(s spec.State, buffer []height) survey {
	v := survey{heights: buffer, owner: spec.None, sender: spec.None}
	for i := range c.neighbours {
		id := spec.ID(i)
		r := c.stored(s.Node(id))
		v.heights = append(v.heights, r.height)
		if r.has {
			v.owner = id
			v.owners++
		}
		if r.pending != spec.None && !r.height.below(c.stored(s.Node(r.pending)).height) {
			v.sender = id
			v.owner = r.pending
			v.owners++
		}
	}
	if v.sender != spec.None {
		v.heights[v.owner] = v.heights[v.sender].next(nil)
	}
	return v
}

// usualNodes is how many heights a survey holds without allocating.
const usualNodes = 64

func (c dagClaims) oneOwner(s spec.State) error {
	switch v := c.survey(s, make([]height, 0, usualNodes)); v.owners {
	case 0:
		return errors.New("the object is lost: no disk holds it, or a pending hand-over of it")
	case 1:
		return nil
	default:
		return fmt.Errorf("the object has %d owners", v.owners)
	}
}

// singleSink finds no cycle to look for: edges that point strictly upwards form none.
func (c dagClaims) singleSink(s spec.State) error {
	v := c.survey(s, make([]height, 0, usualNodes))
	for i, peers := range c.neighbours {
		id := spec.ID(i)
		own := v.heights[i]
		sink := true
		for _, peer := range peers {
			if v.heights[peer] == own {
				return fmt.Errorf("the edge between %v and %v has no direction: both are at height %v", id, peer, own)
			}
			sink = sink && !own.below(v.heights[peer])
		}
		if sink && id != v.owner {
			return fmt.Errorf("%v is a sink, but the object is not there", id)
		} else if !sink && id == v.owner {
			return fmt.Errorf("an edge leads away from %v, which owns the object", id)
		}
	}
	return nil
}

func (c dagClaims) viewsDoNotLie(s spec.State) error {
	v := c.survey(s, make([]height, 0, usualNodes))
	for id, node := range spec.All[viewer](s) {
		d := node.view()
		for _, peer := range d.out {
			if !d.height.below(v.heights[peer]) {
				return fmt.Errorf("%v points at %v, which is not higher", id, peer)
			}
		}
		if d.asked != spec.None && !d.out.has(d.asked) {
			return fmt.Errorf("%v waits for %v, at which it does not point", id, d.asked)
		}
	}
	return nil
}

func (c dagClaims) viewsCatchUp(s spec.State) error {
	if !c.atRest(s) {
		return nil
	}
	for id, node := range spec.All[viewer](s) {
		d := node.view()
		for _, peer := range c.neighbours[id] {
			if d.out.has(peer) != d.height.below(c.stored(s.Node(peer)).height) {
				return fmt.Errorf("all is at rest, and %v is wrong about its edge with %v", id, peer)
			}
		}
		if d.pending != spec.None {
			return fmt.Errorf("all is at rest, and the hand-over from %v to %v is not confirmed", id, d.pending)
		}
	}
	return nil
}

// atRest reports whether every node and link works, and nothing is in flight.
func (l layout) atRest(s spec.State) bool {
	for range spec.InFlight[spec.Event](s) {
		return false
	}
	for at := range s.Nodes() {
		if !at.Up() || slices.ContainsFunc(l.neighbours[at.ID()], at.Cut) {
			return false
		}
	}
	return true
}

func works(s spec.State, a, b spec.ID) bool {
	return s.Node(a).Up() && s.Node(b).Up() && !s.Node(a).Cut(b)
}

// stranded reports whether a fault holds up an open hand-over.
func (c dagClaims) stranded(s spec.State) bool {
	v := c.survey(s, make([]height, 0, usualNodes))
	return v.sender != spec.None && !works(s, v.sender, v.owner)
}

// waitsWithinReach reports whether a client waits, although the object is not
// stranded and edges that work lead from its node to the owner.
func (c dagClaims) waitsWithinReach(s spec.State, id spec.ID) bool {
	if !s.Node(id).Waiting() || c.stranded(s) {
		return false
	}
	v := c.survey(s, make([]height, 0, usualNodes))
	reached := append(make([]spec.ID, 0, usualNodes), id)
	for i := 0; i < len(reached); i++ {
		for _, peer := range c.neighbours[reached[i]] {
			if v.heights[reached[i]].below(v.heights[peer]) && works(s, reached[i], peer) && !slices.Contains(reached, peer) {
				reached = append(reached, peer)
			}
		}
	}
	return slices.Contains(reached, v.owner)
}
