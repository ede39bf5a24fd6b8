package checker

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/canon"
)

// A table numbers the states of each part, and remembers what each does. A part
// has few states, so its code runs rarely; the search itself sees only numbers.
// Numbers depend on the timing of workers, so no result may depend on them.
// Workers read what is known without the lock, and take it to learn more.
type table struct {
	sys      *automata.System
	memo     *automata.Memo
	symmetry *symmetry // or nil
	// live says that there is a leads-to property, to which even a move that changes nothing matters.
	live bool
	// ranked says that some state holds a counter.
	ranked atomic.Bool

	locals    []locals // by part
	moves     shelf[move]
	labels    shelf[label] // by move
	handed    shelf[handoff]
	extras    shelf[extra]
	weights   shelf[[]int32] // each by property
	reactions lookup         // from an item and a state, to the bits that flip and an extra
	ranks     rankSets

	_ cpu.CacheLinePad
	sync.Mutex
	items     []automata.Handoff // from 1
	itemIDs   map[automata.Handoff]uint32
	weightIDs map[string]uint32
	encoder   canon.Encoder
	copier    canon.Copier
	step      automata.Step
	odometer  automata.Odometer
	actions   []automata.Action
}

// locals holds the states of one part, by number.
type locals struct {
	states  shelf[automata.Part]
	rows    shelf[row]
	numbers map[string]uint32 // by encoding
}

// A row says what a state of a part can do.
type row struct {
	// moves[lo:hi] change something, and moves[hi:end] nothing. Until end is
	// set, which is done last, neither they nor the weights are known.
	lo, hi, end uint32
	weights     uint32
	ranks       uint32
	spent       automata.Kinds
}

func (r *row) known() bool { return atomic.LoadUint32(&r.end) != 0 }

// The first weights.
const (
	weightless  = iota
	unweighable // a property panicked
)

// A move is one way in which a part can take an action.
type move struct {
	effect
	part uint32
	kind automata.Kind
}

// An effect is the result of a move or of an item.
type effect struct {
	flips  uint32 // the bits of the state's number that change
	lo, hi uint32 // in handed
	extra  uint32 // in extras, or 0
}

// An extra is what few effects have.
type extra struct {
	lo, hi uint32 // in handed, for a reaction
	owed   []automata.Task
	fault  *automata.Fault
	full   bool
}

// A label is what only guards, fairness and traces need of a move.
type label struct {
	action automata.Action
	from   uint32
	*footnotes
}

type footnotes struct {
	choices []int
	excuses []automata.Action
}

var noFootnotes = &footnotes{}

type handoff struct{ part, item uint32 }

func newTable(sys *automata.System, memo *automata.Memo) *table {
	t := &table{
		sys: sys, memo: memo, locals: make([]locals, len(sys.Members)),
		items: make([]automata.Handoff, 1), itemIDs: map[automata.Handoff]uint32{}, weightIDs: map[string]uint32{},
		encoder: canon.Encoder{Schema: sys.Printer.Schema, Tree: true},
		copier:  canon.Copier{Schema: sys.Printer.Schema, Tree: true},
	}
	t.live = slices.ContainsFunc(sys.Properties, func(p automata.Property) bool { return p.Form == automata.LeadsTo })
	t.step = automata.Step{System: sys, Runner: memo, Choose: t.odometer.Choose}
	for part := range t.locals {
		t.locals[part].numbers = map[string]uint32{}
	}
	// Index 0 means none.
	t.moves.add(move{})
	t.labels.add(label{footnotes: noFootnotes})
	t.extras.add(extra{})
	t.ranks.numbers = map[string]uint32{}
	t.ranks.number(nil)
	for range unweighable + 1 {
		t.weights.add(make([]int32, len(sys.Properties)))
	}
	return t
}

func (t *table) state(part int, id uint32) automata.Part { return t.locals[part].states.read()[id] }

func (t *table) task(move uint32) automata.Task {
	return automata.Task{Part: int(t.moves.read()[move].part), Action: t.labels.read()[move].action}
}

// counts returns how many states each part has so far.
func (t *table) counts() (counts []int) {
	t.Lock()
	defer t.Unlock()
	for part := range t.locals {
		counts = append(counts, len(t.locals[part].numbers))
	}
	return counts
}

// The methods below need the lock.

