package sched

import (
	"slices"

	"github.com/roamcheck/roamcheck/spec/step"
)

// A swarm makes the fault phase. As in swarm testing, it draws which strategies a
// run uses, and their settings, from the run's seed: runs that differ in kind find
// more than average ones.
//
// The strategies are fields, so that starting a run allocates none.
type swarm struct {
	plan *plan
	// scale is a number of steps in which every automaton can do a few things.
	scale float64

	focus     focus
	partition partition
	freeze    freeze
	weights   weights
	faults    faults
	rarity    rarity
	bias      bias
	delays    delays
	bursts    bursts
	cascades  cascades
	total     orUniform

	crashPoints crashPoints
	restarts    restarts
}

// prepare draws what lasts for a whole run, and must be in force when it boots.
func (s *swarm) prepare(r *Run, number int) {
	s.plan = drawPlan(r, number)
	s.focus = unfocused
	if s.plan != &custom && slices.Max(r.groups.sizes) > widestFocus && chance(r.Rand, 1, 2) {
		s.focus = focus{width: int(logUniform(r.Rand, 2, widestFocus+1)), firstAnswer: r.Rand.IntN(1 << 30)}
		r.filters = append(r.filters, &s.focus)
		r.chooser = &s.focus
	}
	s.scale = 40
	for automaton := range r.system.Members {
		s.scale += 10
		if s.focus.includes(r, automaton) {
			s.scale += 10
		}
	}
	s.bias = bias{}
	if s.plan.mayBeBiased && s.focus == unfocused && chance(r.Rand, 2, 3) {
		s.bias = bias{until: s.span(r, 0.1, 2), answer: r.Rand.IntN(1 << 30)}
		r.chooser = &s.bias
	}
	s.rarity.reset()
	s.delays.active = s.delays.active[:0]
	s.delays.concerned = 0
	s.bursts.left = 0
	r.filters = append(r.filters, &s.delays)
}

// play takes the steps of the fault phase.
func (s *swarm) play(r *Run, number int) {
	s.restarts.rate = 0
	if s.plan != &custom && r.system.Faults.Has(step.NodeFail) {
		s.drawCrashes(r)
	}
	s.plan.play(s, r, number)
	r.pickCrash = nil
}

// drawCrashes gives half the runs crash points, and a quarter restarts. Any run may have other crashes too.
func (s *swarm) drawCrashes(r *Run) {
	switch r.Rand.IntN(4) {
	case 0, 1:
		s.crashPoints.draw(r)
		r.pickCrash = s.crashPoints.pick
	case 2:
		s.restarts.draw(r)
	}
}

// span draws a number of steps between two multiples of the scale.
func (s *swarm) span(r *Run, low, high float64) int {
	return int(s.scale * logUniform(r.Rand, low, high))
}

// calm resets the strategies to deliver messages with the weight 1, inject no fault, and start no delay or burst.
func (s *swarm) calm(timer float64) {
	s.weights = weights{timer: timer}
	s.weights.byKind[step.Deliver] = 1
	s.faults = faults{restarts: &s.restarts}
	s.delays.onlyMessages = false
	s.delays.rate = countdown{}
	s.bursts.afterFault = countdown{}
	s.bursts.afterStep = countdown{}
}

// chain joins the strategies, from the last to be asked to the first.
func (s *swarm) chain(r *Run) Strategy {
	s.faults.next = &s.weights
	s.delays.next = &s.faults
	if r.Steps() < s.bias.until {
		s.bias.next = &s.faults
		s.delays.next = &s.bias
	}
	s.delays.scale = s.scale
	s.bursts.next = &s.delays
	s.total.next = &s.bursts
	return &s.total
}
