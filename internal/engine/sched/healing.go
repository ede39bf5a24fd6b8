package sched

import (
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A Healing says what a healed run does with the steps that fairness leaves open.
type Healing struct {
	// quiet says that clients make no more requests.
	quiet bool
	// impartial concerns steps that are fair only while their own node's wait is
	// judged, such as the return of a host that waits. An impartial run takes none
	// of them. It does not judge the nodes that need one, and they may hold up the rest.
	impartial bool
	// roundsFirst looks for a fair cycle before the random steps, which would leave it.
	roundsFirst bool
	rounds      rounds
}

func drawHealing(r *Run) Healing {
	rng := r.Rand
	h := Healing{quiet: chance(rng, 2, 5), impartial: chance(rng, 1, 2), roundsFirst: chance(rng, 3, 4)}
	h.rounds = rounds{moving: chance(rng, 1, 2), order: rng.Uint64(), answer: rng.IntN(2)}
	deliveries := []delivery{inTurn, atOnce, loseOld}
	if r.delivered != nil {
		deliveries = []delivery{inTurn, loseOld, repeatOld, repeatOld, repeatOld}
	}
	h.rounds.delivery = deliveries[rng.IntN(len(deliveries))]
	return h
}

// Variants lists healings that may lead to the same cycle as h or to a simpler one, the simplest first.
func (h Healing) Variants() (variants []Healing) {
	for _, quiet := range []bool{true, false} {
		for _, impartial := range []bool{false, true} {
			for _, d := range slices.Compact([]delivery{inTurn, h.rounds.delivery, atOnce}) {
				variant := Healing{quiet: quiet, impartial: impartial, rounds: h.rounds}
				variant.rounds.delivery = d
				variants = append(variants, variant)
			}
		}
	}
	return variants
}

// fairSteps is the filter of a healed run. It keeps the fair steps, and of the
// optional ones the deliveries and requests. It also notices the goals that are reached.
type fairSteps struct {
	Healing
	focus focus
}

func (f *fairSteps) Keep(r *Run, automaton int, labels []semantics.Label) []semantics.Label {
	state := r.World.Automata[automaton]
	pace := r.goals.property.Pace
	fairOnlyForWaiter := func(label semantics.Label) bool {
		return pace(state, label, true) == step.Fair && pace(state, label, false) != step.Fair
	}
	waiter := false
	for _, goal := range r.goals.byWaiter[automaton] {
		r.goals.track(r, goal)
		if f.impartial && r.goals.pending[goal] && slices.ContainsFunc(labels, fairOnlyForWaiter) {
			r.goals.dismiss(goal)
		}
		waiter = waiter || r.goals.pending[goal]
	}
	return slices.DeleteFunc(labels, func(label semantics.Label) bool {
		switch pace(state, label, waiter) {
		case step.Fair:
			return false
		case step.Optional:
			return label.Kind != step.Deliver && (label.Kind != step.Request || f.quiet || !f.focus.includes(r, automaton))
		default:
			return true
		}
	})
}

// startHealing stops the faults, and reports whether any goal is pending.
func (r *Run) startHealing(h Healing, f focus) bool {
	r.goals.heal(r)
	if r.goals.waiting == 0 {
		return false
	}
	r.filters = append(r.filters[:0], &fairSteps{h, f})
	r.chooser = uniform{}
	r.delaying = false
	r.refreshAll()
	return true
}

// heal makes the healed phase, which goes on until each pending goal is reached.
func (r *Run) heal(h Healing, f focus) {
	if r.goals.liveness == nil || r.summary.Halted {
		return
	}
	if r.startHealing(h, f) {
		r.awaitGoals(h)
	}
	r.summary.Scores[r.goals.index].Judged = !r.summary.Halted
}

// patience is a number of steps in which some goal should be reached.
func (r *Run) patience() int { return 250 + 25*len(r.World.Automata) }

// awaitGoals reports a failure if it finds a fair cycle, or if no way of going on ends a stall.
func (r *Run) awaitGoals(h Healing) {
	if h.roundsFirst && r.settlesInRounds(h, r.patience()) || r.settlesAtRandom(r.patience()) {
		return
	}
	stalled := r.Steps()
	h.rounds.moving = false
	for _, d := range []delivery{atOnce, inTurn} {
		h.rounds.delivery = d
		if r.settlesInRounds(h, 6*r.patience()) {
			return
		}
	}
	if !r.settlesAtRandom(8 * r.patience()) {
		// The steps after the first stall add nothing to the story, and their states can be large.
		r.fail(Failure{Property: r.goals.property.Name, Schedule: r.schedule(stalled), Suspected: true, Healing: h})
	}
}

// settled reports whether there is nothing more to wait for.
func (r *Run) settled() bool { return r.goals.waiting == 0 || r.summary.Halted }

// settlesAtRandom takes random steps until the run is settled, or until a stall outlasts the patience.
func (r *Run) settlesAtRandom(patience int) bool {
	calm := &weights{}
	for kind := range calm.byKind {
		calm.byKind[kind] = 1
	}
	calm.byKind[step.Timer] = 0.05 // timers are slow in a system without faults
	strategy := &orUniform{calm}
	for stall := newStall(r); !r.settled() && stall.length(r) < patience && r.advance(strategy, 1); {
		if r.Steps()%len(r.World.Automata) == 0 { // a step of another automaton may be what ends a wait
			r.goals.trackAll(r)
		}
	}
	r.goals.trackAll(r)
	return r.settled()
}

// settlesInRounds takes steps in rounds until the run is settled or is shown to starve.
func (r *Run) settlesInRounds(h Healing, patience int) bool {
	lasso, found := h.rounds.findLasso(r, patience, false)
	if !found {
		return r.settled()
	}
	name := r.goals.property.Name
	if !semantics.Judge(r.base.WorldFor(name), name, lasso, func() { r.proceed(1) }).Violated {
		return false
	}
	r.fail(Failure{Property: name, Schedule: lasso, Healing: h})
	return true
}

// Lasso plays a stem, heals the run, and takes steps in rounds until a state
// repeats while a goal of the scheduler's one property is pending. The cycle is
// usually fair, but the caller must have it judged.
func (s *Scheduler) Lasso(stem semantics.Schedule, h Healing) (lasso semantics.Schedule, found bool) {
	r := s.run
	defect := semantics.Catch(func() {
		r.reset(0)
		r.follow(stem, false)
		if r.startHealing(h, unfocused) {
			lasso, found = h.rounds.findLasso(r, 2*r.patience(), true)
		}
	})
	return lasso, found && defect == nil
}
