package pool

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/automata"
)

// A stepper works out the steps from one state at a time.
type stepper struct {
	*parts
	from    vector
	current []*local
	view    []automata.Part // as the user's predicates read it
	spent   automata.Kinds
	owing   bool // steps list what they owe
	step    step
	queue   []handoff
	offered set
}

// A step is a move with all the reactions to it. It is valid until the next.
type step struct {
	*move
	held   bool // by the guard, so nothing below is set
	moved  bool // to another vector
	to     vector
	posted set // letters
	owed   set // tasks
}

// load takes a state in hand.
func (x *stepper) load(v vector) {
	x.from, x.current, x.view, x.spent = v, x.current[:0], x.view[:0], 0
	for part, locals := range x.locals {
		l := locals[v[part]]
		x.current, x.view, x.spent = append(x.current, l), append(x.view, l.Part), x.spent|l.spent
	}
}

// measure returns a property's measure of the state in hand.
func (x *stepper) measure(property int) (total int) {
	if p := &x.sys.Properties[property]; p.Read != nil {
		return p.Read(x.view)
	}
	for _, l := range x.current {
		if l.weights == nil {
			l.weights = make([]int, len(x.sys.Properties))
			for i := range l.weights {
				if p := &x.sys.Properties[i]; p.Weighs(int(l.index)) {
					l.weights[i] = p.Weigh(l.Part)
				}
			}
		}
		total += l.weights[property]
	}
	return total
}

// act visits the steps that need no letter.
func (x *stepper) act(visit func(*step)) {
	for _, l := range x.current {
		x.follow(x.moves(l), visit)
	}
}

// steps visits all the steps with a pool.
func (x *stepper) steps(pool set, idle bool, visit func(*step)) {
	x.act(visit)
	x.deliver(pool, idle, visit)
}

// deliver visits the deliveries of some letters, and those that do nothing only if asked to.
func (x *stepper) deliver(letters set, idle bool, visit func(*step)) {
	for _, l := range x.current {
		if l.place == automata.Nobody {
			continue
		}
		x.offered = append(x.offered[:0], letters...)
		if x.offered.intersect(x.sentTo[l.place]); !idle {
			x.offered.subtract(l.idle)
		}
		for letter := range x.offered.all() {
			x.follow(x.deliveries(l, letter), visit)
		}
	}
}

func (x *stepper) follow(moves []move, visit func(*step)) {
	s := &x.step
	for i := range moves {
		if s.move = &moves[i]; x.spent.Has(s.Kind) {
			continue
		}
		if s.held = !x.sys.Allows(x.view, s.Task); !s.held {
			s.to, s.posted, s.owed, x.queue = append(s.to[:0], x.from...), s.posted[:0], s.owed[:0], x.queue[:0]
			x.apply(s.from.index, &s.effect)
			for next := 0; next < len(x.queue); next++ {
				h := x.queue[next]
				x.apply(h.part, x.reaction(x.locals[h.part][s.to[h.part]], h.item))
			}
			s.moved = !slices.Equal(s.to, x.from)
		}
		visit(s)
	}
}

func (x *stepper) apply(part uint32, e *effect) {
	if e.fault != nil {
		panic(e.fault)
	}
	s := &x.step
	s.to[part] = e.next
	s.to[len(s.to)-1] |= e.marks
	s.posted.add(e.posted...)
	if x.owing {
		s.owed.add(e.owed...)
	}
	if len(e.handed) > 0 {
		x.queue = append(x.queue, e.handed...)
	}
}
