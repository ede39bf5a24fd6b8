package fuzz

import (
	"maps"
	"slices"
	"sync/atomic"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/engine"
	"github.com/roamcheck/roamcheck/spec"
)

// The work that shrinking may do is counted in steps, so that it is the same on every machine.
const (
	failureEffort    = 1_000_000 // for each reduction of a failure
	witnessEffort    = 100_000   // for the run that shows a bound's worst value
	stepsPerSize     = 150_000
	runsPerSize      = 300
	failuresCompared = 12
)

// A shrinker makes a failure short and small, while it breaks the same property.
type shrinker struct {
	model    spec.Model
	property string
	seed     uint64
	effort   int
	halt     *atomic.Bool
	memo     *automata.Memo // set if the failure shows only under a memo's checks

	beats    atomic.Int64 // rises with each step that is replayed
	running  atomic.Pointer[run]
	shortest atomic.Pointer[specimen] // of those confirmed
}

// A specimen is a confirmed failure of a system.
type specimen struct {
	sys *automata.System
	run automata.Schedule
}

// confirm returns the part of a schedule that can be played and breaks the property.
func (s *shrinker) confirm(sys *automata.System, run automata.Schedule) (specimen, bool) {
	run.Loose = true
	r := automata.Judge(sys.WorldFor(s.property, s.memo), s.property, run, func() { s.beats.Add(1) })
	fitted := automata.Schedule{Boot: run.Boot, Events: r.Taken, Loop: automata.NoLoop}
	if run.Loop != automata.NoLoop {
		fitted.Loop, fitted.Events = len(r.Taken), append(r.Taken, run.Events[run.Loop:]...)
	}
	if best := s.shortest.Load(); r.Violated && (best == nil || len(fitted.Events) < len(best.run.Events)) {
		s.shortest.Store(&specimen{sys, fitted})
	}
	return specimen{sys, fitted}, r.Violated
}

// shrink works on the events, then on the parameters, then on the events again.
func (s *shrinker) shrink(found specimen) specimen {
	best := s.reduce(found)
	if s.memo != nil {
		return best
	}
	small := s.smallest(best)
	for _, other := range append(s.provoke(small.sys, failuresCompared), small) {
		if other = s.reduce(other); len(other.run.Events) <= len(best.run.Events) {
			best = other
		}
	}
	return best
}

// smallest lowers one parameter after another while the property still breaks.
func (s *shrinker) smallest(found specimen) specimen {
	if small, ok := s.resize(found, s.smallDefaults(found.sys)); ok {
		found = small
	}
	for i := 0; i < len(found.sys.Parameters); i++ {
		p := found.sys.Parameters[i]
		for _, value := range p.Smaller {
			if small, ok := s.resize(found, spec.Settings{p.Name: value}); ok {
				found = small
				break
			}
		}
	}
	return found
}

// smallDefaults returns the model's defaults for a search, where they are smaller.
func (s *shrinker) smallDefaults(sys *automata.System) spec.Settings {
	settings := spec.Settings{}
	if small, err := engine.Compile(s.model, automata.Small, nil); err == nil {
		for _, p := range sys.Parameters {
			if value := small.Settings()[p.Name]; slices.Contains(p.Smaller, value) {
				settings[p.Name] = value
			}
		}
	}
	return settings
}

// resize looks for the failure at other settings: in the same events, or else in new runs.
func (s *shrinker) resize(found specimen, changes spec.Settings) (specimen, bool) {
	settings := found.sys.Settings()
	maps.Copy(settings, changes)
	sys, err := engine.Compile(s.model, automata.Large, settings)
	if err != nil || len(changes) == 0 {
		return found, false
	}
	if same, ok := s.confirm(sys, found.run); ok {
		return same, true
	}
	if fresh := s.provoke(sys, 1); len(fresh) > 0 {
		return fresh[0], true
	}
	return found, false
}

func (s *shrinker) runOn(sys *automata.System) *run {
	s.running.Store(newRun(sys, sys.Judging(s.property), s.halt))
	return s.running.Load()
}