// number interns a state of a part.
func (t *table) number(part int, state automata.Part) uint32 {
	if err := t.encoder.Encode(state); err != nil {
		panic(err) // a part holds users' values only as atoms
	}
	l := &t.locals[part]
	id, known := l.numbers[string(t.encoder.Bytes)]
	if !known {
		r := row{spent: automata.Spent(state)}
		if len(t.encoder.Ranks) > 0 {
			r.ranks = t.ranks.number(t.encoder.Ranks)
			t.ranked.Store(true)
		}
		id = l.rows.add(r)
		l.states.add(state)
		l.numbers[string(t.encoder.Bytes)] = id
	}
	return id
}

// learn fills in a state's row.
func (t *table) learn(part int, id uint32) {
	rows := &t.locals[part].rows
	if rows.items[id].known() {
		return
	}
	var idle []label
	add := func(e effect, l label) {
		t.moves.add(move{e, uint32(part), l.action.Kind})
		t.labels.add(l)
	}
	lo := t.moves.next()
	t.actions = t.state(part, id).Enabled(t.actions[:0])
	for _, a := range t.actions {
		for more := true; more; more = t.odometer.Advance() {
			e := t.run(part, id, func(p automata.Part) { t.sys.Move(p, a, &t.step) })
			if e != (effect{}) {
				add(e, t.label(a, id))
			} else if t.live {
				idle = append(idle, t.label(a, id))
			}
		}
	}
	hi := t.moves.next()
	for _, l := range idle {
		add(effect{}, l)
	}
	r := &rows.items[id]
	r.lo, r.hi, r.weights = lo, hi, t.weigh(part, id)
	atomic.StoreUint32(&r.end, t.moves.next())
}

// label describes the move that has just been run.
func (t *table) label(a automata.Action, from uint32) label {
	if len(t.odometer.Choices) == 0 && (!t.live || len(t.step.Excused) == 0) {
		return label{a, from, noFootnotes}
	}
	return label{a, from, &footnotes{slices.Clone(t.odometer.Choices), slices.Clone(t.step.Excused)}}
}

// weigh returns the number of a state's weights.
func (t *table) weigh(part int, id uint32) uint32 {
	weights := make([]int32, len(t.sys.Properties))
	if automata.Catch(func() {
		for i := range t.sys.Properties {
			if p := &t.sys.Properties[i]; p.Weighs(part) {
				weights[i] = int32(p.Weigh(t.state(part, id)))
			}
		}
	}) != nil {
		return unweighable
	}
	if slices.Equal(weights, t.weights.items[weightless]) {
		return weightless
	}
	name, _ := binary.Append(nil, binary.LittleEndian, weights) // they have a fixed size
	if t.weightIDs[string(name)] == weightless {
		t.weightIDs[string(name)] = t.weights.add(weights)
	}
	return t.weightIDs[string(name)]
}

// reaction returns what a state does with an item, as t.reactions holds it.
func (t *table) reaction(h handoff, id uint32) pair {
	return t.reactions.value(pairOf(h.item, id), func() pair {
		e := t.run(int(h.part), id, func(p automata.Part) { p.Receive(t.items[h.item].Item, &t.step) })
		if e.lo != e.hi {
			more := t.extras.items[e.extra]
			more.lo, more.hi = e.lo, e.hi
			e.extra = t.extras.add(more)
		}
		return pairOf(e.flips, e.extra)
	})
}

// run changes a copy of a state.
func (t *table) run(part int, id uint32, change func(automata.Part)) effect {
	state, s := t.copier.Copy(t.state(part, id), nil).(automata.Part), &t.step
	s.Reset()
	if fault := automata.Catch(func() { change(state) }); fault != nil {
		s.Fault = fault
	}
	if s.Fault != nil {
		return effect{extra: t.extras.add(extra{fault: s.Fault})}
	}
	e := effect{flips: id ^ t.number(part, state)}
	if t.live && len(s.Owed) > 0 || s.Full {
		e.extra = t.extras.add(extra{owed: slices.Clone(s.Owed), full: s.Full})
	}
	for i, h := range s.Handed {
		item, known := t.itemIDs[h]
		if !known {
			item = uint32(len(t.items))
			t.itemIDs[h], t.items = item, append(t.items, h)
		}
		if e.hi = t.handed.add(handoff{uint32(h.To), item}) + 1; i == 0 {
			e.lo = e.hi - 1
		}
	}
	return e
}
