package runner

import (
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/engine/shrink"
	"github.com/roamcheck/roamcheck/internal/program/plan"
	"github.com/roamcheck/roamcheck/internal/program/wire"
)

// This file has the passes of a [shrinker]. Each makes one side of a plan smaller.

// keepStruck drops the faults that never took effect.
func (s *shrinker) keepStruck() {
	if len(s.best.Struck) == len(s.best.Plan.Faults) || s.best.died {
		return
	}
	s.change(1, func(p *plan.Plan) {
		p.Faults = nil
		for i, f := range s.best.Plan.Faults {
			if slices.ContainsFunc(s.best.Struck, func(struck wire.Strike) bool { return struck.Index == i }) {
				p.Faults = append(p.Faults, f)
			}
		}
	})
}

// pinSites ties each stall and freeze to the place in the code at which it struck,
// so that it strikes there again when a smaller plan has changed the schedule.
func (s *shrinker) pinSites() {
	if !slices.ContainsFunc(s.best.Struck, func(struck wire.Strike) bool { return struck.Site != 0 }) {
		return
	}
	s.change(1, func(p *plan.Plan) {
		for _, struck := range s.best.Struck {
			if struck.Site != 0 {
				p.Faults[struck.Index].Site = struck.Site
				p.Faults[struck.Index].After = 1
			}
		}
	})
}

// pinFaults has each fault start about when it took effect, so that it no longer depends on what happens until then.
func (s *shrinker) pinFaults() {
	margin := s.best.Plan.Slack + time.Microsecond
	for _, struck := range s.best.Struck {
		f := s.best.Plan.Faults[struck.Index]
		pin := func(at time.Duration, after int) bool {
			return after < f.After && (after > 0 || !f.Kind.NeedsOperation()) && s.change(1, func(p *plan.Plan) {
				p.Faults[struck.Index].At = max(at, 0).Truncate(time.Microsecond)
				p.Faults[struck.Index].After = after
			})
		}
		pinned := pin(struck.At+margin, 0)
		for after := 0; after <= 2 && !pinned; after++ {
			pinned = pin(struck.At-margin, after)
		}
	}
}

func (s *shrinker) dropFaults() {
	s.keepStruck()
	for _, attempts := range []int{1, 4} {
		shrink.List(s.best.Plan.Faults, func(faults []plan.Fault) ([]plan.Fault, bool) {
			return faults, s.change(attempts, func(p *plan.Plan) { p.Faults = faults })
		}, s.stopped)
	}
}

// keepLastFaults is for a failure that still has many faults. The last few often
// suffice, but only on a rare schedule, to which the earlier ones happened to lead.
// So it tries those few on many schedules, with an effort of its own.
func (s *shrinker) keepLastFaults() {
	const few, mostKept = 3, 5
	defer func(left int64) { s.left = left }(s.left)
	s.left = s.total
	for round := 0; len(s.best.Plan.Faults) > few && !s.stopped(); round++ {
		kept := 1 + round%min(mostKept, len(s.best.Plan.Faults)-1)
		s.change(1, func(p *plan.Plan) {
			p.Seed += uint64(round)
			p.Faults = p.Faults[len(p.Faults)-kept:]
			warmUp := p.Length / 8
			startAt(p, max(p.Faults[0].At-warmUp, 0).Truncate(time.Millisecond))
		})
	}
}

func (s *shrinker) dropCalls() {
	try := func(calls []plan.Call) ([]plan.Call, bool) {
		attempts := 1
		if len(calls) < 8 {
			attempts = 3
		}
		return calls, s.change(attempts, func(p *plan.Plan) { p.Calls = calls })
	}
	shrink.List(s.best.Plan.Calls, try, s.stopped)
}

