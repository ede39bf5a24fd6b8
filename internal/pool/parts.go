package pool

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/canon"
)

// parts numbers the states of each part, with its mailbox empty, and remembers what each does.
type parts struct {
	sys     *automata.System
	memo    *automata.Memo
	stopped func() bool

	locals  [][]*local          // by part and number
	numbers []map[string]uint32 // by part and encoding
	items   []numbering[automata.Item]
	tasks   numbering[automata.Task]
	letters numbering[automata.Letter]
	sentTo  []set    // by place: its letters
	marks   []uint32 // by letter: one bit, or none
	marked  numbering[*automata.Value]

	encoder  canon.Encoder
	copier   canon.Copier
	step     automata.Step
	odometer automata.Odometer
}

// A local is one state of one part.
type local struct {
	automata.Part
	index, number uint32 // of the part, and of this state
	place         int
	spent         automata.Kinds
	weights       []int // by property, once it has been weighed

	moves      *[]move   // nil until they are known
	deliveries []*[]move // likewise, by letter
	reactions  []*effect // likewise, by item
	// idle holds the letters that are known to do nothing here, and idleTasks their deliveries.
	idle, idleTasks set
}

// An effect is the result of a move or of an item.
type effect struct {
	next   uint32
	marks  uint32
	handed []handoff
	posted []uint32 // letters
	owed   []uint32 // tasks
	fault  *automata.Fault
}

type handoff struct{ part, item uint32 }

// A move is one way in which a part can take an action.
type move struct {
	effect
	automata.Task
	from    *local
	task    uint32
	excuses []uint32 // tasks
	choices []int
	paces   []automata.Pace // by goal, once they are known
}

func newParts(sys *automata.System, memo *automata.Memo, stopped func() bool) *parts {
	n := len(sys.Members)
	p := &parts{
		sys: sys, memo: memo, stopped: stopped, locals: make([][]*local, n), items: make([]numbering[automata.Item], n), sentTo: make([]set, n),
		encoder: canon.Encoder{Schema: sys.Printer.Schema, Tree: true},
		copier:  canon.Copier{Schema: sys.Printer.Schema, Tree: true},
	}
	p.step = automata.Step{System: sys, Runner: memo, Choose: p.odometer.Choose}
	for range n {
		p.numbers = append(p.numbers, map[string]uint32{})
	}
	return p
}

var errCounters = &automata.Fault{Text: "a state holds a Counter"}

// Stopped is the fault with which a search leaves a state half done, since one state may take long.
var Stopped = &automata.Fault{Text: "the search was stopped"}

// settle takes a part's letters out, and numbers them and what is left.
func (p *parts) settle(index uint32, part automata.Part) (e effect) {
	if mailbox, ok := part.(automata.Mailbox); ok {
		for _, l := range mailbox.Collect() {
			letter := p.letter(l)
			e.posted, e.marks = append(e.posted, letter), e.marks|p.marks[letter]
		}
	}
	if err := p.encoder.Encode(part); err != nil {
		panic(err) // a part holds users' values only as atoms
	}
	if len(p.encoder.Ranks) > 0 {
		panic(errCounters)
	}
	number, known := p.numbers[index][string(p.encoder.Bytes)]
	if !known {
		number = uint32(len(p.locals[index]))
		l := &local{Part: part, index: index, number: number, place: automata.Nobody, spent: automata.Spent(part)}
		if reader, ok := part.(automata.Reader); ok {
			l.place = reader.Place()
		}
		p.numbers[index][string(p.encoder.Bytes)], p.locals[index] = number, append(p.locals[index], l)
	}
	e.next = number
	return e
}

func (p *parts) letter(l automata.Letter) uint32 {
	if l.Value.Ranked() {
		panic(errCounters)
	}
	letter, isNew := p.letters.number(l)
	if isNew {
		var bit uint32
		if mark := p.sys.Pooling.Mark(l.Value.Get()); mark != nil {
			n, _ := p.marked.number(p.memo.Freeze(mark))
			bit = 1 << (n % 32) // marks that share a bit only make pools larger
		}
		p.marks = append(p.marks, bit)
		p.sentTo[l.Place].add(letter)
	}
	return letter
}

