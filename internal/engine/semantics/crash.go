package semantics

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/roamcheck/roamcheck/spec/step"
)

// A node can crash between any two lasting effects of a handler: its sends, its
// outputs and its writes to storage. Such a crash is one step with the event
// that it interrupts, so no state lies inside a handler, and a step that does
// not crash is the same whatever the budget of crashes.

// Interruptible holds the kinds of step that run a node's handler or constructor.
const Interruptible Kinds = 1<<step.Deliver | 1<<step.Duplicate | 1<<step.Timer | 1<<step.Request | 1<<step.FollowUp |
	1<<step.Move | 1<<step.Join | 1<<step.Disconnect | 1<<step.Reconnect | 1<<step.NodeRecover | 1<<step.NodeStart

// CrashDuring returns the label of a crash in the middle of another step.
func CrashDuring(a Label) Label {
	a.During = a.Kind
	a.Kind = step.NodeFail
	a.Midway = true
	return a
}

// Whole returns the step that a crash interrupts. Any other label is returned as it is.
func (a Label) Whole() Label {
	if !a.Midway {
		return a
	}
	return Label{Kind: a.During, Manner: Manner{Head: a.Head}, Peer: a.Peer, Value: a.Value}
}

// An Interruption is given the lasting effects of each handler that a node runs
// in a step. If the node crashes in that handler or before it, the interruption
// returns the effects that still happen, and true.
type Interruption func(automaton int, lasting []Effect) (done []Effect, crashed bool)

// InterruptHandler returns the interruption of a step in which the mover runs
// some handlers whole, and crashes at a chosen point of the next.
func (s *Step) InterruptHandler(whole int) Interruption {
	handlers := 0
	return func(automaton int, lasting []Effect) ([]Effect, bool) {
		handlers++
		if handlers != whole+1 {
			return nil, handlers > whole
		}
		return s.crashAfter(automaton, lasting, s.Choose(max(len(lasting), 1))), true
	}
}

// crashAfter returns the effects that happen before a crash. The count must be the step's last choice so far.
func (s *Step) crashAfter(automaton int, lasting []Effect, count int) (done []Effect) {
	if s.amend != nil && !s.Replay {
		if choices := spellOut(lasting, count); choices != nil {
			s.amend(choices)
			return s.cut(automaton, lasting, count, Replaying(nil))
		}
	}
	return s.cut(automaton, lasting, count, s.Choose)
}

// A CrashPicker is shown the lasting effects of a handler in the order of its code, if
// there are several. It returns how many of them happen before a crash, or 0 for no crash.
type CrashPicker func(t Task, lasting []Effect) (count int)

// DoOrCrash is like [World.Do], but the node may crash in its handler, as the picker
// decides once it has seen what the handler does. Last and Choices are then those
// with which Do takes the same crash. The node must be up, and that crash allowed.
func (w *World) DoOrCrash(t Task, choose func(n int) int, pick CrashPicker) *Defect {
	s := &w.Step
	w.Last = t
	w.begin(choose)
	asked := false
	s.Interrupt = func(automaton int, lasting []Effect) ([]Effect, bool) {
		first := !asked
		asked = true
		if !first || len(lasting) < 2 {
			return nil, w.Last.Midway
		}
		count := pick(t, inCodeOrder(lasting))
		if count == 0 {
			return nil, false
		}
		w.Last.Label = CrashDuring(t.Label)
		w.Choices = append(w.Choices, count)
		return s.crashAfter(automaton, lasting, count), true
	}
	defect := Catch(func() {
		w.System.Take(w.Automata[t.Automaton], t.Label, s)
		s.Interrupt = nil
		if w.Last.Midway {
			w.System.Take(w.Automata[t.Automaton], plainCrash, s)
		}
		w.handOver(0)
	})
	s.Interrupt = nil
	return w.end(defect)
}

func inCodeOrder(effects []Effect) []Effect {
	ordered := slices.Clone(effects)
	slices.SortStableFunc(ordered, func(a, b Effect) int { return cmp.Compare(a.Order, b.Order) })
	return ordered
}

// alikeSends reports whether two effects may be turns of one broadcast.
func alikeSends(a, b Effect) bool {
	return a.Op == Send && b.Op == Send && reflect.TypeOf(a.Value.Get()) == reflect.TypeOf(b.Value.Get())
}

// spellOut returns choices for [Step.cut] that name the sends which get out before a
// crash in the middle of a broadcast, so that a replay need not make them in the same
// order. It returns nil if the first count effects end no broadcast halfway.
func spellOut(lasting []Effect, count int) (choices []int) {
	ordered, first := inCodeOrder(lasting), count
	for first > 0 && alikeSends(ordered[first-1], ordered[count]) {
		first--
	}
	if first == count {
		return nil
	}
	choices = []int{first, 1}
	for _, e := range lasting {
		switch {
		case e.Order >= ordered[count].Order:
			choices = append(choices, 0)
		case e.Order >= ordered[first].Order:
			choices = append(choices, 1)
		}
	}
	return choices
}

// cut returns the first count effects in the order of the code. If the code makes
// the next few in no fixed order, as when it ranges over a map, it adds any of those.
func (s *Step) cut(automaton int, lasting []Effect, count int, choose func(n int) int) (done []Effect) {
	if len(lasting) == 0 {
		return nil
	}
	ordered := inCodeOrder(lasting)
	next := ordered[count].Order
	// Only a memo knows that an order varies. A replay on live objects takes the word of its choices.
	agree := func(possible bool) bool {
		if possible || s.Replay {
			return choose(2) == 1
		}
		return choose(1) == 1
	}
	startsGroup := count == 0 || ordered[count-1].Order < next
	scattered := count+1 < len(ordered) && agree(startsGroup && ordered[count+1].Order == next)
	var undone []Effect
	for _, e := range lasting {
		sameLink := func(other Effect) bool { return other.Op == e.Op && other.To == e.To }
		if e.Order < next || scattered && agree(e.Order == next && !slices.ContainsFunc(undone, sameLink)) {
			done = append(done, e)
		} else {
			undone = append(undone, e)
		}
	}
	if s.Narrating && len(undone) > 0 {
		s.Unfinished = append(s.Unfinished, Unfinished{automaton, inCodeOrder(undone)[0]})
	}
	return done
}

// An Unfinished is the first effect that a crash kept an automaton from making.
type Unfinished struct {
	Automaton int
	Effect
}

// MergeOrders reports whether two runs of a handler had the same effects, in any
// order. If so, it gives one Order to the effects in known that changed places.
func MergeOrders(known, again []Effect) bool {
	if slices.Equal(known, again) {
		return true
	}
	alike := func(a, b Effect) bool {
		a.Order = b.Order
		return a == b
	}
	if !slices.EqualFunc(known, again, alike) {
		return false
	}
	// reach[i] is the highest order that has changed places with i.
	reach := make([]uint16, len(known))
	for i, e := range known {
		low := min(e.Order, again[i].Order)
		reach[low] = max(reach[low], e.Order, again[i].Order)
	}
	merged := make([]uint16, len(known))
	var first, last uint16
	for i := range merged {
		if uint16(i) > last {
			first = uint16(i)
		}
		last = max(last, reach[i])
		merged[i] = first
	}
	for i := range known {
		known[i].Order = merged[known[i].Order]
	}
	return true
}
