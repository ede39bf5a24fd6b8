// Package shrink makes a failure short and small, while it breaks the same property.
//
// [List], [Tails] and [Parameters] serve any kind of run. The rest is for
// schedules of handlers. Its work is counted in steps and not in seconds, so a
// failure shrinks to the same trace on every machine.
package shrink

import (
	"github.com/roamcheck/roamcheck/internal/engine/memo"
	"github.com/roamcheck/roamcheck/internal/engine/sched"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/engine/watchdog"
	"github.com/roamcheck/roamcheck/spec"
)

// The efforts, in steps.
const (
	reductionEffort  = 80_000  // to take steps out of one failure, at first
	rivalsEffort     = 200_000 // to find more failures at the smallest size
	comparisonEffort = 300_000 // to take steps out of all those
	polishEffort     = 160_000 // for the shortest of them all
	resizingEffort   = 600_000 // for new runs at all smaller sizes together
	effortPerLead    = 30_000  // for the runs that continue one lead
	effortPerSize    = 60_000  // for new runs at one size, but for the first
)

const (
	runsPerSize      = 5000
	failuresCompared = 12
	// New runs can miss a rare failure at a smaller size. They are tried again if the trace is still long.
	resizingRetries = 2
	longTrace       = 24
)

// A Case is a failure of a system.
type Case struct {
	System   *semantics.System
	Schedule semantics.Schedule
	// Healing is how the scheduler came to the cycle, if there is one.
	Healing sched.Healing
}

func (c Case) length() int { return len(c.Schedule.Actions) }

// A Target says which failures count, and where to look for them.
type Target struct {
	Model    spec.Model
	Property string
	// Seed decides the new runs that are made at smaller sizes.
	Seed uint64
	// Leads are shrunk failures of other properties. One failure often leads to another within a few steps.
	Leads []Case
	// Limits, if set, cut the shrinking short.
	Limits *watchdog.Limits
	// Memo is set if the failure shows only under the checks of that memo. The system then keeps its size.
	Memo *memo.Runner
}

// Shrink works on the steps of a failure, then on the parameters, then on the steps again.
func (t Target) Shrink(found Case) Case {
	return t.watched(found, func(s *shrinker) Case {
		best := s.reduce(found, s.after(reductionEffort))
		if t.Memo == nil {
			best = s.shortestOfSmallest(best)
			for retry := 0; retry < resizingRetries && s.longAndLarge(best); retry++ {
				s.Seed++
				best = s.shortestOfSmallest(best)
			}
			best = s.smallest(best, 0) // with fewer steps, it may need fewer nodes
		}
		return s.fitCapacity(s.reduce(best, s.after(polishEffort)))
	})
}

// Reduce only takes steps out of a failure.
func (t Target) Reduce(found Case) Case {
	return t.watched(found, func(s *shrinker) Case { return s.reduce(found, s.after(reductionEffort)) })
}

// ConfirmSmaller looks for a real failure in a smaller system than that of a
// suspected one. A small system may repeat a state where a large one did not.
func (t Target) ConfirmSmaller(suspected Case) (found Case, confirmed bool) {
	found = t.watched(suspected, func(s *shrinker) Case { return s.smallest(suspected, resizingEffort/2) })
	return found, found.System != suspected.System
}

// A shrinker is one piece of work on a target.
type shrinker struct {
	Target
	sandbox  *watchdog.Sandbox
	spent    int   // effort
	shortest *Case // of those that were confirmed
	// rounded says that the work has gone through a run that exists only because durations are rounded.
	rounded bool
}

// watched returns what some work makes of a failure. The work tries runs and sizes
// that no campaign did, where a handler may never return. The result is then the
// shortest failure so far.
func (t Target) watched(found Case, work func(*shrinker) Case) Case {
	s := &shrinker{Target: t, sandbox: &watchdog.Sandbox{}}
	if t.Memo != nil { // it watches the handlers itself
		return work(s)
	}
	err := s.sandbox.Run(func() { found = work(s) })
	if (err != nil || s.rounded) && s.shortest != nil {
		return *s.shortest
	}
	return found
}

// spend counts some effort, and reports whether the limits allow it.
func (s *shrinker) spend(effort int) bool {
	s.sandbox.Enter()
	s.spent += effort
	return s.Limits.Stopped() == nil
}

// A deadline is the total effort at which some work must stop.
type deadline int

func (s *shrinker) after(effort int) deadline { return deadline(s.spent + effort) }

func (s *shrinker) past(d deadline) bool { return s.after(0) >= d || s.Limits.Stopped() != nil }

// confirm plays what it can of a case, and returns that part if it breaks the property.
func (s *shrinker) confirm(c Case) (Case, bool) {
	loose := c.Schedule
	loose.Loose = true
	s.spend(len(c.System.Members) + 4*len(cycleOf(loose))) // about what it costs to boot, and to judge fairness
	world := memo.WorldFor(c.System, s.Property, s.Memo)
	ruling := semantics.Judge(world, s.Property, loose, func() { s.spend(1 + len(world.Choices)/16) })
	if ruling.Defect == memo.Abandoned { // a limit has come, which is no defect of the code
		return c, false
	}
	// A long run nearly always needs rounding somewhere, although its bug may not. So such runs count until there is a real one.
	if !ruling.Violated && (!ruling.Rounded || s.shortest != nil) {
		return c, false
	}
	s.rounded = s.rounded || ruling.Rounded
	c.Schedule = withStem(loose, semantics.Schedule{Boot: loose.Boot, Actions: ruling.Taken})
	if ruling.Violated && (s.shortest == nil || c.length() < s.shortest.length()) {
		s.shortest = &c
	}
	return c, true
}
