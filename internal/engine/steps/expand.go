package steps

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/graph"
	"github.com/roamcheck/roamcheck/internal/engine/memo"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/engine/stateset"
)

// An expansion computes the successors of many states at once: call Reset, then List for
// each state, then Expand, and then one of Store, Resolve and Connect.
//
// It works in passes: list the moves, make them, and hand over their signals. Within
// a pass few branches depend on the data, and no read depends on the one before, so
// the processor overlaps the cache misses.
type expansion struct {
	// Edges holds the result, by step.
	Edges []graph.Edge
	// Faulty is the defect of the last faulty edge, in any expansion.
	Faulty *semantics.Defect
	// Happened holds the kinds of step that were taken, in every expansion that was not detailed.
	Happened semantics.Kinds

	detailed  bool
	steps     []pair   // a state and a move
	offered   []pair   // the steps of the current state, before they are sifted
	batch     []uint64 // the keys of the successors, by step
	queue     []pair   // a step, and a place in the table's posts
	reactions []cells  // by automaton, as last read from the table

	diverted   bool // some edge is not pending
	overflowed bool // a successor does not fit the layout of the set

	// If tracking is set, each step has a chain of its unusual effects: latest gives the
	// last link, counted from 1, and a link holds an effect and the link before it.
	tracking bool
	latest   []uint32
	links    []pair
}

// Reset starts an expansion. If it is detailed, it also gets the edges that
// change nothing or are held back, which matter only to fairness.
func (x *Stepper) Reset(detailed bool) {
	x.detailed = detailed
	x.tracking = x.table.pooling != nil
	x.steps = x.steps[:0]
}

// Source returns the state that the i-th edge leaves.
func (x *Stepper) Source(i int) uint32 { return x.steps[i].first() }

// spread appends n consecutive pairs. It writes four at a time, so that the usual n costs no branch.
func spread(list []pair, p pair, n uint32) []pair {
	end := len(list) + int(n)
	for {
		list = append(list, p, p+1, p+2, p+3)
		if len(list) >= end {
			return list[:end]
		}
		p += 4
	}
}

// cachedRows is how many rows of an automaton a core's own cache is taken to hold.
const cachedRows = 1 << 13

// Anticipate reads the rows that List will need for some states. Here the cache misses overlap, and there they would not.
func (x *Stepper) Anticipate(states stateset.Span) {
	words := x.set.Words
	keys := x.set.Keys()[int(states.Lo)*words : int(states.Hi)*words]
	for automaton, rows := range x.rows {
		if len(rows) < cachedRows {
			continue
		}
		f := x.set.Fields[automaton]
		for i := int(f.Word); i < len(keys); i += words {
			rows[min(int(f.In(keys[i])), len(rows)-1)].known() // being atomic, the read is not optimised away
		}
	}
}

// List makes a state the current one, and adds its steps, but for deliveries from a pool.
func (x *Stepper) List(state uint32) {
	x.Load(state)
	key, rows, steps := x.key, x.rows, x.steps
	var spent semantics.Kinds
	var terms uint32
	gated := false
	for automaton, f := range x.set.Fields[:len(rows)] {
		local := f.Get(key)
		if int(local) >= len(rows[automaton]) || !rows[automaton][local].known() {
			x.row(automaton)
		}
		r := &rows[automaton][local]
		end := r.hi
		if x.detailed {
			end = r.end
		}
		steps = spread(steps, pairOf(state, r.lo), end-r.lo)
		spent |= r.spent
		terms |= r.terms
		gated = gated || r.gated
	}
	x.hasTerms = terms != zeroTerms
	x.spent = spent
	if gated || spent != 0 {
		steps = x.sift(steps, len(x.steps))
	}
	x.steps = steps
}

