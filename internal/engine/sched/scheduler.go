// Package sched makes random runs of a system of handlers.
//
// A run has two phases. In the fault phase a [Strategy] picks each step, and
// faults are injected. In the healed phase faults have stopped, and every goal
// that is pending must be reached. A run depends only on its seed and its number.
//
// docs/scheduler.md describes the strategies, and how to add one.
package sched

import (
	"math/rand/v2"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A Strategy picks the steps of a run. Most strategies hold another, and leave to
// it the steps on which they have no opinion. All randomness must come from [Run.Rand].
type Strategy interface {
	// Pick returns a task that the run allows now, or false if it has none.
	Pick(*Run) (semantics.Task, bool)
}

// A Filter hides some enabled steps from every strategy.
type Filter interface {
	// Keep returns those of an automaton's labels that may be picked. It may reuse the slice.
	Keep(r *Run, automaton int, labels []semantics.Label) []semantics.Label
}

// A Chooser answers the calls of Choose in handlers.
type Chooser interface {
	// Choose returns a number below n.
	Choose(r *Run, n int) int
}

// Options adjust a scheduler. The zero value runs live objects under the default strategies.
type Options struct {
	// Runner runs the handlers. If it is nil, they change live objects in place.
	Runner semantics.Runner
	// Strategy, if set, picks every step of the fault phase.
	Strategy Strategy
	// BySteps says that the effort is counted in steps and not in runs. Most runs are then short.
	BySteps bool
	// FailFast ends a run at its first failure.
	FailFast bool
	// Proceed is called before each piece of work, with its cost in steps. A run ends when it returns false.
	Proceed func(cost int) bool
}

// A Summary is what one run found.
type Summary struct {
	Steps  int64
	Events [step.NumKinds]int64
	// Scores has an entry for each property.
	Scores   []Score
	Failures []Failure
	// Halted says that the run was stopped before its end.
	Halted bool
}

// A Failure is a run that breaks a property, or is suspected to.
type Failure struct {
	Property string
	Schedule semantics.Schedule
	// Suspected says that a wait was long, but no fair cycle shows that it is endless.
	Suspected bool
	// Healing is how the healed phase came to the cycle, if there is one.
	Healing Healing
	// Defect is set if the property is [semantics.WellBehaved].
	Defect *semantics.Defect
}

// A Scheduler makes runs of one system, one after another, on one goroutine.
type Scheduler struct {
	run    *Run
	source rand.PCG
	swarm  swarm
}

// New returns a scheduler whose runs judge the given properties of the system.
func New(sys *semantics.System, properties []semantics.Property, o Options) *Scheduler {
	s := &Scheduler{run: newRun(sys, properties, o)}
	s.run.Rand = rand.New(&s.source)
	return s
}

// Play makes the run with the given number.
func (s *Scheduler) Play(seed uint64, number int) *Summary { return s.play(seed, number, s.run.start) }

// Continue is like [Scheduler.Play], but the run first follows a schedule, as [Scheduler.Follow] does.
// In half of the runs the clients make other calls, since what a bug does to a read may show only with a write.
func (s *Scheduler) Continue(schedule semantics.Schedule, seed uint64, number int) *Summary {
	return s.play(seed, number, func() { s.run.follow(schedule, chance(s.run.Rand, 1, 2)) })
}

func (s *Scheduler) play(seed uint64, number int, start func()) *Summary {
	r := s.run
	s.source.Seed(seed, uint64(number))
	return r.summarize(func() {
		r.reset(number)
		s.swarm.prepare(r, number)
		start()
		s.swarm.play(r, number)
		r.judge(true)
		r.heal(drawHealing(r), s.swarm.focus)
	})
}

// Schedule names the first steps of the last run.
func (s *Scheduler) Schedule(steps int) semantics.Schedule {
	return s.run.schedule(min(steps, s.run.Steps()))
}