// provoke makes new runs until it has enough confirmed failures.
func (s *shrinker) provoke(sys *automata.System, enough int) (found []specimen) {
	r, steps := s.runOn(sys), int64(0)
	r.hasty = s.property != automata.WellBehaved // a broken system may only grow from there on
	for number := 0; number < runsPerSize && steps < stepsPerSize && len(found) < enough; number++ {
		o := r.play(s.seed, number)
		steps += o.steps
		for _, f := range o.failures {
			if f.property == s.property && !f.suspected {
				if confirmed, ok := s.confirm(sys, f.run); ok {
					found = append(found, confirmed)
				}
			}
		}
	}
	return found
}

// reduce removes events and simplifies choices.
func (s *shrinker) reduce(found specimen) specimen {
	if found.run.Loop != automata.NoLoop {
		found = s.restarve(found)
	}
	cycle := []automata.Event(nil)
	if found.run.Loop != automata.NoLoop {
		cycle = found.run.Events[found.run.Loop:]
	}
	s.minimise(stem(found.run), len(cycle)+len(found.sys.Members), func(run automata.Schedule) (automata.Schedule, bool) {
		if found.run.Loop != automata.NoLoop {
			run.Loop, run.Events = len(run.Events), slices.Concat(run.Events, cycle)
		}
		smaller, ok := s.confirm(found.sys, run)
		if ok {
			found = smaller
		}
		return stem(smaller.run), ok
	})
	return found
}

// stem returns a schedule without its cycle.
func stem(run automata.Schedule) automata.Schedule {
	if run.Loop != automata.NoLoop {
		run.Events, run.Loop = run.Events[:run.Loop], automata.NoLoop
	}
	return run
}

// restarve shortens the way into a lasso, and lets the cycle change with it. It
// prefers a cycle in which nobody asks for more.
func (s *shrinker) restarve(found specimen) specimen {
	r := s.runOn(found.sys)
	restless := slices.ContainsFunc(found.run.Events[found.run.Loop:], func(e automata.Event) bool { return e.Kind == automata.Move })
	for _, quiet := range []bool{true, false} {
		try := func(start automata.Schedule) (automata.Schedule, bool) {
			run, starved := r.starve(start, quiet, restless)
			if !starved {
				return start, false
			}
			lasso, ok := s.confirm(found.sys, run)
			if ok && len(lasso.run.Events) <= len(found.run.Events) {
				found = lasso
			}
			return start, ok
		}
		if start, ok := try(stem(found.run)); ok {
			s.minimise(start, r.patience()/4, try)
			break
		}
	}
	return found
}

// minimise offers try ever smaller schedules, and goes on from what it returns
// for each that it accepts. A try costs its events and the overhead.
func (s *shrinker) minimise(run automata.Schedule, overhead int, try func(automata.Schedule) (automata.Schedule, bool)) {
	work := 0
	spent := func() bool { return work > s.effort || s.halt.Load() }
	accept := func(boot []int, events []automata.Event) bool {
		if spent() {
			return false
		}
		work += len(events) + overhead
		smaller, ok := try(automata.Schedule{Boot: boot, Events: events, Loop: automata.NoLoop})
		if ok {
			run = smaller
		}
		return ok
	}
	for progress := true; progress && !spent(); {
		progress = false
		for size := (len(run.Events) + 1) / 2; size > 0; size /= 2 {
			for end := len(run.Events); end > 0 && !spent(); end = min(end-size, len(run.Events)) {
				progress = accept(run.Boot, slices.Concat(run.Events[:max(end-size, 0)], run.Events[end:])) || progress
			}
		}
		for i := 0; i < len(run.Events) && !spent(); i++ { // all that one node does from here on
			node := run.Events[i].Node
			if i == 0 || run.Events[i-1].Node != node {
				rest := slices.DeleteFunc(slices.Clone(run.Events[i:]), func(e automata.Event) bool { return e.Node == node })
				progress = accept(run.Boot, slices.Concat(run.Events[:i], rest)) || progress
			}
		}
		for i := range run.Boot {
			if boot := slices.Clone(run.Boot); boot[i] > 0 {
				boot[i] = 0
				progress = accept(boot, run.Events) || progress
			}
		}
	}
}
