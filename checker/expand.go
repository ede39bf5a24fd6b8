package checker

import (
	"math"

	"github.com/roamcheck/roamcheck/internal/automata"
)

// Where an edge leads, if not to a stored state.
const (
	nowhere  = math.MaxUint32 - iota // to a state that is not stored
	held                             // the guard holds it back
	overfull                         // it puts a link over its capacity
	faulty                           // the user's code fails in it
	pending                          // to the next key in the batch
)

// An edge is a move out of a state.
type edge struct {
	to   uint32
	move uint32 // with the bit renumbered
}

// renumbered marks an edge after which counters have other stored values.
const renumbered = 1 << 31

func (e edge) real() bool { return e.to < pending }

// An expander computes successors. Each worker has one.
type expander struct {
	cache
	sys   *automata.System
	store *store

	// The state in hand.
	key     []uint64
	ids     []uint32
	current []entry
	spent   automata.Kinds
	view    []automata.Part
	viewed  bool

	// detailed asks for edges, those that change nothing too, and for what they owe.
	detailed bool
	edges    []edge
	owed     [][]automata.Task // by edge, if the system is lossy

	batch      []uint64 // the keys of the successors
	hashes     []uint64
	overflowed bool // a successor does not fit the layout
	cut        int  // steps that went over a capacity
	fault      *automata.Fault
	happened   automata.Kinds
	queue      []handoff
	ranker
}

func newExpander(t *table, s *store) *expander {
	n := len(t.sys.Members)
	return &expander{
		cache: newCache(t), sys: t.sys, store: s,
		ids: make([]uint32, n), current: make([]entry, n), view: make([]automata.Part, n),
	}
}

func (x *expander) reset(detailed bool) {
	x.detailed, x.overflowed, x.cut = detailed, false, 0
	x.batch, x.edges, x.owed = x.batch[:0], x.edges[:0], x.owed[:0]
}

// load takes a state in hand.
func (x *expander) load(state uint32) {
	x.key, x.spent, x.viewed = x.store.key(state), 0, false
	for part, f := range x.store.fields {
		id := f.get(x.key)
		e := x.entry(part, id)
		x.ids[part], x.current[part] = id, *e
		x.spent |= e.spent
	}
}

// parts returns the state in hand as the user's predicates read it.
func (x *expander) parts() []automata.Part {
	if !x.viewed {
		for part := range x.current {
			x.view[part] = x.current[part].local.part
		}
		x.viewed = true
	}
	return x.view
}

// measure returns a property's measure of the state in hand.
func (x *expander) measure(property int) (total int) {
	if p := &x.sys.Properties[property]; p.Read != nil {
		return p.Read(x.parts())
	}
	for part := range x.current {
		total += int(x.weights[int(x.current[part].weights)+property])
	}
	return total
}

// expand appends the successors of the state in hand to the batch.
func (x *expander) expand() {
	guarded, ranked := x.sys.Guarded, false
	for part := range x.current {
		e := &x.current[part]
		end := e.hi
		if x.detailed {
			end = e.end
		}
		for i := e.lo; i < end; i++ {
			m := &x.moves[i]
			if x.spent.Has(m.kind) {
				continue
			}
			if x.detailed && x.sys.Lossy {
				x.owed = append(x.owed, nil)
			}
			to, start := uint32(held), len(x.batch)
			if !guarded.Has(m.kind) || x.sys.Guard(x.parts(), e.local.moves[m.id-e.local.moves[0].id].task) {
				to = x.apply(part, m)
				x.happened |= 1 << m.kind
			}
			if x.detailed {
				x.edges = append(x.edges, edge{to, m.id})
			}
			if ranked = ranked || x.table.ranked.Load(); to != pending {
				x.batch = x.batch[:start]
			} else if ranked {
				x.rerank(start)
			}
		}
	}
}

// apply appends the key after a move, and says whether that is a state.
func (x *expander) apply(part int, m *cachedMove) uint32 {
	start, fields := len(x.batch), x.store.fields
	for _, word := range x.key { //nolint:staticcheck // faster than a copy, for so few words
		x.batch = append(x.batch, word)
	}
	next, queue, to := x.batch[start:], x.handed[m.lo:m.hi], uint32(pending)
	fits := fields[part].change(next, x.ids[part], m.next)
	if m.extra != 0 {
		to = x.follow(x.extras[m.extra], to)
	}
	for i := 0; i < len(queue) && fits && (to == pending || to == overfull); i++ {
		h := queue[i]
		f := fields[h.part]
		id := f.get(next)
		r := x.slot(reactionKey(h.item, id))
		if r.key == 0 {
			r = x.loadReaction(h, id)
		}
		fits = f.change(next, id, r.next)
		if r.extra != 0 {
			to = x.follow(x.extras[r.extra], to)
			x.queue = append(append(x.queue[:0], queue...), x.extras[r.extra].handed...)
			queue = x.queue
		}
	}
	if !fits {
		x.overflowed = true
		return nowhere
	}
	if to == overfull {
		x.cut++
	}
	return to
}

func (x *expander) follow(more *extra, to uint32) uint32 {
	if x.detailed && x.sys.Lossy {
		x.owed[len(x.owed)-1] = append(x.owed[len(x.owed)-1], more.owed...)
	}
	switch {
	case more.fault == automata.Abandoned:
		return nowhere
	case more.fault != nil:
		x.fault = more.fault
		return faulty
	case more.full:
		return overfull
	}
	return to
}

// resolve looks up the batch, so that no edge is pending.
func (x *expander) resolve() {
	s, n := x.store, 0
	x.hashes = s.warm(x.batch, x.hashes[:0])
	for i := range x.edges {
		if x.edges[i].to == pending {
			x.edges[i].to, _ = s.find(x.batch[n*s.words:(n+1)*s.words], x.hashes[n])
			n++
		}
	}
}

// edgesOf returns the edges of a state, in an order that no timing affects.
// They are valid until the next call.
func (x *expander) edgesOf(state uint32) []edge {
	x.reset(true)
	x.load(state)
	x.expand()
	x.resolve()
	return x.edges
}
