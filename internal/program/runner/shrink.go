package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/plan"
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
	play  func(Case) (*Run, error)
	best  *Run
	// total is the work that it may do, and left is what remains of that for the present pass.
	total, left int64
	seeds       uint64
}

// Shrink returns a run that fails in the same way, with fewer faults, calls and nodes, and in less time.
func Shrink(ctx context.Context, model spec.Model, failed *Run) *Run {
	if failed.Failure.Slow {
		return failed
	}
	s := &shrinker{ctx: ctx, model: model, play: func(c Case) (*Run, error) { return c.Play(ctx) }, best: failed}
	return s.shrink()
}

func (s *shrinker) shrink() *Run {
	s.total = min(max(shrinkRuns*s.best.Work, leastWork), mostWork)
	// Each pass has its part of the effort, and passes on what it does not use.
	for _, pass := range []struct {
		do      func()
		percent int64
	}{
		{s.cutEnd, 2}, {s.pinSites, 1}, {s.dropFaults, 30}, {s.keepLastFaults, 0}, {s.pinFaults, 3}, {s.cutStart, 5}, {s.dropCalls, 21}, {s.lowerSizes, 8},
		{s.dropFaults, 8}, {s.pinFaults, 2}, {s.cutEnd, 2}, {s.cutStart, 4}, {s.dropCalls, 8}, {s.simplify, 6},
	} {
		s.left = max(s.left, 0) + s.total*pass.percent/100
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
		run, err := s.play(c)
		if err != nil {
			s.left = 0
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
