package sched

import (
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// restarts crashes nodes just after a few kinds of step, which each run draws anew, and restarts them at once.
//
// A node then forgets what it has just said, while the messages that would make it say the
// opposite are still on their way. Crashes that fall anywhere, and last a while, seldom do that.
type restarts struct {
	// armed says of each shape of step that the run has taken whether nodes crash after it.
	armed map[shape]bool
	// rate is the chance of a crash after a step that is armed, or 0 if the run has no such crashes.
	rate float64
}

// draw forgets the last run, and turns restarts on for this one.
func (s *restarts) draw(r *Run) {
	if s.armed == nil {
		s.armed = map[shape]bool{}
	}
	clear(s.armed)
	s.rate = logUniform(r.Rand, 0.1, 1)
}

// inject returns a crash of the node that moved last, or its restart, if it is time for one.
func (s *restarts) inject(r *Run) (semantics.Task, bool) {
	if s == nil || s.rate == 0 || r.Steps() == 0 {
		return semantics.Task{}, false
	}
	last := r.Last()
	next := step.NodeRecover
	if last.Kind != step.NodeFail {
		if !s.crashesNow(r) {
			return semantics.Task{}, false
		}
		next = step.NodeFail
	}
	return r.find(last.Automaton, func(label semantics.Label) bool { return label.Kind == next && !label.Midway })
}

// crashesNow passes over the steps that tell nobody anything, since no harm comes of forgetting those.
func (s *restarts) crashesNow(r *Run) bool {
	if len(r.World.Step.Posted) == 0 || r.World.Spent().Has(step.NodeFail) {
		return false
	}
	taken := lastShape(r)
	armed, drawn := s.armed[taken]
	if !drawn {
		armed = chance(r.Rand, 1, 3)
		s.armed[taken] = armed
	}
	return armed && r.Rand.Float64() < s.rate
}