// sift goes through the steps of the current state, which are those from first on. It removes
// the ones that a budget forbids, and replaces each gate that the guard opens by the moves
// behind it. So a gate that is left stands for a step that is held back.
func (x *Stepper) sift(steps []pair, first int) []pair {
	moves, effects := x.table.moves.read(), x.table.effects.values.read()
	x.offered = append(x.offered[:0], steps[first:]...)
	steps = steps[:first]
	for _, step := range x.offered {
		e := &effects[moves[step.second()].effect]
		switch {
		case x.spent.Has(e.kind):
		case !e.gate:
			steps = append(steps, step)
		case x.opens(e):
			lo, hi := x.behind(step.second(), e)
			steps = spread(steps, pairOf(step.first(), lo), hi-lo)
		case x.detailed:
			steps = append(steps, step)
		}
	}
	return steps
}

func (x *Stepper) opens(gate *effect) bool {
	if !x.sys.Guarded.Has(gate.kind) {
		return true
	}
	allowed, _ := x.guard(int(gate.automaton), gate.kind, gate.task)
	return allowed
}

// Expand turns the steps into edges. Those that lead to a state are still pending.
func (x *Stepper) Expand() {
	x.diverted, x.overflowed = false, false
	if x.tracking {
		x.latest = resized(x.latest, len(x.steps))
		clear(x.latest)
		x.links = x.links[:0]
	}
	x.move()
	x.react()
	if x.table.pooling != nil {
		x.mark()
	}
	if x.table.Ranked() {
		x.rerank()
	}
	if x.table.symmetry != nil {
		x.canonize()
	}
}

// resized returns a slice of the given length, with any content.
func resized[T any](slice []T, n int) []T { return slices.Grow(slice[:0], n)[:n] }

// successor returns the key of the i-th step.
func (x *Stepper) successor(i int) []uint64 { return x.batch[i*x.set.Words:][:x.set.Words] }

// move makes each step in the automaton that moves, and queues the signals that it posts.
func (x *Stepper) move() {
	words, keys, fields := x.set.Words, x.set.Keys(), x.set.Fields
	moves, effects := x.table.moves.read(), x.table.effects.values.read()
	x.Edges = resized(x.Edges, len(x.steps))
	x.batch = resized(x.batch, len(x.steps)*words)
	edges, batch, queue := x.Edges, x.batch, x.queue[:0]
	var happened semantics.Kinds
	var excess uint32
	unusual := false
	for i, step := range x.steps {
		m := moves[step.second()]
		e := &effects[m.effect]
		f := fields[e.automaton]
		if words == 1 {
			batch[i] = keys[step.first()] ^ f.Placed(m.flips&f.Mask)
		} else {
			next := batch[i*words:][:words]
			for w, word := range keys[int(step.first())*words:][:words] { //nolint:staticcheck // faster than copy, for so few words
				next[w] = word
			}
			f.Flip(next, m.flips&f.Mask)
		}
		edges[i] = graph.NewEdge(graph.Pending, step.second())
		queue = spread(queue, pairOf(uint32(i), e.lo), e.hi-e.lo)
		happened |= 1 << (e.kind & 31)
		excess |= m.flips &^ f.Mask
		unusual = unusual || e.unusual
	}
	x.queue = queue
	if !x.detailed {
		x.Happened |= happened
	}
	if unusual || excess != 0 {
		for i, step := range x.steps {
			m := moves[step.second()]
			e := &effects[m.effect]
			x.follow(i, fields[e.automaton], m, e)
		}
	}
}

// react lets automata react to the queued signals, and to those that they post in turn.
func (x *Stepper) react() {
	for automaton := range x.reactions {
		x.reactions[automaton] = x.table.automata[automaton].reactions.read()
	}
	for done := x.reactAsKnown(0); done < len(x.queue); done = x.reactAsKnown(done + 1) {
		x.reactWithCare(x.queue[done])
	}
}

// reactAsKnown works through the queue up to the first signal whose reaction is unknown,
// or does more than change its automaton. It returns the place of that.
func (x *Stepper) reactAsKnown(done int) int {
	words, fields, batch := x.set.Words, x.set.Fields, x.batch
	posts, reactions := x.table.posts.read(), x.reactions
	for k, next := range x.queue[done:] {
		p := posts[next.second()]
		f := fields[p.automaton]
		word := &batch[int(next.first())*words+int(f.Word)]
		r, known := reactions[p.automaton].get(pairOf(p.signal, f.In(*word)))
		if !known || r&^pairOf(f.Mask, 0) != 0 {
			return done + k
		}
		*word ^= f.Placed(r.first())
	}
	return len(x.queue)
}

