package steps

import (
	"encoding/binary"

	"github.com/roamcheck/roamcheck/internal/engine/liveness"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
)

// Mark says how the current state stands to a goal of a property.
func (x *Stepper) Mark(property, goal int) liveness.Mark {
	asked, done := x.goals[property][goal][0], x.goals[property][goal][1]
	switch {
	case x.ask(done, semantics.Nobody, 0).value != 0:
		return liveness.Done
	case x.sys.Properties[property].Goals[goal].Asked == nil || x.ask(asked, semantics.Nobody, 0).value != 0:
		return liveness.Asked
	}
	return liveness.Neither
}

var errTerm = &semantics.Defect{Text: "a property panicked"}

// Measure returns a property's measure of the current state.
func (x *Stepper) Measure(property int) (total int) {
	if x.sys.Properties[property].Read != nil {
		return x.ask(x.measures[property], semantics.Nobody, 0).value
	}
	if !x.hasTerms {
		return 0
	}
	for automaton := range x.rows {
		switch terms := x.row(automaton).terms; terms {
		case zeroTerms:
		case failedTerms:
			panic(errTerm)
		default:
			total += int((*x.table.terms.at(terms))[property])
		}
	}
	return total
}

// termsOf returns the number of what a local state adds to the measure of each property.
func (x *Stepper) termsOf(automaton int, local uint32) uint32 {
	l := &x.table.automata[automaton]
	l.mu.Lock()
	number := l.rows.items[local].terms
	l.mu.Unlock()
	if number != 0 {
		return number
	}
	number = x.computeTerms(automaton, local)
	l.mu.Lock()
	defer l.mu.Unlock()
	if r := &l.rows.items[local]; r.terms == 0 {
		r.terms = number
	}
	return number
}

func (x *Stepper) computeTerms(automaton int, local uint32) uint32 {
	var terms []int64
	inboxRead := &x.view.inboxRead[automaton]
	*inboxRead = false
	defect := semantics.Catch(func() {
		for i := range x.sys.Properties {
			p := &x.sys.Properties[i]
			if !p.HasTerm(automaton) {
				continue
			}
			x.enter(whoOf(i))
			if term := p.Term(x.join(automaton, local, inboxRead)); term != 0 {
				terms = append(terms, make([]int64, len(x.sys.Properties)-len(terms))...)
				terms[i] = int64(term)
			}
		}
	})
	x.leave()
	if *inboxRead {
		*inboxRead = false
		x.readsInbox()
	}
	switch {
	case defect != nil:
		return failedTerms
	case terms == nil:
		return zeroTerms
	}
	name, _ := binary.Append(nil, binary.LittleEndian, terms) // they have a fixed size
	return x.table.terms.number(x.termNumbers, string(name), func() []int64 { return terms })
}
