package steps

import (
	"math/bits"
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A predicate is a function of a whole state: an invariant, a goal or a guard. Most read
// little of it. So each worker notes all that a predicate has ever read, and keeps its recent
// answers by those parts alone. Such an answer is right for every state that has the same
// parts, since the predicate would read the same there, and never get to see a difference.
type predicate struct {
	who   uint32 // see [Stepper.Busy]
	call  func(v semantics.View, task uint32) int
	reads []depth // by automaton
	// mover says how much a guard reads of the automaton whose action it is asked about.
	mover depth
	read  []int // the automata whose depth is not unread

	// answers is a direct-mapped cache. An entry is a key, and then the answer.
	answers      []uint64
	entries      int
	hits, misses int // since the cache was last reviewed
	// bypass counts the questions that are still to be answered without the cache. One that
	// mostly misses only costs time, as it does for a predicate that reads nearly everything.
	bypass int
}

// A depth says how much of an automaton is read.
type depth uint8

const (
	unread depth = iota
	allButInbox
	whole
)

// An answer is what a predicate returned.
type answer struct {
	value int
	// own says that a guard read only the automaton that is to move.
	own bool
}

// The cache of a predicate starts small, and grows as it misses.
const (
	firstEntries   = 1 << 6
	mostCacheWords = 1 << 19
	ownBit         = 1 << 63 // in the first word of an entry
)

// A reader is the part of a stepper that asks predicates.
type reader struct {
	measures []*predicate                // by property
	goals    [][][2]*predicate           // by property and goal: Asked and Done
	guards   [][step.NumKinds]*predicate // by automaton, made when they are needed
	view     view
	cacheKey []uint64
}

// A view is the [semantics.Source] through which a predicate reads a state.
type view struct {
	x         *Stepper
	vector    []uint32
	automata  []semantics.Automaton // nil until they are opened
	opened    []int
	inboxRead []bool
}

// Len leaves out the budgets and the monitors, which come last, so that to range over the nodes is not to read those.
func (v *view) Len() int { return v.x.sys.Watched() }

func (v *view) Open(automaton int, whole bool) semantics.Automaton {
	if v.automata[automaton] == nil {
		v.automata[automaton] = v.x.join(automaton, v.vector[automaton], &v.inboxRead[automaton])
		v.opened = append(v.opened, automaton)
	}
	if whole {
		v.inboxRead[automaton] = true
	}
	return v.automata[automaton]
}

func (v *view) reset(x *Stepper, vector []uint32) {
	for _, automaton := range v.opened {
		v.automata[automaton] = nil
		v.inboxRead[automaton] = false
	}
	v.x = x
	v.vector = vector
	v.opened = v.opened[:0]
}

func newReader(sys *semantics.System) reader {
	n := len(sys.Members)
	r := reader{
		guards: make([][step.NumKinds]*predicate, n),
		view:   view{automata: private[semantics.Automaton](n), inboxRead: private[bool](n)},
	}
	for i, p := range sys.Properties {
		test := func(f func(semantics.View) bool) *predicate {
			return newPredicate(n, i, func(v semantics.View, _ uint32) int { return one(f(v)) })
		}
		r.measures = append(r.measures, newPredicate(n, i, func(v semantics.View, _ uint32) int { return p.Read(v) }))
		r.goals = append(r.goals, nil)
		for _, g := range p.Goals {
			r.goals[i] = append(r.goals[i], [2]*predicate{test(g.Asked), test(g.Done)})
		}
	}
	return r
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// newPredicate returns a predicate of the given property, or of a guard if that is -1.
func newPredicate(automata, property int, call func(semantics.View, uint32) int) *predicate {
	p := &predicate{who: whoOf(property), call: call, reads: make([]depth, automata)}
	p.resize(firstEntries)
	return p
}

// width is the number of words in an entry: the task, the mover, the other automata and the answer.
func (p *predicate) width() int { return len(p.read) + 3 }

func (p *predicate) resize(entries int) {
	p.entries = entries
	p.answers = make([]uint64, entries*p.width())
	p.hits, p.misses = 0, 0
}

// entry returns the place in the cache for a key.
func (p *predicate) entry(key []uint64) []uint64 {
	var hash uint64
	for _, word := range key {
		hash = bits.RotateLeft64(hash^word, 29) * 0x9e3779b97f4a7c15
	}
	return p.answers[(int(hash>>32)&(p.entries-1))*p.width():][:p.width()]
}

func (p *predicate) remember(key []uint64, a answer) {
	p.misses++
	if p.misses > p.entries {
		p.review()
	}
	entry := p.entry(key)
	copy(entry, key)
	entry[len(key)] = uint64(a.value)
	if a.own {
		entry[0] |= ownBit
	}
}

// review lets a cache that has missed often grow, or rest if it can grow no more.
func (p *predicate) review() {
	if 4*len(p.answers) <= mostCacheWords {
		p.resize(4 * p.entries)
		return
	}
	if p.hits < 2*p.misses {
		p.bypass = 16 * p.entries
	}
	p.hits, p.misses = 0, 0
}

// A question is what a predicate is asked.
type question struct {
	vector []uint32
	mover  int // or Nobody, if the predicate is no guard
	task   uint32
}

// keyOf returns all of a question that a predicate has ever read. It is valid until the next call.
func (x *Stepper) keyOf(p *predicate, q question) []uint64 {
	key := append(x.cacheKey[:0], uint64(q.task)+1, 0) // an empty entry starts with 0
	if p.mover != unread {
		key[1] = x.projection(q.mover, q.vector[q.mover], p.mover)
	}
	for _, automaton := range p.read {
		key = append(key, x.projection(automaton, q.vector[automaton], p.reads[automaton]))
	}
	x.cacheKey = key
	return key
}

// projection returns a number that stands for as much of a local state as is read.
func (x *Stepper) projection(automaton int, local uint32, d depth) uint64 {
	if d == whole {
		return uint64(local)
	}
	p := x.table.partsOf(automaton, local)
	return uint64(pairOf(p.rest, p.actor))
}

// ask answers a question about the current state, from the cache if it can.
func (x *Stepper) ask(p *predicate, mover int, task uint32) answer {
	q := question{x.current(), mover, task}
	// The network's own guards treat all nodes alike.
	checksOrbit := x.table.symmetry != nil && (mover == semantics.Nobody || x.sys.Restricted)
	if p.bypass > 0 && !checksOrbit {
		p.bypass--
		a, _ := x.evaluate(p, q)
		return a
	}
	key := x.keyOf(p, q)
	entry := p.entry(key)
	if entry[0]&^ownBit == key[0] && slices.Equal(entry[1:len(key)], key[1:]) {
		p.hits++
		return answer{int(entry[len(key)]), entry[0]&ownBit != 0}
	}
	if checksOrbit {
		return x.askOrbit(p, q)
	}
	a, widened := x.evaluate(p, q)
	if widened {
		key = x.keyOf(p, q)
	}
	p.remember(key, a)
	return a
}

// evaluate runs a predicate. If that read something for the first time, the cache is emptied.
func (x *Stepper) evaluate(p *predicate, q question) (a answer, widened bool) {
	v := &x.view
	v.reset(x, q.vector)
	x.enter(p.who)
	a.value = p.call(semantics.ViewFrom(v), q.task)
	x.leave()
	a.own = true
	for _, automaton := range v.opened {
		d := allButInbox
		if v.inboxRead[automaton] {
			x.readsInbox()
			d = whole
		}
		if automaton == q.mover {
			widened = widened || d > p.mover
			p.mover = max(p.mover, d)
			continue
		}
		a.own = false
		if d > p.reads[automaton] {
			p.widen(x.table.classOf(automaton), d)
			widened = true
		}
	}
	if widened {
		p.resize(firstEntries)
	}
	return a, widened
}

// widen notes that a predicate reads some automata, all to the same depth.
func (p *predicate) widen(automata []int, d depth) {
	for _, automaton := range automata {
		if p.reads[automaton] == unread {
			p.read = append(p.read, automaton)
		}
		p.reads[automaton] = d
	}
}

// guard reports whether the guard allows a task in the current state,
// and whether it says so in every state in which that automaton is the same.
func (x *Stepper) guard(automaton int, kind step.Kind, task uint32) (allowed, always bool) {
	p := x.guards[automaton][kind]
	if p == nil {
		p = newPredicate(len(x.rows), -1, func(v semantics.View, task uint32) int {
			return one(x.sys.Guard(v, *x.table.tasks.at(task)))
		})
		for _, member := range x.table.classOf(automaton) {
			x.guards[member][kind] = p
		}
	}
	a := x.ask(p, automaton, task)
	return a.value != 0, a.own
}
