package semantics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/roamcheck/roamcheck/spec/step"
)

// Everything here does nothing unless the step is narrated.

// A Described automaton can give its state as a tree, for a trace.
type Described interface {
	// Describe returns a struct of the parts of the state, without what is in
	// flight. A list or map in it has at most longest items.
	Describe(longest int) *step.Value
}

// LatestOperation returns the stamps of a node's latest call and its return in the
// history that the world's monitor keeps. Each is 0 if there is none.
func (w *World) LatestOperation(node string) (call, ret int64, twins int) {
	for _, p := range w.System.Properties {
		if p.LatestOperation != nil {
			return p.LatestOperation(w.Automata[p.automaton], w.System.automata[node])
		}
	}
	return 0, 0, 0
}

// A ledger gives each message an identity without adding to the state: what is put
// on a link is a copy of the Value that was sent, and the copy's address is the identity.
type ledger struct {
	count    int
	flying   map[*Value]*tracked
	enclosed []int // the With of the next note on a message
}

// A tracked value stands for one message, or for several equal ones that share a link.
type tracked struct {
	original *Value
	ids      []int // the oldest first
}

// take removes the oldest message that v stands for, and returns its number.
func (l *ledger) take(v *Value) int {
	t := l.flying[v]
	if t == nil {
		return 0
	}
	id := t.ids[0]
	t.ids = t.ids[1:]
	if len(t.ids) == 0 {
		delete(l.flying, v)
	}
	return id
}

// NoteTimer records that a timer is set or cancelled. To cancel one that is not running is no news.
func (s *Step) NoteTimer(automaton int, e Effect, running bool) {
	switch {
	case !s.Narrating:
	case e.Op == SetTimer && running:
		s.note(step.TimerRestarted, automaton, Nobody, e.Value).Delay = e.Delay
	case e.Op == SetTimer:
		s.note(step.TimerSet, automaton, Nobody, e.Value).Delay = e.Delay
	case running:
		s.note(step.TimerCancelled, automaton, Nobody, e.Value)
	}
}

// Note records a call or an output.
func (s *Step) Note(kind step.NoteKind, automaton int, v *Value) {
	if s.Narrating {
		s.note(kind, automaton, Nobody, v)
	}
}

func (s *Step) note(kind step.NoteKind, automaton, peer int, v *Value) *step.Note {
	s.Notes = append(s.Notes, step.Note{
		Kind: kind, Node: s.System.Name(automaton), Peer: s.System.Name(peer),
		Text: v.Text(s.System), Value: v.Get(), With: s.messages.enclosed,
	})
	s.messages.enclosed = nil
	return &s.Notes[len(s.Notes)-1]
}

// Notef records a note that is only words, such as a line of a log.
func (s *Step) Notef(kind step.NoteKind, automaton int, format string, args ...any) {
	if s.Narrating {
		s.Notes = append(s.Notes, step.Note{Kind: kind, Node: s.System.Name(automaton), Text: fmt.Sprintf(format, args...)})
	}
}

// Sayf records what an automaton does. The automaton's name is the subject.
func (s *Step) Sayf(automaton int, format string, args ...any) {
	s.Notef(step.Did, automaton, format, args...)
}

// Send records that a new message sets out, and returns the value to put on the
// link. The kind is Sent, Relayed or Returned.
func (s *Step) Send(kind step.NoteKind, from, to int, v *Value) *Value {
	if !s.Narrating {
		return v
	}
	l := &s.messages
	if l.flying == nil {
		l.flying = map[*Value]*tracked{}
	}
	v = s.Original(v)
	l.count++
	s.note(kind, from, to, v).Message = l.count
	copied := new(*v)
	l.flying[copied] = &tracked{v, []int{l.count}}
	return copied
}

// Original returns the value that was sent, given one that is in flight.
func (s *Step) Original(v *Value) *Value {
	if s.Narrating && s.messages.flying[v] != nil {
		return s.messages.flying[v].original
	}
	return v
}

// Arrive records that the message v has reached its addressee, which is given it
// as event. The kind is Received or Lost. If stays, it also remains in flight.
func (s *Step) Arrive(kind step.NoteKind, to, from int, v, event *Value, stays bool) {
	if !s.Narrating {
		return
	}
	n := s.note(kind, to, from, event)
	if t := s.messages.flying[v]; stays && t != nil {
		n.Message = t.ids[0]
		n.Stays = true
	} else {
		n.Message = s.messages.take(v)
	}
}

// Lose records that a message will never reach its addressee.
func (s *Step) Lose(to, from int, v *Value) { s.Arrive(step.Lost, to, from, v, v, false) }

// Enclose records that a message ends inside the one that is noted next.
func (s *Step) Enclose(v *Value) {
	if s.Narrating {
		s.messages.enclosed = append(s.messages.enclosed, s.messages.take(v))
	}
}

// Merge records that kept now also stands for an equal message on its link.
func (s *Step) Merge(kept, v *Value) {
	if s.Narrating && kept != v && s.messages.flying[kept] != nil {
		t := s.messages.flying[kept]
		t.ids = append(t.ids, s.messages.take(v))
	}
}

// Absorb records that a message is the same as one that a persistent link already holds.
func (s *Step) Absorb(kept, v *Value) {
	if !s.Narrating || s.messages.flying[kept] == nil {
		return
	}
	id := s.messages.take(v)
	for i := range s.Notes {
		if s.Notes[i].Message == id {
			s.Notes[i].Message = s.messages.flying[kept].ids[0]
		}
	}
}

// Mark appends the place of the next note. It is called before each of a handler's effects.
func (s *Step) Mark(marks []int) []int {
	if s.Narrating {
		return append(marks, len(s.Notes))
	}
	return nil
}

// InCodeOrder sorts the notes on a handler's effects, which start at the marks,
// into the order in which the code made them. Effects of one sort that follow each
// other keep their canonical order, so that ranging over a map tells one story.
func (s *Step) InCodeOrder(effects []Effect, marks []int) {
	if len(marks) < 2 {
		return
	}
	indexes := make([]int, len(effects))
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(effects[a].Order, effects[b].Order) })
	marks = append(marks, len(s.Notes))
	var sorted []step.Note
	for len(indexes) > 0 {
		alike := 1
		for alike < len(indexes) && effects[indexes[alike]].Op == effects[indexes[0]].Op {
			alike++
		}
		slices.Sort(indexes[:alike])
		for _, i := range indexes[:alike] {
			sorted = append(sorted, s.Notes[marks[i]:marks[i+1]]...)
		}
		indexes = indexes[alike:]
	}
	copy(s.Notes[marks[0]:], sorted)
}
