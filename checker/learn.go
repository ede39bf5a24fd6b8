package checker

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/roamcheck/roamcheck/internal/automata"
)

// The methods here add to a table, and need its lock.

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
	t.odometer.Reset()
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
	if t.live && len(t.step.Excused) > 0 {
		return label{a, from, &footnotes{slices.Clone(t.odometer.Choices), slices.Clone(t.step.Excused)}}
	}
	notes := noFootnotes
	for i, choice := range t.odometer.Choices {
		if t.longer[choiceAfter{notes, choice}] == nil {
			t.longer[choiceAfter{notes, choice}] = &footnotes{choices: slices.Clone(t.odometer.Choices[:i+1])}
		}
		notes = t.longer[choiceAfter{notes, choice}]
	}
	return label{a, from, notes}
}

// weigh returns the number of a state's weights.
func (t *table) weigh(part int, id uint32) uint32 {
	weights := make([]int64, len(t.sys.Properties))
	if automata.Catch(func() {
		for i := range t.sys.Properties {
			if p := &t.sys.Properties[i]; p.Weighs(part) {
				weights[i] = int64(p.Weigh(t.state(part, id)))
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
