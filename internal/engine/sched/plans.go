package sched

import (
	"math"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A plan is one way to make the fault phase of a run. The numbers in this file
// were tuned with make mutants, and on the bugs that docs/trust.md names.
type plan struct {
	// play takes the steps of the run with the given number.
	play func(s *swarm, r *Run, number int)
	// byRuns and bySteps are how many runs of a hundred follow the plan, in a
	// campaign whose effort is counted in runs or in steps. Short runs are cheap only in the latter.
	byRuns, bySteps int
	mayBeBiased     bool
}

var plans = []plan{
	{play: (*swarm).playStretches, byRuns: 46, bySteps: 13, mayBeBiased: true},
	brief,
	{play: (*swarm).playReordering, byRuns: 20, bySteps: 15},
	{play: (*swarm).playPartitions, byRuns: 6, bySteps: 4},
	{play: (*swarm).playFreezes, byRuns: 10, bySteps: 9},
	{play: (*swarm).playCascades, byRuns: 18, bySteps: 20},
}

var brief = plan{play: (*swarm).playBriefly, byRuns: 0, bySteps: 39, mayBeBiased: true}

// custom is the plan of a scheduler that was given a strategy.
var custom = plan{play: func(s *swarm, r *Run, number int) { r.advance(r.options.Strategy, s.length(r, number)) }}

// Shallow bugs are the common ones, so under an effort in steps, half of the first runs are brief whatever the shares say.
const firstRuns = 3000

func drawPlan(r *Run, number int) *plan {
	if r.options.Strategy != nil {
		return &custom
	}
	if r.options.BySteps && number < firstRuns && chance(r.Rand, 1, 2) {
		return &brief
	}
	left := r.Rand.IntN(100)
	for i := 0; ; i++ {
		if r.options.BySteps {
			left -= plans[i].bySteps
		} else {
			left -= plans[i].byRuns
		}
		if left < 0 {
			return &plans[i]
		}
	}
}

// length draws the length of a long run. The first runs of a campaign are shorter, since shallow bugs are the common ones.
func (s *swarm) length(r *Run, number int) int { return s.span(r, 0.15, min(3+float64(number)/4, 10)) }

// playStretches makes a long run, with new settings every so often.
func (s *swarm) playStretches(r *Run, number int) {
	end := r.Steps() + s.length(r, number)
	timer := s.timerWeight(r) // it lasts, since a few hasty timers can spoil a whole run
	for going := true; going && r.Steps() < end; {
		s.drawStretch(r, timer, anyRates(r))
		going = r.advance(s.chain(r), min(1+s.span(r, 0.01, 0.4), end-r.Steps()))
	}
	if chance(r.Rand, 1, 3) { // most uniform steps are faults, so many are in force when the run is healed
		r.advance(Uniform(), int(logUniform(r.Rand, 2, s.scale/10)))
	}
}

// playBriefly makes a very short run. It is healed while its first requests are still under way.
func (s *swarm) playBriefly(r *Run, _ int) {
	s.drawStretch(r, s.timerWeight(r), anyRates(r))
	r.advance(s.chain(r), int(logUniform(r.Rand, 6, 0.3*s.scale)))
}

// playReordering makes a short run in which clients are eager, many messages are
// late, and faults are few and brief. Old messages then meet restarted nodes.
func (s *swarm) playReordering(r *Run, _ int) {
	s.calm(logUniform(r.Rand, 0.004, 0.05))
	s.weights.byKind[step.Request] = 2
	for kinds := repairs; kinds != 0; kinds &= kinds - 1 {
		s.weights.byKind[kinds.First()] = 8
	}
	s.faults.local = true
	s.faults.enable(r.Rand, r.system.Faults&^semantics.KindsOf(step.Drop), rateRange{0.004, 0.016}) // a late message is as good as lost
	s.delays.onlyMessages = true
	s.delays.rate = newCountdown(r.Rand, 3)
	r.advance(s.chain(r), s.span(r, 0.4, 1))
}

// playPartitions takes steps under one partition after another, and then under none.
func (s *swarm) playPartitions(r *Run, _ int) {
	r.filters = append(r.filters, &s.partition)
	for range 2 + r.Rand.IntN(8) {
		s.partition.draw(r)
		var rates rateRange
		if chance(r.Rand, 1, 3) {
			rates = rateRange{0.004, 0.05}
		}
		s.drawStretch(r, logUniform(r.Rand, 0.01, 0.3), rates)
		s.weights.byKind[step.Request] = logUniform(r.Rand, 0.1, 2)
		before := r.Steps()
		r.advance(s.chain(r), s.span(r, 0.03, 0.25))
		if r.Steps() == before { // the system may have nothing left to do
			break
		}
	}
	s.partition.end(r)
	s.drawStretch(r, 0.01, anyRates(r))
	r.advance(s.chain(r), s.span(r, 0.03, 0.25))
}

// playFreezes freezes a node in the middle of busy traffic, lets the others get
// on without it, and wakes it. It does that up to three times.
func (s *swarm) playFreezes(r *Run, _ int) {
	s.freeze = freeze{}
	r.filters = append(r.filters, &s.freeze)
	for range 1 + r.Rand.IntN(3) {
		s.bias = bias{until: math.MaxInt} // so that some timers, such as retries, are hasty and others are not
		s.calm(logUniform(r.Rand, 0.2, 2))
		s.weights.byKind[step.Request] = logUniform(r.Rand, 0.1, 1)
		if !r.advance(s.chain(r), s.span(r, 0.05, 0.2)) {
			return
		}

		s.freeze.begin(r)
		s.bias = bias{}
		s.calm(logUniform(r.Rand, 0.005, 0.1))
		s.weights.byKind[step.Request] = logUniform(r.Rand, 0.02, 0.5)
		r.advance(s.chain(r), s.span(r, 0.1, 0.3))

		s.freeze.end(r)
		r.advance(&s.freeze, int(logUniform(r.Rand, 4, 16)))
	}
}

// playCascades makes a run in which one thing happens at a time, and reaches only some nodes.
func (s *swarm) playCascades(r *Run, _ int) {
	s.calm(0)
	s.weights.perKind = true // or the late messages, which pile up, would crowd out all else
	s.weights.byKind[step.Deliver] = logUniform(r.Rand, 0.05, 2)
	s.weights.byKind[step.Request] = logUniform(r.Rand, 0.5, 8)
	s.weights.byKind[step.Timer] = logUniform(r.Rand, 0.05, 2)
	for kinds := repairs; kinds != 0; kinds &= kinds - 1 {
		s.weights.byKind[kinds.First()] = logUniform(r.Rand, 0.5, 16)
	}
	if chance(r.Rand, 3, 4) {
		s.faults.local = true
		s.faults.enable(r.Rand, r.system.Faults&^semantics.KindsOf(step.Drop), rateRange{0.01, 0.1})
	}
	s.cascades.draw(r)
	s.cascades.faults = &s.faults
	s.cascades.next = &s.weights
	s.total.next = &s.cascades
	r.advance(&s.total, s.span(r, 0.4, 2))
}

// timerWeight draws the usual weight of a timer. Under a bias it is high, since the bias holds some timers back.
func (s *swarm) timerWeight(r *Run) float64 {
	if s.bias.until > 0 {
		return logUniform(r.Rand, 0.1, 2)
	}
	return logUniform(r.Rand, 0.002, 0.4)
}

// anyRates draws how many faults a stretch has: most often some, and else none or very many.
func anyRates(r *Run) rateRange {
	ranges := [...]rateRange{{}, {}, {0.002, 0.2}, {0.002, 0.2}, {0.002, 0.2}, {0.1, 0.5}}
	return ranges[r.Rand.IntN(len(ranges))]
}

// drawStretch draws the settings of one stretch of a run.
func (s *swarm) drawStretch(r *Run, timer float64, rates rateRange) {
	s.calm(timer)
	if chance(r.Rand, 1, 3) { // under a light load, queues empty
		s.weights.byKind[step.Request] = logUniform(r.Rand, 0.002, 0.2) / float64(len(r.system.Members))
	}
	s.faults.enable(r.Rand, r.system.Faults, rates)
	s.faults.local = chance(r.Rand, 3, 4)
	if chance(r.Rand, 1, 2) {
		s.faults.rarity = &s.rarity
	}
	if chance(r.Rand, 3, 4) {
		s.delays.rate = newCountdown(r.Rand, logUniform(r.Rand, 3, 40))
	}
	s.bursts.afterFault = newCountdown(r.Rand, 2)
	if chance(r.Rand, 1, 2) {
		s.bursts.afterStep = newCountdown(r.Rand, logUniform(r.Rand, 3, 50))
	}
}
