// Package graph holds the edges between the numbered states of a search, and finds
// shortest walks along them. It knows nothing of what a state or a move means.
package graph

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/stateset"
)

// Where an edge leads, if not to a stored state.
const (
	Nowhere  = stateset.Absent - iota // to a state that is not stored
	Held                              // a guard holds the step back
	Overfull                          // the step puts a link over its capacity
	Faulty                            // the user's code fails in the step
	Pending                           // to a state that has yet to be looked up
)

// An Edge is a step out of a state.
type Edge struct {
	To   uint32
	move uint32 // with the bit renumbered
}

const renumbered = 1 << 31

// NewEdge returns the edge of a move.
func NewEdge(to, move uint32) Edge { return Edge{to, move} }

// Real reports whether the edge leads to a stored state.
func (e Edge) Real() bool { return e.To < Pending }

// Move is the number of what the step does, in the step table.
func (e Edge) Move() uint32 { return e.move &^ renumbered }

// Renumbers reports whether counters have other stored values after the step, although it did not change them.
func (e Edge) Renumbers() bool { return e.move&renumbered != 0 }

// SetRenumbers makes Renumbers true.
func (e *Edge) SetRenumbers() { e.move |= renumbered }

// A Graph stores the edges of every state, in a fixed order.
type Graph struct{ pages []page }

type page struct {
	starts [stateset.PageSize + 1]uint32 // in edges, by state
	edges  []Edge
}

// New returns a graph without edges, whose states are the numbers below a bound.
func New(bound int) *Graph {
	return &Graph{stateset.HugeSlice[page]((bound + stateset.PageSize - 1) / stateset.PageSize)}
}

// Bound is above the number of every state.
func (g *Graph) Bound() int { return len(g.pages) * stateset.PageSize }

// Edges returns the edges of a state, which must not be changed.
func (g *Graph) Edges(state uint32) []Edge {
	p := &g.pages[state/stateset.PageSize]
	i := state % stateset.PageSize
	return p.edges[p.starts[i]:p.starts[i+1]]
}

// A Writer fills in a graph. Several may work at once, on different pages.
type Writer struct {
	Graph *Graph
	room  []Edge // taken from the heap in large pieces, which get huge pages
	taken int
}

// mostRoom is the most edges that a writer allocates ahead.
const mostRoom = 1 << 21

// Put stores all the edges of one page of states. Source says which state the edge at a place
// leaves. The edges of a state keep their order, but need not be together.
func (w *Writer) Put(edges []Edge, source func(i int) uint32) {
	if len(edges) == 0 {
		return
	}
	if len(w.room) < len(edges) {
		w.room = stateset.HugeSlice[Edge](len(edges) + min(w.taken/2, mostRoom))
	}
	p := &w.Graph.pages[source(0)/stateset.PageSize]
	p.edges = w.room[:len(edges)]
	w.room = w.room[len(edges):]
	w.taken += len(edges)
	for i := range edges {
		p.starts[source(i)%stateset.PageSize]++
	}
	for i := range stateset.PageSize {
		p.starts[i+1] += p.starts[i]
	}
	for i, e := range slices.Backward(edges) {
		start := &p.starts[source(i)%stateset.PageSize]
		*start--
		p.edges[*start] = e
	}
}

// Of returns the graph in which each state has the edges at its place in a list.
func Of(lists [][]Edge) *Graph {
	w := Writer{Graph: New(len(lists))}
	for first := 0; first < len(lists); first += stateset.PageSize {
		var sources []uint32
		var edges []Edge
		for i, list := range lists[first:min(first+stateset.PageSize, len(lists))] {
			sources = append(sources, slices.Repeat([]uint32{uint32(first + i)}, len(list))...)
			edges = append(edges, list...)
		}
		w.Put(edges, func(i int) uint32 { return sources[i] })
	}
	return w.Graph
}
