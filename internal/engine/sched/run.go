package sched

import (
	"math/rand/v2"
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A Run is one execution of a system, as strategies see it. A scheduler uses the
// same Run again and again, so nothing that outlives reset may affect a step.
type Run struct {
	Rand *rand.Rand
	// World is the present state. Its Step describes the last step.
	World *semantics.World

	options Options
	base    *semantics.System
	system  *semantics.System // base, with its budgets and monitors
	groups  groups

	filters []Filter
	chooser Chooser
	choose  func(n int) int // asks the chooser; it is made once, so that a step allocates no closure
	// pickCrash, unless it is nil, may turn any step into a crash in the middle of it.
	pickCrash semantics.CrashPicker
	enabled   enabledSet
	// heldBack lists the automata with a step that is hidden until the next one, because of a restriction.
	heldBack []int
	reads    reads
	// delaying says that a filter hides steps only for a while. A strategy may then
	// decline to pick, and some of those steps come back.
	delaying bool

	log         []entry
	choices     []int // of the boot and of all steps, in order
	bootChoices int
	// delivered holds the deliveries so far, if the links are persistent. Such a link
	// keeps the first of equal messages, so a task's pointer identifies its message.
	delivered map[semantics.Task]bool

	terms   terms
	goals   goals
	summary *Summary
}

// An entry is a step that was taken.
type entry struct {
	task       semantics.Task
	choicesEnd int
}

func newRun(base *semantics.System, properties []semantics.Property, o Options) *Run {
	r := &Run{options: o, base: base, system: base.Watching(properties)}
	if o.Runner == nil {
		r.options.Runner = semantics.NewLive(r.system)
	}
	if spec.Discipline(base.Discipline) == spec.Persistent {
		r.delivered = map[semantics.Task]bool{}
	}
	r.groups = newGroups(r.system)
	r.enabled = newEnabledSet(len(base.Members))
	r.terms = newTerms(r.system)
	r.goals = newGoals(r.system)
	r.choose = func(n int) int { return r.chooser.Choose(r, n) }
	return r
}

// Steps returns how many steps the run has taken.
func (r *Run) Steps() int { return len(r.log) }

// Last returns the last step. There must be one.
func (r *Run) Last() semantics.Task { return r.log[len(r.log)-1].task }

// Labels returns what an automaton can do and no filter hides. [Run.Allows] has the last word on each.
func (r *Run) Labels(automaton int) []semantics.Label {
	if automaton >= len(r.enabled.labels) { // budgets and monitors take no steps
		return nil
	}
	return r.enabled.labels[automaton]
}

// Allows reports whether the budgets and the restrictions let a task happen now.
func (r *Run) Allows(t semantics.Task) bool {
	return !r.World.Spent().Has(t.Kind) && r.system.Allows(r.World.Automata, t)
}

// find returns the first step of an automaton that matches and is allowed.
func (r *Run) find(automaton int, matches func(semantics.Label) bool) (semantics.Task, bool) {
	for _, label := range r.Labels(automaton) {
		t := semantics.Task{Automaton: automaton, Label: label}
		if matches(label) && r.Allows(t) {
			return t, true
		}
	}
	return semantics.Task{}, false
}

// drawAmong draws one of the steps of an automaton that match and are allowed.
func (r *Run) drawAmong(automaton int, matches func(semantics.Label) bool) (t semantics.Task, ok bool) {
	found := 0
	for _, label := range r.Labels(automaton) {
		candidate := semantics.Task{Automaton: automaton, Label: label}
		if !matches(label) || !r.Allows(candidate) {
			continue
		}
		found++
		if chance(r.Rand, 1, found) {
			t = candidate
		}
	}
	return t, found > 0
}

// concerns reports whether a label is about a value, or about a link on which the value must wait its turn.
func (r *Run) concerns(label semantics.Label, v *semantics.Value) bool {
	return label.Head || r.equal(label.Value, v)
}

// equal compares the contents of two values, since whether equal values share an address depends on earlier runs.
func (r *Run) equal(a, b *semantics.Value) bool {
	return a == b || a != nil && b != nil && r.options.Runner.Compare(a, b) == 0
}

// summarize makes a run. A defect in the user's code ends it.
func (r *Run) summarize(play func()) *Summary {
	if defect := semantics.Catch(play); defect != nil {
		r.fail(Failure{Property: semantics.WellBehaved, Schedule: r.schedule(r.Steps()), Defect: defect})
	}
	r.summary.Steps = int64(r.Steps())
	return r.summary
}

// reset forgets the last run.
func (r *Run) reset(number int) {
	r.log = r.log[:0]
	r.choices = r.choices[:0]
	r.bootChoices = 0
	clear(r.delivered)
	r.filters = r.filters[:0]
	r.chooser = uniform{}
	r.pickCrash = nil
	r.delaying = false
	r.heldBack = r.heldBack[:0]
	r.enabled.clear()
	r.goals.reset(number)
	r.summary = &Summary{Scores: newScores(len(r.system.Properties))}
}

// start boots the system at random. It panics with any defect.
func (r *Run) start() {
	r.boot(r.choose, chance(r.Rand, 7, 8)) // or most runs would spend their crashes before the first step
}

// boot starts every automaton. Unless it is calm, a node may crash as it starts.
func (r *Run) boot(choose func(n int) int, calm bool) {
	r.proceed(len(r.system.Members))
	if prefix := r.system.Prefix; prefix != nil {
		r.proceed(len(prefix.Actions))
	}
	if r.World == nil {
		r.World = semantics.NewWorld(r.system, r.options.Runner)
	} else {
		r.World.Reset()
	}
	r.World.Calm = calm
	defect := r.World.Boot(choose)
	r.choices = append(r.choices, r.World.Choices...)
	r.bootChoices = len(r.choices)
	if defect != nil {
		panic(defect)
	}
	r.refreshAll()
	r.judge(false)
}

// proceed reports whether the run may go on to some work, whose cost is counted in steps.
func (r *Run) proceed(cost int) bool {
	if r.options.Proceed != nil && !r.options.Proceed(cost) {
		r.summary.Halted = true
	}
	return !r.summary.Halted
}

// advance lets a strategy take n steps, and reports whether it took them all.
func (r *Run) advance(s Strategy, n int) bool {
	for range n {
		t, ok := s.Pick(r)
		if !ok || !r.take(t, r.choose) {
			return false
		}
	}
	return true
}

// take takes a step and judges the new state, or returns false if the run has halted. It panics with any defect.
func (r *Run) take(t semantics.Task, choose func(n int) int) bool {
	const choicesPerStep = 64 // so that a handler that makes very many uses up the effort
	if !r.proceed(1 + len(r.World.Choices)/choicesPerStep) {
		return false
	}
	defect := r.do(t, choose)
	t = r.World.Last
	if len(r.World.Choices) > 0 {
		r.choices = append(r.choices, r.World.Choices...)
	}
	r.log = append(r.log, entry{t, len(r.choices)})
	r.summary.Events[t.Kind]++
	if r.delivered != nil && t.Kind == step.Deliver {
		r.delivered[t] = true
	}
	if defect != nil {
		panic(defect)
	}
	r.refresh(t.Automaton)
	last := t.Automaton
	for _, posting := range r.World.Step.Posted {
		if posting.To != last && posting.To != t.Automaton { // many messages to one node cost one look at it
			last = posting.To
			r.refresh(last)
		}
	}
	for _, automaton := range r.heldBack {
		r.refilter(automaton)
	}
	r.heldBack = r.heldBack[:0]
	r.judge(false)
	return true
}

// do takes a step, or else a crash in the middle of it, if the run has a picker and that decides so.
func (r *Run) do(t semantics.Task, choose func(n int) int) *semantics.Defect {
	if r.pickCrash != nil && r.mayCrashDuring(t) {
		return r.World.DoOrCrash(t, choose, r.pickCrash)
	}
	return r.World.Do(t, choose)
}

// mayCrashDuring reports whether a step is one of a node that is up, and may crash in the middle of it.
func (r *Run) mayCrashDuring(t semantics.Task) bool {
	if t.Kind == step.NodeRecover || t.Kind == step.NodeStart || r.World.Spent().Has(step.NodeFail) {
		return false
	}
	t.Label = semantics.CrashDuring(t.Label)
	return slices.Contains(r.Labels(t.Automaton), t.Label) && r.Allows(t)
}

// refresh takes in the new state of an automaton.
func (r *Run) refresh(automaton int) {
	if len(r.terms.byAutomaton[automaton]) > 0 {
		r.terms.update(automaton, r.World.Automata[automaton])
	}
	if automaton < len(r.enabled.labels) {
		r.refilter(automaton)
	}
}

func (r *Run) refreshAll() {
	for automaton := range r.World.Automata {
		r.refresh(automaton)
	}
}

// refilter lists an automaton's steps again. A filter that changes its mind must call it.
func (r *Run) refilter(automaton int) {
	labels := r.World.Automata[automaton].Enabled(r.enabled.labels[automaton][:0])
	for _, filter := range r.filters {
		labels = filter.Keep(r, automaton, labels)
	}
	r.enabled.set(automaton, labels)
}

func (r *Run) refilterAll() {
	for automaton := range r.enabled.labels {
		r.refilter(automaton)
	}
}

func (r *Run) fail(f Failure) {
	r.summary.Failures = append(r.summary.Failures, f)
	r.summary.Halted = r.summary.Halted || r.options.FailFast
}

// schedule names the first steps of the run.
func (r *Run) schedule(steps int) semantics.Schedule {
	schedule := semantics.Schedule{Boot: slices.Clone(r.choices[:r.bootChoices]), Loop: semantics.NoLoop}
	start := r.bootChoices
	for _, e := range r.log[:steps] {
		schedule.Actions = append(schedule.Actions, r.system.Action(e.task, r.choices[start:e.choicesEnd]))
		start = e.choicesEnd
	}
	return schedule
}
