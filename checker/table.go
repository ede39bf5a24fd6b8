package checker

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/canon"
)

// A table numbers the states of each part, and remembers what each does. A part
// has few states, so its code runs rarely; the search itself sees only numbers.
// Numbers depend on the timing of workers, so no result may depend on them.
type table struct {
	sync.Mutex
	sys      *automata.System
	memo     *automata.Memo
	symmetry *symmetry // or nil
	// live says that there is a leads-to property, to which even a move that changes nothing matters.
	live bool
	// ranked says that some state holds a counter.
	ranked atomic.Bool

	locals    [][]*local          // by part and number
	numbers   []map[string]uint32 // by part and encoding
	moves     []*move
	items     []automata.Handoff // from 1
	itemIDs   map[automata.Handoff]uint32
	reactions map[uint64]reaction // by reactionKey

	encoder  canon.Encoder
	copier   canon.Copier
	step     automata.Step
	odometer automata.Odometer
	actions  []automata.Action
}

// A local is one state of one part. Nothing in it changes once it is expanded.
type local struct {
	part     automata.Part
	ranks    []canon.Rank
	expanded bool
	moves    []*move
	weights  []int32  // by property
	fault    bool     // weighing it failed
	images   []uint32 // under a symmetry
}

// A move is one way in which a part can take an action.
type move struct {
	reaction
	id      uint32
	task    automata.Task
	from    *local
	choices []int
	excuses []automata.Action
}

// A reaction is the result of a move or of an item.
type reaction struct {
	next uint32
	*extra
}

// extra is what few reactions to items have.
type extra struct {
	handed []handoff
	owed   []automata.Task
	fault  *automata.Fault
	full   bool
}

type handoff struct{ part, item uint32 }

func reactionKey(item, state uint32) uint64 { return uint64(item)<<32 | uint64(state) }

func newTable(sys *automata.System, memo *automata.Memo) *table {
	t := &table{
		sys: sys, memo: memo, locals: make([][]*local, len(sys.Members)),
		items: make([]automata.Handoff, 1), itemIDs: map[automata.Handoff]uint32{}, reactions: map[uint64]reaction{},
		encoder: canon.Encoder{Schema: sys.Printer.Schema, Tree: true},
		copier:  canon.Copier{Schema: sys.Printer.Schema, Tree: true},
	}
	t.live = slices.ContainsFunc(sys.Properties, func(p automata.Property) bool { return p.Form == automata.LeadsTo })
	t.step = automata.Step{System: sys, Runner: memo, Choose: t.odometer.Choose}
	for range sys.Members {
		t.numbers = append(t.numbers, map[string]uint32{})
	}
	return t
}

// number interns a state of a part. The caller holds the lock.
func (t *table) number(part int, state automata.Part) uint32 {
	if err := t.encoder.Encode(state); err != nil {
		panic(err) // a part holds users' values only as atoms
	}
	id, known := t.numbers[part][string(t.encoder.Bytes)]
	if !known {
		id = uint32(len(t.locals[part]))
		t.numbers[part][string(t.encoder.Bytes)] = id
		t.locals[part] = append(t.locals[part], &local{part: state, ranks: slices.Clone(t.encoder.Ranks)})
		if len(t.encoder.Ranks) > 0 {
			t.ranked.Store(true)
		}
	}
	return id
}

// local returns a state with its moves and weights.
func (t *table) local(part int, id uint32) *local {
	t.Lock()
	defer t.Unlock()
	l := t.locals[part][id]
	if l.expanded {
		return l
	}
	l.expanded = true
	t.weigh(part, l)
	t.actions = l.part.Enabled(t.actions[:0])
	for _, a := range t.actions {
		for more := true; more; more = t.odometer.Advance() {
			r := t.run(part, id, func(p automata.Part) { t.sys.Move(p, a, &t.step) })
			if r == (reaction{next: id}) && !t.live {
				continue
			}
			m := &move{reaction: r, id: uint32(len(t.moves)), task: automata.Task{Part: part, Action: a}, from: l}
			if len(t.odometer.Choices) > 0 {
				m.choices = slices.Clone(t.odometer.Choices)
			}
			if t.live {
				m.excuses = append(m.excuses, t.step.Excused...)
			}
			t.moves, l.moves = append(t.moves, m), append(l.moves, m)
		}
	}
	return l
}

func (t *table) weigh(part int, l *local) {
	if l.weights != nil {
		return
	}
	l.weights = make([]int32, len(t.sys.Properties))
	l.fault = nil != automata.Catch(func() {
		for i := range t.sys.Properties {
			if p := &t.sys.Properties[i]; p.Weighs(part) {
				l.weights[i] = int32(p.Weigh(l.part))
			}
		}
	})
}

// reaction returns what a state does with an item.
func (t *table) reaction(h handoff, id uint32) reaction {
	t.Lock()
	defer t.Unlock()
	r, known := t.reactions[reactionKey(h.item, id)]
	if !known {
		r = t.run(int(h.part), id, func(p automata.Part) { p.Receive(t.items[h.item].Item, &t.step) })
		t.reactions[reactionKey(h.item, id)] = r
	}
	return r
}

// run changes a copy of a state.
func (t *table) run(part int, id uint32, change func(automata.Part)) reaction {
	state, s := t.copier.Copy(t.locals[part][id].part, nil).(automata.Part), &t.step
	s.Reset()
	if fault := automata.Catch(func() { change(state) }); fault != nil {
		s.Fault = fault
	}
	if s.Fault != nil {
		return reaction{id, &extra{fault: s.Fault}}
	}
	r := reaction{next: t.number(part, state)}
	if len(s.Handed) > 0 || len(s.Owed) > 0 || s.Full {
		r.extra = &extra{owed: append([]automata.Task(nil), s.Owed...), full: s.Full, handed: make([]handoff, len(s.Handed))}
	}
	for i, h := range s.Handed {
		item, known := t.itemIDs[h]
		if !known {
			item = uint32(len(t.items))
			t.itemIDs[h], t.items = item, append(t.items, h)
		}
		r.handed[i] = handoff{uint32(h.To), item}
	}
	return r
}

// counts returns how many states each part has so far.
func (t *table) counts() (counts []int) {
	t.Lock()
	defer t.Unlock()
	for _, states := range t.locals {
		counts = append(counts, len(states))
	}
	return counts
}

func (t *table) move(id uint32) *move {
	t.Lock()
	defer t.Unlock()
	return t.moves[id]
}