// reactWithCare handles any one signal of the queue.
func (x *Stepper) reactWithCare(next pair) {
	i := int(next.first())
	if !x.goesOn(i) {
		return
	}
	p := x.table.posts.read()[next.second()]
	f := x.set.Fields[p.automaton]
	m := x.reaction(p, f.Get(x.successor(i)))
	x.reactions[p.automaton] = x.table.automata[p.automaton].reactions.read()
	f.Flip(x.successor(i), m.flips&f.Mask)
	e := x.table.effects.at(m.effect)
	x.follow(i, f, m, e)
	x.queue = spread(x.queue, pairOf(uint32(i), e.lo), e.hi-e.lo)
}

// goesOn reports whether the rest of a step matters. A defect counts for more than a full link.
func (x *Stepper) goesOn(i int) bool {
	return x.Edges[i].To == graph.Pending || x.Edges[i].To == graph.Overfull
}

func (x *Stepper) divert(i int, to uint32) {
	x.Edges[i].To = to
	x.diverted = true
}

func (x *Stepper) overflow(i int) {
	x.overflowed = true
	x.divert(i, graph.Nowhere)
}

// change replaces a number in the key of the i-th step.
func (x *Stepper) change(i int, f stateset.Field, from, to uint32) {
	f.Flip(x.successor(i), (from^to)&f.Mask)
	if to > f.Mask {
		x.overflow(i)
	}
}

// follow does what is unusual in one move or reaction of the i-th step.
func (x *Stepper) follow(i int, f stateset.Field, m move, e *effect) {
	switch {
	case m.flips > f.Mask:
		x.overflow(i)
	case !e.unusual:
	case e.gate:
		x.divert(i, graph.Held)
	case e.defect == memo.Abandoned:
		x.divert(i, graph.Nowhere)
	case e.defect != nil:
		x.Faulty = e.defect
		x.divert(i, graph.Faulty)
	case e.overfull:
		x.divert(i, graph.Overfull)
	case x.tracking:
		x.links = append(x.links, pairOf(m.effect, x.latest[i]))
		x.latest[i] = uint32(len(x.links))
	}
}

// tracked calls f for each unusual effect of the i-th step.
func (x *Stepper) tracked(i int, f func(*effect)) {
	for link := x.latest[i]; link != 0; link = x.links[link-1].second() {
		f(x.table.effects.at(x.links[link-1].first()))
	}
}

// compact leaves in the batch only the keys of pending edges, and counts the edges that overfill a link.
func (x *Stepper) compact() (cut int) {
	if !x.diverted {
		return 0
	}
	n := 0
	for i, e := range x.Edges {
		switch e.To {
		case graph.Pending:
			n += copy(x.batch[n:], x.successor(i))
		case graph.Overfull:
			cut++
		}
	}
	x.batch = x.batch[:n]
	return cut
}

// Store adds the successors to the set, and counts the steps that were followed and those
// that were cut at a capacity. If it returns false, the set must grow and the expansion be repeated.
func (x *Stepper) Store() (followed, cut int, ok bool) {
	cut = x.compact()
	return len(x.batch) / x.set.Words, cut, !x.overflowed && x.cursor.Insert(x.batch)
}

// Resolve looks the successors up in the set, so that no edge is pending.
func (x *Stepper) Resolve() {
	x.compact()
	x.settle(x.cursor.Find(x.batch))
}

// Connect is Resolve, but adds the successors that are new. It fails as Store does.
func (x *Stepper) Connect() bool {
	if x.overflowed {
		return false
	}
	x.compact()
	states, ok := x.cursor.Add(x.batch)
	if ok {
		x.settle(states)
	}
	return ok
}

func (x *Stepper) settle(states []uint32) {
	for i := range x.Edges {
		if e := &x.Edges[i]; e.To == graph.Pending {
			e.To = states[0]
			states = states[1:]
		}
	}
}