func (p *parts) task(t automata.Task) uint32 {
	n, _ := p.tasks.number(t)
	return n
}

func (p *parts) copyOf(part automata.Part) automata.Part {
	return p.copier.Copy(part, nil).(automata.Part)
}

// run changes a copy of a part. A fault in that matters only if the step is ever taken.
func (p *parts) run(index uint32, part automata.Part, change func(automata.Part)) effect {
	if p.stopped() {
		panic(Stopped)
	}
	part, s := p.copyOf(part), &p.step
	s.Reset()
	if fault := automata.Catch(func() { change(part) }); fault != nil {
		s.Fault = fault
	}
	if s.Fault != nil {
		return effect{fault: s.Fault}
	}
	e := p.settle(index, part)
	for _, h := range s.Handed {
		item, _ := p.items[h.To].number(h.Item)
		e.handed = append(e.handed, handoff{uint32(h.To), item})
	}
	for _, t := range s.Owed {
		e.owed = append(e.owed, p.task(t))
	}
	return e
}

// take returns every way to take some actions, from a state that may have been given a letter.
func (p *parts) take(l *local, part automata.Part, actions []automata.Action) *[]move {
	var moves []move
	for _, a := range actions {
		for more := true; more; more = p.odometer.Advance() {
			m := move{Task: automata.Task{Part: int(l.index), Action: a}, from: l}
			m.effect = p.run(l.index, part, func(part automata.Part) { p.sys.Move(part, a, &p.step) })
			m.task, m.choices = p.task(m.Task), slices.Clone(p.odometer.Choices)
			for _, excused := range p.step.Excused {
				m.excuses = append(m.excuses, p.task(automata.Task{Part: m.Part, Action: excused}))
			}
			moves = append(moves, m)
		}
	}
	return &moves
}

// moves returns all that a state can do but for deliveries.
func (p *parts) moves(l *local) []move {
	if l.moves == nil {
		l.moves = p.take(l, l.Part, l.Enabled(nil))
	}
	return *l.moves
}

// deliveries returns what a state can do with a letter that was sent to its place.
func (p *parts) deliveries(l *local, letter uint32) []move {
	known := at(&l.deliveries, letter)
	if *known == nil {
		reader := p.copyOf(l.Part).(automata.Reader)
		reader.Insert(p.letters.values[letter])
		*known = p.take(l, reader, slices.DeleteFunc(reader.Enabled(nil), func(a automata.Action) bool { return a.Kind != automata.Deliver }))
		if !slices.ContainsFunc(**known, func(m move) bool {
			return m.next != l.number || len(m.posted) > 1 || len(m.handed)+len(m.excuses) > 0 || m.fault != nil
		}) {
			l.idle.add(letter)
			for _, m := range **known {
				l.idleTasks.add(m.task)
			}
		}
	}
	return **known
}

// reaction returns what a state does with an item.
func (p *parts) reaction(l *local, item uint32) *effect {
	known := at(&l.reactions, item)
	if *known == nil {
		*known = new(p.run(l.index, l.Part, func(part automata.Part) { part.Receive(p.items[l.index].values[item], &p.step) }))
	}
	return *known
}

// at returns a place in a list, which grows to have it.
func at[T any](list *[]T, i uint32) *T {
	if missing := int(i) + 1 - len(*list); missing > 0 {
		*list = append(*list, make([]T, missing)...)
	}
	return &(*list)[i]
}

// A numbering gives values the numbers from 0, in the order in which they come.
type numbering[T comparable] struct {
	values  []T
	numbers map[T]uint32
}

func (n *numbering[T]) number(v T) (number uint32, isNew bool) {
	number, known := n.numbers[v]
	if !known {
		if n.numbers == nil {
			n.numbers = map[T]uint32{}
		}
		number = uint32(len(n.values))
		n.numbers[v], n.values = number, append(n.values, v)
	}
	return number, !known
}
