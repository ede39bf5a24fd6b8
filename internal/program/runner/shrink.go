package runner

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/engine/shrink"
	"github.com/roamcheck/roamcheck/internal/program/plan"
	"github.com/roamcheck/roamcheck/internal/program/wire"
	"github.com/roamcheck/roamcheck/spec"
)

// The effort of shrinking is counted in work, so that the result is the same on
// every machine. It is that of this many runs like the one that failed, within bounds.
const (
	shrinkRuns          = 300
	leastWork, mostWork = 1_500_000, 30_000_000
)

// A shrinker looks for smaller runs that fail like its best one.
type shrinker struct {
	ctx   context.Context
	model spec.Model
	best  *Run
	left  int64 // work
	seeds uint64
}

// Shrink returns a run that fails in the same way, with fewer faults, calls and nodes, and in less time.
func Shrink(ctx context.Context, model spec.Model, failed *Run) *Run {
	if failed.Failure.Slow {
		return failed
	}
	total := min(max(shrinkRuns*failed.Work, leastWork), mostWork)
	s := &shrinker{ctx: ctx, model: model, best: failed}
	// Each pass has its part of the effort, and passes on what it does not use.
	for _, pass := range []struct {
		do      func()
		percent int64
	}{
		{s.cutEnd, 2}, {s.pinSites, 1}, {s.dropFaults, 30}, {s.pinFaults, 3}, {s.cutStart, 5}, {s.dropCalls, 21}, {s.lowerSizes, 8},
		{s.dropFaults, 8}, {s.pinFaults, 2}, {s.cutEnd, 2}, {s.cutStart, 4}, {s.dropCalls, 8}, {s.simplify, 6},
	} {
		s.left = max(s.left, 0) + total*pass.percent/100
		pass.do()
	}
	return s.best
}

func (s *shrinker) stopped() bool { return s.left <= 0 || s.ctx.Err() != nil }

// try plays a case, and adopts it if it fails as the best does. A smaller plan
// changes the schedule too, so it may be tried again with other seeds.
func (s *shrinker) try(c Case, attempts int) bool {
	for range attempts {
		if s.stopped() {
			break
		}
		run, err := c.Play(s.ctx)
		if err != nil {
			break
		}
		s.left -= run.Work
		if run.failsLike(s.best) {
			s.best = run
			return true
		}
		if run.Failure != nil && run.Failure.Slow {
			s.left = 0
		}
		s.seeds++
		c.Plan.Seed += s.seeds
	}
	return false
}

// failsLike tells defects apart by their first words after the node's name, such as "panics:".
func (r *Run) failsLike(other *Run) bool {
	verb := func(r *Run) string { return append(strings.Fields(r.Failure.Reason), "", "")[1] }
	return r.Breaks(other.Failure.Property) && !r.Failure.Slow && (r.Failure.Property != semantics.WellBehaved || verb(r) == verb(other))
}

// change tries the best plan with a change.
func (s *shrinker) change(attempts int, edit func(*plan.Plan)) bool {
	c := s.best.Case
	c.Plan.Faults = slices.Clone(c.Plan.Faults)
	c.Plan.Calls = slices.Clone(c.Plan.Calls)
	edit(&c.Plan)
	return s.try(c, attempts)
}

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

// cutStart moves everything earlier, and drops what would come before the start.
func (s *shrinker) cutStart() {
	byParts(func(part time.Duration) bool {
		cut := (s.best.Plan.Length / part).Truncate(time.Millisecond)
		return cut > 0 && s.change(2, func(p *plan.Plan) {
			p.Faults = slices.DeleteFunc(p.Faults, func(f plan.Fault) bool { return f.At+f.For < cut })
			for i := range p.Faults {
				p.Faults[i].At = max(p.Faults[i].At-cut, 0)
			}
			for i := range p.Calls {
				p.Calls[i].At = max(p.Calls[i].At-cut, 0)
			}
			p.Length -= cut
		})
	})
}

// byParts cuts off a half as often as that works, then a quarter, and then an eighth.
func byParts(cut func(part time.Duration) bool) {
	for part := time.Duration(2); part <= 8; {
		if !cut(part) {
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
				known[*name], idle = idle[len(idle)-1], idle[:len(idle)-1]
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
