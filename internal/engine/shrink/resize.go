package shrink

import (
	"slices"
	"strconv"

	"github.com/roamcheck/roamcheck/internal/engine/sched"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec"
)

// shortestOfSmallest lowers the parameters, and then compares several failures of
// that system, since taking steps out of one seldom leads to the shortest.
func (s *shrinker) shortestOfSmallest(best Case) Case {
	var rivals []Case
	for _, lead := range s.Leads {
		rivals = append(rivals, s.findFailures(lead.System, new(stemOf(lead.Schedule)), failuresCompared/2, s.after(effortPerLead))...)
	}
	if len(rivals) == 0 { // the parameters of a lead are low already
		rivals = []Case{s.smallest(best, resizingEffort)}
	}
	rivals = append(rivals, s.findFailures(rivals[0].System, nil, failuresCompared, s.after(rivalsEffort))...)
	slices.SortStableFunc(rivals, func(a, b Case) int { return a.length() - b.length() })
	end := s.after(comparisonEffort)
	for _, rival := range rivals {
		rival = s.reduce(rival, min(end, s.after(reductionEffort)))
		if rival.length() <= best.length() {
			best = rival
		}
	}
	return best
}

// longAndLarge reports whether a failure is hard to read, and has more nodes than the model's small size.
func (s *shrinker) longAndLarge(c Case) bool {
	small, ok := resized(s.Model, c.System, smallDefaults(s.Model, c.System))
	return ok && c.length() > longTrace && len(small.Members) < len(c.System.Members)
}

// smallest lowers the parameters while the property still breaks: in the same
// steps, in steps like them, or else in new runs, which may take so much effort.
func (s *shrinker) smallest(found Case, effort int) Case {
	end := s.after(effort)
	share := effort / 2 // the first size that is tried is the one that is most wanted
	Parameters(s.Model, found.System, func(sys *semantics.System) bool {
		if s.Limits.Stopped() != nil {
			return false
		}
		ownEnd := min(end, s.after(share))
		share = min(share, effortPerSize)
		smaller, ok := s.transfer(found, sys)
		if !ok {
			fresh := s.findFailures(sys, nil, 1, ownEnd)
			if len(fresh) == 0 {
				return false
			}
			smaller = fresh[0]
		}
		found = smaller
		return true
	})
	return found
}

// transfer looks for a failure in another system, with the same steps or with steps like them.
func (s *shrinker) transfer(found Case, sys *semantics.System) (Case, bool) {
	if same, ok := s.confirm(Case{sys, found.Schedule, found.Healing}); ok {
		return same, true
	}
	adapted, fails := s.adapt(s.scheduler(sys), Case{sys, renamed(found.Schedule, sys), found.Healing})
	if !fails {
		return found, false
	}
	return s.confirm(adapted)
}

func (s *shrinker) scheduler(sys *semantics.System) *sched.Scheduler {
	// A run that looks for a defect in the code must go on past other failures.
	return sched.New(sys, sys.Judging(s.Property), sched.Options{BySteps: true, FailFast: s.Property != semantics.WellBehaved, Proceed: s.spend})
}

// findFailures makes new runs until it has enough confirmed failures. The runs start with the lead, unless that is nil.
func (s *shrinker) findFailures(sys *semantics.System, lead *semantics.Schedule, enough int, end deadline) (found []Case) {
	scheduler := s.scheduler(sys)
	play := scheduler.Play
	if lead != nil {
		play = func(seed uint64, number int) *sched.Summary { return scheduler.Continue(*lead, seed, number) }
	}
	for number := 0; number < runsPerSize && !s.past(end) && len(found) < enough; number++ {
		for _, f := range play(s.Seed, number).Failures {
			if f.Property != s.Property || f.Suspected {
				continue
			}
			if confirmed, ok := s.confirm(Case{sys, f.Schedule, f.Healing}); ok {
				found = append(found, confirmed)
			}
		}
	}
	return found
}

// fitCapacity raises the parameter "capacity" until the links of the failure fit
// it. Random runs ignore it, but a trace must not contradict its own parameters.
func (s *shrinker) fitCapacity(found Case) Case {
	for found.System.Capacity > 0 && s.Memo == nil && s.Limits.Stopped() == nil && s.overflows(found) {
		capacity := found.System.Capacity + max(1, found.System.Capacity/4)
		roomier, ok := resized(s.Model, found.System, spec.Settings{"capacity": strconv.Itoa(capacity)})
		if !ok {
			break
		}
		found.System = roomier
	}
	return found
}

func (s *shrinker) overflows(c Case) (full bool) {
	world := c.System.WorldFor(s.Property)
	semantics.Judge(world, s.Property, c.Schedule, func() {
		s.spend(1)
		full = full || world.Step.Full
	})
	return full
}
