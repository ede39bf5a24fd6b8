package sched

import (
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// restarts crashes nodes just after a few kinds of step, which each run draws anew, and restarts them at once.
//
// A node then forgets what it has just said, while the messages that would make it say the
// opposite are still on their way. Crashes that fall anywhere, and last a while, seldom do that.
// Its rate is 0 in a run that has none.
type restarts struct{ triggers[shape] }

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
	return s.isArmed(lastShape(r), 1, 3) && s.fires()
}
