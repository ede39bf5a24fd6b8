package checker

import (
	"math"

	"golang.org/x/sys/cpu"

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
	key       []uint64
	ids       []uint32
	current   []*entry // may be stale copies, but only in their reactions
	weighs    bool     // some weight is not zero
	unweighed bool     // weighing failed
	spent     automata.Kinds
	view      []automata.Part
	viewed    bool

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
	numbers    []uint32
	canonizer
	_ cpu.CacheLinePad
}

func newExpander(t *table, s *store) *expander {
	n := len(t.sys.Members)
	return &expander{
		canonizer: canonizer{known: make([][]uint32, n)},
		cache:     newCache(t), sys: t.sys, store: s,
		ids: private[uint32](n), current: private[*entry](n), view: private[automata.Part](n), queue: private[handoff](0),
	}
}

// private makes a slice that shares no cache line with another worker's.
func private[T any](n int) []T {
	const padding = 32
	return make([]T, n+2*padding)[padding : padding+n]
}

func (x *expander) reset(detailed bool) {
	x.detailed, x.overflowed, x.cut = detailed, false, 0
	x.batch, x.edges, x.owed = x.batch[:0], x.edges[:0], x.owed[:0]
}

// load takes a state in hand.
func (x *expander) load(state uint32) {
	key, fields := x.store.key(state), x.store.fields
	ids, current := x.ids[:len(fields)], x.current[:len(fields)]
	var spent automata.Kinds
	var weights uint32
	unweighed := false
	for part, f := range fields {
		id := f.get(key)
		e := x.cached(part, id)
		if e == nil {
			e = x.loadEntry(part, id)
		}
		ids[part], current[part] = id, e
		spent, weights, unweighed = spent|e.spent, weights|e.weights, unweighed || e.fault
	}
	x.key, x.spent, x.weighs, x.unweighed, x.viewed = key, spent, weights != 0, unweighed, false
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
	for part := 0; x.weighs && part < len(x.current); part++ {
		total += int(x.weights[int(x.current[part].weights)+property])
	}
	return total
}

// expand appends the successors of the state in hand to the batch.
func (x *expander) expand() {
	key, fields, spent := x.key, x.store.fields, x.spent
	careful := x.sys.Guarded
	if x.detailed && x.sys.Lossy {
		careful = ^automata.Kinds(0)
	}
	var happened automata.Kinds
	for part, e := range x.current {
		end := e.hi
		if x.detailed {
			end = e.end
		}
		for i := e.lo; i < end; i++ {
			m := &x.moves[i]
			if spent.Has(m.kind) {
				continue
			}
			if careful.Has(m.kind) && !x.admit(e, m) {
				continue
			}
			happened |= 1 << (m.kind & 31)
			start := len(x.batch)
			if x.batch = append(x.batch, key[0]); len(key) > 1 {
				for _, word := range key[1:] { //nolint:staticcheck // faster than a copy, for so few words
					x.batch = append(x.batch, word)
				}
			}
			next, to := x.batch[start:], uint32(pending)
			if !fields[part].change(next, x.ids[part], m.next) {
				x.overflowed, to = true, nowhere
			} else if m.lo != m.hi || m.extra != 0 {
				to = x.react(next, m)
			}
			if x.detailed {
				x.edges = append(x.edges, edge{to, m.id})
			}
			if to != pending {
				x.batch = x.batch[:start]
			} else if x.table.ranked.Load() {
				x.rerank(start)
			}
			if x.table.symmetry != nil {
				x.canonize(start)
			}
		}
	}
	x.happened |= happened
}

// admit starts the record of a move that needs care, and reports whether the guard allows it.
func (x *expander) admit(e *entry, m *cachedMove) bool {
	if x.detailed && x.sys.Lossy {
		x.owed = append(x.owed, nil)
	}
	moves := e.local.moves
	allowed := !x.sys.Guarded.Has(m.kind) || x.sys.Guard(x.parts(), moves[m.id-moves[0].id].task)
	if !allowed && x.detailed {
		x.edges = append(x.edges, edge{held, m.id})
	}
	return allowed
}

// react hands over a move's items in a key, and says whether the result is a state.
func (x *expander) react(key []uint64, m *cachedMove) uint32 {
	queue, to := x.handed[m.lo:m.hi], uint32(pending)
	if m.extra != 0 {
		to = x.follow(x.extras[m.extra], to)
	}
	for i := 0; i < len(queue) && (to == pending || to == overfull); i++ {
		h := queue[i]
		f := x.store.fields[h.part]
		id := f.get(key)
		e := x.cached(int(h.part), id)
		if e == nil {
			e = x.loadEntry(int(h.part), id)
		}
		r := x.slot(e, h.item)
		if r.item == 0 {
			r = x.loadReaction(h, id)
		}
		if !f.change(key, id, r.next) {
			x.overflowed = true
			return nowhere
		}
		if r.extra != 0 {
			to = x.follow(x.extras[r.extra], to)
			x.queue = append(append(x.queue[:0], queue...), x.extras[r.extra].handed...)
			queue = x.queue
		}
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
	x.hashes = s.hashAll(x.hashes[:0], x.batch)
	s.warm(x.hashes)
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
