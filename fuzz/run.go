package fuzz

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/roamcheck/roamcheck/internal/automata"
)

// A run plays random schedules of one system, one after another.
type run struct {
	base, sys *automata.System
	live      *automata.Live
	memo      *automata.Memo // nil to run live objects
	maxWork   int            // of the memo, or 0
	hasty     bool           // a run ends at its first failure
	halt      *atomic.Bool
	pulse     *pulse

	rng     *rand.Rand
	chooser func(int) int // choose, bound once
	world   *automata.World
	swarm
	focus
	habits
	overtaking
	tempo   float64 // the usual weight of a timer. It lasts, since a few hasty timers can spoil a whole run
	shapes  census
	pools   pools
	log     []logged
	choices []int
	booted  int // how many of the choices were made at the start

	shares  [][]int // by property and part: what it weighs
	totals  []int   // by property
	outcome *outcome
	liveness
}

type logged struct {
	task automata.Task
	end  int // of its choices
}

// An outcome is what one run found. It depends on nothing but the seed.
type outcome struct {
	steps    int64
	events   [automata.NumKinds]int64
	scores   []score // by property
	failures []failure
	halted   bool
}

type score struct {
	outside, unsure, judged bool
	highest, at             int
}

// A failure is a run that breaks a property, or is suspected to.
type failure struct {
	property  string
	run       automata.Schedule
	suspected bool
	fault     *automata.Fault
}

func newRun(base *automata.System, properties []automata.Property, halt *atomic.Bool) *run {
	r := &run{base: base, sys: base.Watching(properties), halt: halt, pulse: &pulse{}, totals: make([]int, len(properties))}
	r.live, r.focus, r.chooser = automata.NewLive(r.sys), newFocus(r.sys), r.choose
	for range properties {
		r.shares = append(r.shares, make([]int, len(r.sys.Members)))
	}
	return r
}

// play makes the run with the given number: a fault phase, then a healed one.
func (r *run) play(seed uint64, number int) *outcome {
	r.rng = rand.New(rand.NewPCG(seed, uint64(number)))
	r.drawWidth()
	r.drawHabits()
	return r.outcomeOf(func() {
		r.boot(number, r.chooser)
		r.stir(number)
		r.measure(true)
		r.manner = manner{quiet: r.rng.IntN(5) < 2, impartial: r.rng.IntN(2) == 0, restless: r.rng.IntN(4) == 0}
		r.awaitGoals()
	})
}

// outcomeOf makes a run, which a fault in the user's code ends.
func (r *run) outcomeOf(play func()) *outcome {
	if fault := automata.Catch(play); fault != nil {
		r.fail(failure{property: automata.WellBehaved, fault: fault})
	}
	r.outcome.steps = int64(len(r.log))
	return r.outcome
}

func (r *run) boot(number int, choose func(int) int) {
	r.log, r.choices, r.booted = r.log[:0], r.choices[:0], 0
	r.outcome = &outcome{scores: slices.Repeat([]score{{highest: math.MinInt}}, len(r.totals))}
	var runner automata.Runner = r.memo
	if r.memo == nil {
		runner = r.live
	}
	r.chooseGoals(number)
	r.world = automata.NewWorld(r.sys, runner)
	fault := r.world.Boot(choose)
	if r.choices, r.booted = append(r.choices, r.world.Choices...), len(r.world.Choices); fault != nil {
		panic(fault)
	}
	r.calmDown()
	r.shapes = census{}
	r.pools.reset(len(r.sys.Members))
	for part := range r.world.Parts {
		r.refresh(part)
	}
	r.measure(false)
}

func (r *run) halted() bool {
	r.outcome.halted = r.outcome.halted || r.halt.Load() || r.maxWork > 0 && r.memo.Work > r.maxWork ||
		r.hasty && len(r.outcome.failures) > 0
	return r.outcome.halted
}

// step takes one random step, or returns false if there is none to take.
func (r *run) step() bool {
	t, ok := r.pick()
	if !ok || r.halted() {
		return false
	}
	if r.do(t, r.chooser); r.rushing == 0 {
		r.mayRush(t.Kind)
	}
	return true
}

// steps takes n random steps, or returns false if it cannot.
func (r *run) steps(n int) bool {
	for n > 0 && r.step() {
		n--
	}
	return n == 0
}

func (r *run) last() *automata.Task { return &r.log[len(r.log)-1].task }

// do takes a step, and judges the new state. It panics with any fault.
func (r *run) do(t automata.Task, choose func(int) int) {
	const stepsPerBeat = 8 // an atomic write would be a good part of a step's cost
	if len(r.log)%stepsPerBeat == 0 {
		r.pulse.beats.Add(stepsPerBeat)
	}
	fault := r.world.Do(t, choose)
	if len(r.world.Choices) > 0 {
		r.choices = append(r.choices, r.world.Choices...)
	}
	r.log = append(r.log, logged{t, len(r.choices)})
	if r.outcome.events[t.Kind]++; fault != nil {
		panic(fault)
	}
	r.refresh(t.Part)
	for _, h := range r.world.Step.Handed {
		r.refresh(h.To)
	}
	r.measure(false)
}

// refresh takes in the new state of a part.
func (r *run) refresh(part int) {
	state := r.world.Parts[part]
	for i := range r.sys.Properties {
		if p := &r.sys.Properties[i]; p.Weighs(part) && !p.Final {
			share := p.Weigh(state)
			r.totals[i] += share - r.shares[i][part]
			r.shares[i][part] = share
		}
	}
	if part < len(r.base.Members) { // the rest are budgets and monitors
		r.offer(part)
	}
}

// offer puts in the pools those actions of a part that the run may take now.
func (r *run) offer(part int) {
	actions := r.world.Parts[part].Enabled(r.pools.actions[part][:0])
	if r.healed {
		actions = r.calm(part, actions)
	} else if r.width != wide {
		actions = r.narrow(part, actions)
	}
	for i := range r.delayed {
		if d := &r.delayed[i]; d.Part == part {
			actions = r.withhold(d, actions)
		}
	}
	r.pools.set(part, actions)
}

// measure judges the state: for most properties at every step, and for the final ones once.
func (r *run) measure(final bool) {
	for i := range r.sys.Properties {
		p, s := &r.sys.Properties[i], &r.outcome.scores[i]
		if p.Final != final || p.Form == automata.LeadsTo || s.outside {
			continue
		}
		measure := r.totals[i]
		if p.Read != nil || final {
			measure = p.Measure(r.world.Parts)
		}
		if measure > s.highest {
			s.highest, s.at = measure, len(r.log)
		}
		s.judged, s.unsure = true, s.unsure || measure == automata.Unsure
		if s.outside = p.Outside(measure); s.outside && p.Form != automata.Sometimes {
			r.fail(failure{property: p.Name})
		}
	}
	if r.global != nil {
		r.trackGlobalGoals()
	}
}

// fail records a failure that the run so far shows.
func (r *run) fail(f failure) {
	f.run = r.schedule(len(r.log))
	r.outcome.failures = append(r.outcome.failures, f)
}

// schedule names the first steps of the run.
func (r *run) schedule(steps int) automata.Schedule {
	run := automata.Schedule{Boot: slices.Clone(r.choices[:r.booted]), Loop: automata.NoLoop}
	start := r.booted
	for _, l := range r.log[:steps] {
		run.Events, start = append(run.Events, r.sys.Event(l.task, r.choices[start:l.end])), l.end
	}
	return run
}
