package sched

import (
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A freeze stops one node while the others go on, and then lets it act alone on
// what it knew before. That is how a deposed leader or the holder of an expired
// lease does harm. As a filter it stops the node, and as a strategy it wakes it.
type freeze struct {
	node   int
	frozen bool
}

// begin freezes a node that has messages to handle, if there is one, since a busy node has the most to get wrong.
func (f *freeze) begin(r *Run) {
	f.node = r.Rand.IntN(len(r.enabled.labels))
	if count := r.enabled.count(step.Deliver); count > 0 && chance(r.Rand, 7, 8) {
		f.node = r.enabled.task(step.Deliver, r.Rand.IntN(count)).Automaton
	}
	f.frozen = true
	r.refilter(f.node)
}

func (f *freeze) end(r *Run) {
	f.frozen = false
	r.refilter(f.node)
}

func (f *freeze) Keep(_ *Run, automaton int, labels []semantics.Label) []semantics.Label {
	if f.frozen && automaton == f.node {
		return labels[:0]
	}
	return labels
}

// Pick takes only the node's own steps. Most often its client and its timers go
// first, and then it empties one link before it turns to the next.
func (f *freeze) Pick(r *Run) (semantics.Task, bool) {
	var last semantics.Task
	awake := r.Steps() > 0 && r.Last().Automaton == f.node
	if awake {
		last = r.Last()
	}
	if awake && last.Kind == step.Deliver && chance(r.Rand, 7, 8) {
		sameLink := func(label semantics.Label) bool { return label.Kind == step.Deliver && label.Peer == last.Peer }
		if t, ok := f.draw(r, sameLink); ok {
			return t, true
		}
	}
	if !awake && chance(r.Rand, 2, 3) {
		if t, ok := f.draw(r, func(label semantics.Label) bool { return label.Kind != step.Deliver }); ok {
			return t, true
		}
	}
	return f.draw(r, func(semantics.Label) bool { return true })
}

// draw draws among the node's steps that match and are no faults.
func (f *freeze) draw(r *Run, matches func(semantics.Label) bool) (semantics.Task, bool) {
	return r.drawAmong(f.node, func(label semantics.Label) bool { return !semantics.Disturbances.Has(label.Kind) && matches(label) })
}