// cutEnd ends the faults sooner: just after the failure, if that came first, and then by ever smaller parts.
func (s *shrinker) cutEnd() {
	endAt := func(end time.Duration) bool {
		return end > 0 && s.change(1, func(p *plan.Plan) {
			p.Faults = slices.DeleteFunc(p.Faults, func(f plan.Fault) bool { return f.At >= end })
			p.Calls = slices.DeleteFunc(p.Calls, func(c plan.Call) bool { return c.At >= end && c.At < p.Length })
			for i := range p.Calls {
				p.Calls[i].At = min(p.Calls[i].At, end)
			}
			p.Length = end
		})
	}
	if failedAt := s.best.Time; !s.best.died && failedAt < s.best.Plan.Length {
		endAt(failedAt.Truncate(time.Millisecond) + time.Millisecond)
	}
	byParts(func(part time.Duration) bool {
		length := s.best.Plan.Length
		return length/part >= time.Millisecond && endAt((length - length/part).Truncate(time.Microsecond))
	})
}

// cutStart moves everything earlier, by ever smaller parts.
func (s *shrinker) cutStart() {
	byParts(func(part time.Duration) bool {
		cut := (s.best.Plan.Length / part).Truncate(time.Millisecond)
		return cut > 0 && s.change(2, func(p *plan.Plan) { startAt(p, cut) })
	})
}

// startAt cuts off the start of a plan. Faults that are over by then go, and all else of that time comes at once.
func startAt(p *plan.Plan, cut time.Duration) {
	p.Faults = slices.DeleteFunc(p.Faults, func(f plan.Fault) bool { return f.At+f.For < cut })
	for i := range p.Faults {
		p.Faults[i].At = max(p.Faults[i].At-cut, 0)
	}
	for i := range p.Calls {
		p.Calls[i].At = max(p.Calls[i].At-cut, 0)
	}
	p.Length -= cut
}

// byParts cuts off a half as often as that works, then a quarter, and then an eighth.
func byParts(cut func(part time.Duration) bool) {
	for part := time.Duration(2); part <= 8; {
		if worked := cut(part); !worked {
			part *= 2
		}
	}
}

func (s *shrinker) lowerSizes() {
	shrink.Parameters(s.model, s.best.System, func(smaller *semantics.System) bool {
		c := s.best.Case
		c.System = smaller
		_, err := smaller.Named(c.Properties...)
		return err == nil && smaller.Programs != nil && !s.stopped() && s.tryOnFewerNodes(c)
	})
}

// tryOnFewerNodes gives the parts of the nodes that are gone to those that have none.
func (s *shrinker) tryOnFewerNodes(c Case) bool {
	var idle []string
	known := map[string]string{"": ""}
	for _, node := range c.System.Programs.Nodes {
		name := c.System.Name(node.Automaton)
		known[name] = name
		calls := slices.ContainsFunc(c.Plan.Calls, func(call plan.Call) bool { return call.Node == name })
		if !calls && !slices.ContainsFunc(c.Plan.Faults, func(f plan.Fault) bool { return f.Node == name }) {
			idle = append(idle, name)
		}
	}
	rename := func(name *string) {
		if _, isKnown := known[*name]; !isKnown {
			known[*name] = *name
			if len(idle) > 0 {
				known[*name] = idle[len(idle)-1]
				idle = idle[:len(idle)-1]
			}
		}
		*name = known[*name]
	}
	c.Plan.Faults = slices.Clone(c.Plan.Faults)
	c.Plan.Calls = slices.Clone(c.Plan.Calls)
	for i := range c.Plan.Faults {
		rename(&c.Plan.Faults[i].Node)
		rename(&c.Plan.Faults[i].Peer)
	}
	for i := range c.Plan.Calls {
		rename(&c.Plan.Calls[i].Node)
	}
	return s.try(c, 3)
}

// simplify takes out what is only noise in a story: preemptions, partial losses of a disk, and long faults.
func (s *shrinker) simplify() {
	s.change(1, func(p *plan.Plan) { p.Preemption = 0 })
	for i, f := range s.best.Plan.Faults {
		if f.Kind == plan.Crash {
			s.change(1, func(p *plan.Plan) { p.Faults[i].Pick &= 1 })
		}
		byParts(func(part time.Duration) bool {
			cut := (s.best.Plan.Faults[i].For / part).Truncate(time.Millisecond)
			return part == 2 && cut > 0 && s.change(1, func(p *plan.Plan) { p.Faults[i].For -= cut })
		})
	}
}
