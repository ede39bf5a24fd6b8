package sched

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// delays is the strategy that now and then delays a step instead of taking it.
// Under weights alone, a message is seldom overtaken by a long chain of others.
// It must also be one of the run's filters.
type delays struct {
	next Strategy
	rate countdown
	// scale is the length of a long delay, in steps.
	scale float64
	// onlyMessages delays only single messages, but many at once.
	onlyMessages bool
	active       []delay // the soonest to end comes first
	// concerned has the bit of each automaton that may have a delay, so that the others need no look through the list.
	concerned uint64
}

// A delay hides a step, alone or with others like it.
type delay struct {
	semantics.Task
	extent extent
	until  int
}

type extent int

const (
	oneStep extent = iota
	wholeLink
	wholeKind // such as all deliveries, so that a node acts on what it last knew
	wholeAutomaton
)

var extents = []extent{oneStep, oneStep, wholeLink, wholeKind, wholeKind, wholeAutomaton}

const (
	mostDelays          = 3
	mostDelayedMessages = 16
)

func (d *delays) Pick(r *Run) (semantics.Task, bool) {
	for len(d.active) > 0 && d.active[0].until <= r.Steps() {
		d.endFirst(r)
	}
	for {
		t, ok := d.next.Pick(r)
		switch {
		case !ok && len(d.active) > 0:
			d.endFirst(r)
		case ok && r.enabled.size > 1 && d.hasRoomFor(t) && d.rate.fires(r.Rand):
			d.begin(r, t)
		default:
			return t, ok
		}
	}
}

func (d *delays) hasRoomFor(t semantics.Task) bool {
	if d.onlyMessages {
		return t.Kind == step.Deliver && len(d.active) < mostDelayedMessages
	}
	return !semantics.Disturbances.Has(t.Kind) && len(d.active) < mostDelays
}

func (d *delays) begin(r *Run, t semantics.Task) {
	added := delay{Task: t, until: r.Steps()}
	if d.onlyMessages {
		added.until += int(d.scale * logUniform(r.Rand, 0.06, 0.5))
	} else {
		added.until += int(logUniform(r.Rand, 8, d.scale))
		added.extent = extents[r.Rand.IntN(len(extents))]
	}
	i, _ := slices.BinarySearchFunc(d.active, added.until, func(other delay, until int) int { return other.until - until })
	d.active = slices.Insert(d.active, i, added)
	d.concerned |= bitOf(t.Automaton)
	r.delaying = true
	r.refilter(t.Automaton)
}

func (d *delays) endFirst(r *Run) {
	automaton := d.active[0].Automaton
	d.active = slices.Delete(d.active, 0, 1)
	d.concerned = 0
	for i := range d.active {
		d.concerned |= bitOf(d.active[i].Automaton)
	}
	r.delaying = len(d.active) > 0
	r.refilter(automaton)
}

func bitOf(automaton int) uint64 { return 1 << (uint(automaton) % 64) }

func (d *delays) Keep(r *Run, automaton int, labels []semantics.Label) []semantics.Label {
	if d.concerned&bitOf(automaton) == 0 {
		return labels
	}
	for i := range d.active {
		if active := &d.active[i]; active.Automaton == automaton {
			labels = slices.DeleteFunc(labels, func(label semantics.Label) bool { return active.hides(r, label) })
		}
	}
	return labels
}

func (d *delay) hides(r *Run, label semantics.Label) bool {
	switch d.extent {
	case wholeAutomaton:
		return !semantics.Disturbances.Has(label.Kind)
	case wholeKind:
		return label.Kind == d.Kind
	case wholeLink:
		return label.Kind == d.Kind && label.Peer == d.Peer
	default:
		return label.Kind == d.Kind && label.Peer == d.Peer && r.concerns(label, d.Value)
	}
}
